"""Crashes, damage, locks and full disks."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from watchbill.engine.commit import Commit, Snapshot
from watchbill.errors import HomeInUse, StoreError
from watchbill.store import lines, migrations
from watchbill.store.local import LocalStore


def commit(tick, day=1):
    line = {"at": f"2026-03-{day:02}T09:00:00+00:00"}
    return Commit(tick, {"runs": {"a": {"tick": tick}}}, [line], [line], {"all": [line], f"t{tick}": [line]})


def writer(home):
    return closing(LocalStore(home, write=True))


def fill(home, *commits):
    with writer(home) as store:
        for each in commits:
            store.commit(each)


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*.json*")}


def assert_holds(store, last):
    ticks = list(range(1, last + 1))
    assert store.load() == Snapshot(last, {"runs": {"a": {"tick": last}}} if last else {})
    assert [line["tick"] for line in store.journal()] == ticks[::-1]
    assert [line["tick"] for line in store.history()] == ticks[::-1]
    assert [line["tick"] for line in store.thread("all")] == ticks
    assert [id for id in store.threads() if id != "all"] == [f"t{tick}" for tick in ticks]


def fail_at_sync(patch, number, error):
    syncs = iter(range(100))

    def sync(_):
        if next(syncs) == number:
            raise error

    patch.setattr(os, "fsync", sync)


@pytest.mark.parametrize(("last", "sync"), [(0, n) for n in range(9)] + [(1, n) for n in range(6)])
def test_a_crash_before_the_state_is_replaced_leaves_the_last_commit(tmp_path, monkeypatch, last, sync):
    fill(tmp_path, *[commit(1)][:last])
    with writer(tmp_path) as store, monkeypatch.context() as patch, pytest.raises(SystemExit):
        fail_at_sync(patch, sync, SystemExit())
        store.commit(commit(last + 1))
    before = files(tmp_path)
    assert_holds(LocalStore(tmp_path, write=False), last)
    assert files(tmp_path) == before
    fill(tmp_path, commit(last + 1))
    assert_holds(LocalStore(tmp_path, write=False), last + 1)


@pytest.mark.parametrize("sync", range(6))
def test_a_full_disk_is_a_plain_error_and_the_commit_can_be_tried_again(tmp_path, monkeypatch, sync):
    with writer(tmp_path) as store:
        store.commit(commit(1))
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="No space left"):
            fail_at_sync(patch, sync, OSError(errno.ENOSPC, "No space left on device"))
            store.commit(commit(2))
        assert_holds(store, 1)
        store.commit(commit(2))
        assert_holds(store, 2)


@pytest.mark.parametrize("tail", [b'{"at":"20', b'\0\0\0"}\n{"tick":2}\n'])
def test_a_torn_last_line_is_dropped(tmp_path, tail):
    fill(tmp_path, commit(1))
    for path in tmp_path.rglob("*.jsonl"):
        path.write_bytes(path.read_bytes() + tail)
    assert_holds(LocalStore(tmp_path, write=False), 1)
    fill(tmp_path, commit(2))
    assert_holds(LocalStore(tmp_path, write=False), 2)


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
    fill(tmp_path, commit(1))
    with monkeypatch.context() as patch:
        patch.setattr(
            migrations,
            "MIGRATIONS",
            [*migrations.MIGRATIONS, lambda tables: tables.update(old=tables.pop("runs"))],
        )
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


def test_readers_beside_a_writer_see_whole_commits(tmp_path):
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
    monkeypatch.setattr(lines, "SEGMENT_BYTES", 80)
    fill(tmp_path, commit(1), commit(2), commit(3), commit(4, day=2))
    assert sorted(int(path.stem) for path in (tmp_path / "journal").iterdir()) == [1, 3, 4]
