"""What a commit costs, damage, locks and full disks."""

import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime
from unittest.mock import patch

import pytest
import tinydb

from tests.store.homes import assert_files_hold, assert_holds, commit, files, fill, leave_in_log, writer
from watchbill.engine.commit import Commit
from watchbill.errors import HomeInUse, StoreError
from watchbill.store import committed, lines, local, migrations
from watchbill.store.local import LocalStore

FULL = OSError(errno.ENOSPC, "No space left on device")


def test_a_commit_is_one_fsync_and_writes_only_what_changed(tmp_path):
    routines = {f"r{number}": {"text": "x" * 400} for number in range(5_000)}
    with writer(tmp_path) as store:
        store.commit(Commit(1, {"routines": routines}, [], [], {}))
        before = files(tmp_path)
        with patch.object(os, "fsync", wraps=os.fsync) as fsync:
            store.commit(commit(2))
        after = files(tmp_path)
    assert fsync.call_count == 1
    assert all(after[path].startswith(data) for path, data in before.items())
    assert sum(map(len, after.values())) - sum(map(len, before.values())) < 1_000


def test_a_log_that_outgrows_the_checkpoint_goes_into_tinydb(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 0)
    with writer(tmp_path) as store:
        store.commit(Commit(1, {"runs": {"a": {"text": "x" * 2_000}}}, [], [], {}))
        store.commit(Commit(2, {"runs": {"b": {}}}, [], [], {}))
        assert [path.name for path in (tmp_path / "commits").iterdir()] == ["000000000001.log"]
        assert list(store.load().tables["runs"]) == ["a", "b"]
    stored = tinydb.JSONStorage(tmp_path / "state.json", access_mode="r")
    with closing(stored):
        assert stored.read() == {
            "_store": {"header": {"format": 2, "tick": 1}},
            "runs": {"a": {"text": "x" * 2_000}},
        }


def test_a_full_disk_is_a_plain_error_and_the_commit_can_be_tried_again(tmp_path):
    with writer(tmp_path) as store:
        store.commit(commit(1))
        with patch.object(os, "fsync", side_effect=FULL), pytest.raises(StoreError, match="No space left"):
            store.commit(commit(2))
        assert_holds(store, 1)
        store.commit(commit(2))
        assert_holds(store, 2)


@pytest.mark.parametrize("step", ["lines.append", "writer.write_checkpoint", "writer.start_log"])
def test_a_stored_commit_counts_though_what_follows_it_fails_and_the_next_one_fails(
    tmp_path, monkeypatch, step
):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 0)
    with writer(tmp_path) as store:
        with patch(f"watchbill.store.{step}", side_effect=FULL):
            store.commit(commit(1))
            with pytest.raises(StoreError, match="No space left"):
                store.commit(commit(2))
            assert_holds(store, 1)
        store.commit(commit(2))
    assert_files_hold(tmp_path, 2)


@pytest.mark.parametrize("in_log", [0, 1], ids=["checkpointed", "with later commits"])
@pytest.mark.parametrize("file", ["journal/000000000001.jsonl", "threads/all.jsonl"])
@pytest.mark.parametrize(
    "damage",
    [lambda row: b"oops\n", lambda row: row[:-9], lambda row: bytes(len(row))],
    ids=["garbled", "cut", "zeroed"],
)
def test_a_damaged_last_committed_line_is_named_and_kept(tmp_path, file, damage, in_log):
    fill(tmp_path, commit(1), commit(2))
    first, last = (tmp_path / file).read_bytes().splitlines(keepends=True)
    (tmp_path / file).write_bytes(first + damage(last))
    leave_in_log(tmp_path, *[commit(3)][:in_log])
    fill(tmp_path)
    store = LocalStore(tmp_path, write=False)
    with pytest.raises(StoreError, match=f"Line 2 of .*{file} is damaged"):
        list(store.journal("any")), store.thread("all")
    rows = (tmp_path / file).read_bytes().splitlines(keepends=True)
    assert rows.pop(1).strip() == damage(last).strip()
    (tmp_path / file).write_bytes(b"".join(rows))
    fill(tmp_path, commit(3 + in_log))
    ticks = [line["tick"] for line in (store.thread("all") if "threads" in file else store.journal())]
    assert sorted(ticks) == [1, 3, 4][: 2 + in_log]


def test_a_last_line_whose_tick_is_damaged_is_not_dropped_in_silence(tmp_path, caplog):
    fill(tmp_path, commit(1), commit(2))
    thread = tmp_path / "threads/all.jsonl"
    thread.write_bytes(thread.read_bytes().replace(b'"tick":2', b'"tick":7'))
    fill(tmp_path)
    assert "threads/all.jsonl" in caplog.text


def test_a_line_that_is_being_written_is_not_taken_for_damage(tmp_path):
    fill(tmp_path, commit(1), commit(2, day=2))
    lines = LocalStore(tmp_path, write=False).all_lines()
    next(lines)
    leave_in_log(tmp_path, commit(3, day=2))
    thread = tmp_path / "threads/all.jsonl"
    thread.write_bytes(thread.read_bytes()[:-9])
    assert max(line["tick"] for line in lines) == 2


def test_swept_lines_leave_the_log_too(tmp_path):
    leave_in_log(tmp_path, commit(1))
    with writer(tmp_path) as store:
        store.sweep(*[datetime(2026, 3, 2, tzinfo=UTC)] * 3)
    fill(tmp_path)
    assert not any(b"2026-03-01" in data for data in files(tmp_path).values())


def test_a_deleted_document_leaves_the_disk_with_the_first_sweep_after_a_day(tmp_path):
    fill(tmp_path, Commit(1, {"runs": {"a": {"text": "plum" * 99}}}, [], [], {}))
    fill(tmp_path, Commit(2, {"runs": {"a": None}}, [], [], {}))
    for age, kept in ((80_000, True), (90_000, False)):
        os.utime(tmp_path / "state.json", (time.time() - age,) * 2)
        with writer(tmp_path) as store:
            store.sweep(*[datetime(2026, 3, 2, tzinfo=UTC)] * 3)
        assert any(b"plum" in data for data in files(tmp_path).values()) == kept


def test_reading_one_routine_parses_few_lines_of_the_others(tmp_path):
    busy = [{"at": "2026-03-01T09:00:00+00:00", "routine": "busy"}] * 500
    fill(tmp_path, Commit(1, {}, [busy[0] | {"routine": "rare"}, *busy], [], {}))
    with patch.object(lines, "parse", wraps=lines.parse) as parse:
        assert len(list(LocalStore(tmp_path, write=False).journal("rare"))) == 1
    assert parse.call_count < 5


def test_a_reader_parses_the_checkpoint_once_for_all_threads_and_again_after_a_commit(tmp_path):
    fill(tmp_path, commit(1), commit(2))
    store = LocalStore(tmp_path, write=False)
    with patch.object(committed, "read_checkpoint", wraps=committed.read_checkpoint) as read:
        assert [len(store.thread(id)) for id in store.threads()] == [2, 1, 1]
    assert read.call_count == 1
    leave_in_log(tmp_path, commit(3))
    assert len(store.thread("all")) == 3


def test_a_reader_starts_over_if_its_log_is_dropped_under_it(tmp_path):
    fill(tmp_path, commit(1))
    real = committed.read_checkpoint

    def overtaken(path):
        read = real(path)
        committed.read_checkpoint = real
        fill(tmp_path, commit(2))
        return read

    with patch.object(committed, "read_checkpoint", overtaken):
        assert LocalStore(tmp_path, write=False).load().tick == 2


def test_a_damaged_line_among_committed_ones_is_named(tmp_path):
    fill(tmp_path, commit(1))
    path = tmp_path / "threads/all.jsonl"
    path.write_bytes(b"oops\n" + path.read_bytes())
    with pytest.raises(StoreError, match=r"Line 1 of .*all\.jsonl"):
        LocalStore(tmp_path, write=False).thread("all")


@pytest.mark.parametrize("write", [True, False])
@pytest.mark.parametrize("content", [None, b"", b"{", b"{}", b"[]", b"null", b"\xff", b'{"_store": 1}'])
def test_a_damaged_or_missing_state_is_never_taken_for_a_new_home(tmp_path, content, write):
    fill(tmp_path, commit(1))
    (tmp_path / "state.json").unlink()
    if content is not None:
        (tmp_path / "state.json").write_bytes(content)
    before = files(tmp_path)
    with pytest.raises(StoreError, match=r"state\.json is (damaged|missing).*Restore"):
        LocalStore(tmp_path, write=write).load()
    assert files(tmp_path) == before


def test_an_older_format_is_migrated_and_a_newer_one_refused(tmp_path, monkeypatch):
    leave_in_log(tmp_path, commit(1))
    with monkeypatch.context() as patched:
        steps = [*migrations.MIGRATIONS, lambda tables: tables.update(old=tables.pop("runs"))]
        patched.setattr(migrations, "MIGRATIONS", steps)
        fill(tmp_path, commit(2))
        tables = LocalStore(tmp_path, write=False).load().tables
    assert tables == {"old": {"a": {"tick": 1}}, "runs": {"a": {"tick": 2}}}
    with pytest.raises(StoreError, match=r"format 3.*Upgrade"):
        LocalStore(tmp_path, write=True)


def test_a_home_has_one_writer_at_a_time(tmp_path):
    with writer(tmp_path), pytest.raises(HomeInUse):
        LocalStore(tmp_path, write=True)
    fill(tmp_path, commit(1))


def test_a_reader_creates_nothing_and_cannot_commit(tmp_path):
    store = LocalStore(tmp_path / "home", write=False)
    assert_holds(store, 0)
    with pytest.raises(StoreError, match="not open for writing"):
        store.commit(commit(1))
    assert list(tmp_path.iterdir()) == []


def test_readers_beside_a_writer_see_whole_commits(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 2_000)
    with writer(tmp_path) as store, ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [store.commit(commit(tick)) for tick in range(1, 30)])
        while not writing.done():
            for reader in (store, LocalStore(tmp_path, write=False)):
                ticks = [line["tick"] for line in reader.journal()]
                assert ticks == list(range(len(ticks), 0, -1))
                assert len(ticks) <= reader.load().tick
        assert store.load().tick == 29


def test_files_are_private(tmp_path):
    with writer(tmp_path / "home") as store:
        store.commit(commit(1))
        assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}


def test_segments_roll_by_day_and_size(tmp_path, monkeypatch):
    monkeypatch.setattr("watchbill.store.writer.SEGMENT_BYTES", 80)
    fill(tmp_path, commit(1), commit(2), commit(3), commit(4, day=2))
    assert sorted(int(path.stem) for path in (tmp_path / "journal").iterdir()) == [1, 3, 4]
