"""A backup streams, is of one commit, and is checked to its last line."""

import gzip
import json
import tracemalloc
from datetime import UTC, datetime

import pytest

from tests.store.homes import fill, writer
from watchbill.engine.commit import Commit
from watchbill.errors import InputError, StoreError
from watchbill.store import archive, backups, local
from watchbill.store.backups import back_up
from watchbill.store.local import LocalStore
from watchbill.store.restoring import restore

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def said(tick, text="Hello"):
    lines = [{"at": NOW.isoformat(), "text": text}]
    return Commit(tick, {}, lines, lines, {"chat": lines})


def lines_of(home):
    return list(LocalStore(home, write=False).all_lines())


@pytest.fixture
def home(tmp_path):
    fill(tmp_path / "home", said(1), said(2, "half \ud83d, é\n"))
    (tmp_path / "home/watchbill.toml").write_text("")
    return tmp_path / "home"


def test_a_backup_far_over_the_size_limit_passes_through_little_memory(home, tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    fill(home, *(said(tick, "x" * 50_000) for tick in range(3, 150)))
    back_up(home, tmp_path / "b", NOW)  # What is imported on first use does not count.
    tracemalloc.start()
    try:
        back_up(home, tmp_path / "b", NOW)
        restore(tmp_path / "new", tmp_path / "b", NOW)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 3_000_000 < (home / "threads/chat.jsonl").stat().st_size / 2
    assert lines_of(tmp_path / "new") == lines_of(home)


def test_a_backup_is_of_one_commit_though_the_writer_goes_on(home, tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 600)
    with writer(home) as store:
        store.commit(said(3))
        before, ticks = lines_of(home), iter(range(4, 100))
        monkeypatch.setattr(backups, "_can_be_restored", lambda *_: not store.commit(said(next(ticks))))
        back_up(home, tmp_path / "b", NOW)
    monkeypatch.undo()
    restore(tmp_path / "new", tmp_path / "b", NOW)
    assert lines_of(tmp_path / "new") == before != lines_of(home)
    fill(tmp_path / "new", said(4))


def test_a_backup_is_one_json_document(home, tmp_path):
    back_up(home, tmp_path / "b", NOW)
    whole = json.loads(gzip.decompress((tmp_path / "b").read_bytes()))
    assert whole["files"][:2] == ["journal/000000000001.jsonl", lines_of(home)[0]]


@pytest.mark.parametrize("row", [b"oops\n", b'{"tick":1}\n'])
def test_a_damaged_line_is_named_and_the_last_backup_stays(home, tmp_path, row):
    back_up(home, tmp_path / "b", NOW)
    good, thread = (tmp_path / "b").read_bytes(), home / "threads/chat.jsonl"
    thread.write_bytes(row + thread.read_bytes())
    with pytest.raises(StoreError, match=r"Line 1 of .*chat\.jsonl"):
        back_up(home, tmp_path / "b", NOW)
    assert ((tmp_path / "b").read_bytes(), list(tmp_path.glob("*.new"))) == (good, [])


def test_a_backup_that_lacks_or_alters_any_row_is_refused_before_the_home_is_touched(home, tmp_path):
    back_up(home, tmp_path / "b", NOW)
    rows = gzip.decompress((tmp_path / "b").read_bytes()).splitlines(keepends=True)
    for at, row in enumerate(rows):
        for rest in (rows[at + 1 :], [], [row[:5] + b"_" + row[6:], *rows[at + 1 :]]):
            (tmp_path / "b").write_bytes(gzip.compress(b"".join(rows[:at] + rest)))
            with pytest.raises(InputError, match="damaged"):
                restore(tmp_path / "new", tmp_path / "b", NOW)
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("name", "charts"), [("threads/../a.jsonl", {}), ("token", {}), ("threads/a.jsonl", {"token": ""})]
)
def test_a_backup_that_names_another_kind_of_file_is_refused(home, tmp_path, name, charts):
    back_up(home, tmp_path / "b", NOW)
    content = archive.read_archive(tmp_path / "b", "backup")["content"] | {"charts": charts}
    row = json.dumps(lines_of(home)[0]).encode()
    archive.write_archive(tmp_path / "b", archive.seal("backup", content), [(name, row)])
    with pytest.raises(InputError, match="does not hold a backup"):
        restore(tmp_path / "new", tmp_path / "b", NOW)
