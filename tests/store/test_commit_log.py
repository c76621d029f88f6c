"""A torn last record is an unfinished commit. Damage before it is an error. A power cut loses nothing."""

import os
import random
import shutil
from contextlib import suppress
from itertools import count

import pytest

from tests.store.homes import assert_files_hold, assert_holds, commit, files, fill, leave_in_log, writer
from tests.support.disks import Killed, PowerCuts, disk_stops, lay_out
from watchbill.errors import StoreError
from watchbill.store import local
from watchbill.store.local import LocalStore

TEARS = {
    "cut": lambda record, at: record[:at],
    "zeros after": lambda record, at: record[:at].ljust(len(record), b"\0"),
    "zeros before": lambda record, at: bytes(at + 1) + record[at + 1 :],
    "garbage": lambda record, at: (
        flipped(record, at)[: at + 1] + random.Random(at).randbytes(len(record) - at)
    ),
    "one byte": lambda record, at: flipped(record, at),
}


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x20]) + data[at + 1 :]


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)


@pytest.fixture
def home(tmp_path):
    """Tick 1 is in the checkpoint, and tick 2 in the log."""
    fill(tmp_path, commit(1))
    leave_in_log(tmp_path, commit(2))
    return tmp_path


@pytest.fixture
def log(home):
    return home / "commits/000000000001.log"


def put_back(home, content):
    for path in files(home).keys() - content.keys():
        path.unlink()
    for path, data in content.items():
        path.write_bytes(data)


def assert_goes_on_from(home, tick):
    before = files(home)
    assert_holds(LocalStore(home, write=False), tick)
    assert files(home) == before
    leave_in_log(home, commit(tick + 1))
    assert_files_hold(home, tick + 1)


def assert_refused(home, message):
    before = files(home)
    for write in (False, True):
        with pytest.raises(StoreError, match=message):
            LocalStore(home, write=write).load()
    assert files(home) == before


@pytest.mark.parametrize("tear", TEARS)
def test_a_last_record_that_is_torn_at_any_byte_is_an_unfinished_commit(home, log, tear):
    before = files(home)
    leave_in_log(home, commit(3))
    after = files(home)
    record = after[log].removeprefix(before[log])
    for at in range(len(record)):
        # Whether or not its lines have reached their files.
        put_back(home, (after if at % 2 else before) | {log: before[log] + TEARS[tear](record, at)})
        assert_goes_on_from(home, 2)


@pytest.mark.parametrize("was_finished", [False, True])
def test_a_torn_last_record_is_reported_if_its_lines_show_that_it_was_committed(
    home, log, caplog, was_finished
):
    before = files(home)
    leave_in_log(home, commit(3))
    put_back(home, (files(home) if was_finished else before) | {log: log.read_bytes()[:-9]})
    fill(home)
    assert len(caplog.messages) == was_finished
    for message in caplog.messages:
        assert "ends at tick 2" in message
        assert "journal/000000000001.jsonl" in message


def test_damage_at_any_byte_before_the_last_record_is_refused(home, log):
    first = log.read_bytes()
    leave_in_log(home, commit(3))
    whole = log.read_bytes()
    shutil.rmtree(home / "journal")  # The log alone has to tell.
    for at in range(len(first)):
        for data in (whole, whole[:-9]):
            log.write_bytes(flipped(data, at))
            assert_refused(home, r"000000000001\.log is damaged in line 1, and was left as it is\. Restore")


def test_a_record_that_is_missing_in_the_middle_is_refused(home, log):
    leave_in_log(home, commit(3), commit(4))
    first, _, last = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(first + last)
    assert_refused(home, "damaged in line 2")


def test_a_log_that_has_lost_more_than_its_last_record_is_refused_until_the_journal_agrees(home, log):
    [journal] = home.glob("journal/*")
    kept = {path: path.read_bytes() for path in (log, journal)}
    leave_in_log(home, commit(3), commit(4))
    log.write_bytes(kept[log])
    assert_refused(home, "has lost commits: it ends at tick 2")
    journal.write_bytes(kept[journal])
    assert_goes_on_from(home, 2)


def test_a_missing_log_is_refused(home, log):
    log.unlink()
    assert_refused(home, r"000000000001\.log is missing")


def test_a_checkpoint_that_is_older_than_its_log_is_refused(home):
    old = (home / "state.json").read_bytes()
    fill(home, commit(3))
    (home / "state.json").write_bytes(old)
    assert_refused(home, r"000000000001\.log is missing")


def test_lines_that_are_cut_or_torn_at_any_byte_come_back_from_the_log(home):
    whole, thread = files(home), home / "threads/all.jsonl"
    durable, tail = whole[thread].splitlines(keepends=True)
    for tear in TEARS.values():
        for at in range(len(tail)):
            put_back(home, whole | {thread: durable + tear(tail, at)})
            (home / "threads/t2.jsonl").unlink()
            assert_goes_on_from(home, 2)


def test_a_kill_at_any_step_of_a_start_a_commit_or_a_checkpoint_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 700)
    for step in count():
        home, done = tmp_path / str(step), 0
        with suppress(Killed), disk_stops(step, Killed()), writer(home) as store:
            for tick in range(1, 6):
                store.commit(commit(tick))
                done = tick
        stored = LocalStore(home, write=False).load().tick
        assert stored in (done, done + 1)
        assert_goes_on_from(home, stored)
        if done == 5:
            break
    assert step > 30


def test_a_power_cut_at_any_moment_loses_no_commit(tmp_path, monkeypatch):
    monkeypatch.setattr(local, "MIN_LOG_BYTES", 700)
    (tmp_path / "home").mkdir()
    cuts, images, done = PowerCuts(tmp_path / "home"), [], 0

    def cut():
        images.extend((done, image) for image in cuts.images())

    with cuts.watching(cut):
        for ticks in ((1, 2, 3), (4, 5, 6, 7)):
            with writer(tmp_path / "home") as store:
                for tick in ticks:
                    store.commit(commit(tick, day=1 + tick // 3))
                    done = tick
                    cut()
        cut()
    assert len(images) > 100
    for number, (acknowledged, image) in enumerate(images):
        home = lay_out(image, tmp_path / str(number))
        stored = LocalStore(home, write=False).load().tick
        assert stored in (acknowledged, acknowledged + 1)
        assert_goes_on_from(home, stored)
