"""Small homes of numbered commits, and what they must hold."""

import json
from contextlib import closing
from unittest.mock import patch

from watchbill.engine.commit import Commit, Snapshot
from watchbill.store.local import LocalStore
from watchbill.store.writer import Writer


def commit(tick, day=1):
    line = {"at": f"2026-03-{day:02}T09:00:00+00:00"}
    return Commit(tick, {"runs": {"a": {"tick": tick}}}, [line], [line], {"all": [line], f"t{tick}": [line]})


def writer(home):
    return closing(LocalStore(home, write=True))


def fill(home, *commits):
    with writer(home) as store:
        for each in commits:
            store.commit(each)


def leave_in_log(home, *commits):
    """As a writer does that is killed."""
    with patch.object(Writer, "checkpoint_if_outgrown"):
        fill(home, *commits)


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and path.name != "lock"}


def assert_holds(store, last):
    ticks = list(range(1, last + 1))
    assert store.load() == Snapshot(last, {"runs": {"a": {"tick": last}}} if last else {})
    assert [line["tick"] for line in store.journal()] == ticks[::-1]
    assert [line["tick"] for line in store.history()] == ticks[::-1]
    assert [line["tick"] for line in store.thread("all")] == ticks
    assert [id for id in store.threads() if id != "all"] == [f"t{tick}" for tick in ticks]


def assert_files_hold(home, last):
    """Both for the store, and for a person who reads the files."""
    assert_holds(LocalStore(home, write=False), last)
    for pattern in ("journal/*", "history/*", "threads/all.jsonl", "threads/t*"):
        rows = [row for path in sorted(home.glob(pattern)) for row in path.read_bytes().splitlines()]
        assert [json.loads(row)["tick"] for row in rows] == list(range(1, last + 1)), pattern
