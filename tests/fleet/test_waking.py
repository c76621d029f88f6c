"""Wakes on a real PostgreSQL. The test stands in for Temporal, and moves the clock."""

import json
from datetime import timedelta

import pytest

from tests.fleet.homes import HOURLY
from tests.support.calendar_server import calendar, calendar_server, event
from tests.support.cli import eventually, watchbill
from tests.support.model_server import HANG
from watchbill.engine.commit import Commit
from watchbill.errors import HomeInUse, NotFound, StoreError, WatchbillError
from watchbill.fleet import inbox, upgrading
from watchbill.fleet.holding import HeldStore
from watchbill.fleet.store import PostgresStore, Superseded
from watchbill.store import migrations

pytestmark = pytest.mark.fleet


def after_commit(monkeypatch, holds, then):
    """Calls `then` once, just after the first commit for which `holds`."""
    real, unused = HeldStore.commit, [then]

    def commit(store, given):
        real(store, given)
        if unused and holds(store, given):
            unused.pop()()

    monkeypatch.setattr(HeldStore, "commit", commit)


def test_late_wakes_keep_to_the_grid_and_an_early_one_does_nothing(host, outside):
    home = host()
    began, moments = home.clock.now, []
    for _ in range(3):
        moments.append(home.wake())
        tick = home.store.load().tick
        assert (home.wake(), home.store.load().tick) == (moments[-1], tick)
        home.clock.now = moments[-1] + timedelta(seconds=7)
    assert moments == [began + timedelta(hours=n) for n in (1, 2, 3)]
    assert [message.text for message in outside.messages] == ["Report."] * 2


def test_old_lines_are_swept_hourly_and_not_at_every_wake(host):
    home = host('[limits]\nkeep_history = "1m"\n' + HOURLY)
    home.begin_first_slot().result()
    home.clock.move(minutes=30)
    home.wake()
    assert home.outcomes() == ["notify"]
    home.store.query("UPDATE watchbill.homes SET swept = now() - interval '2 hours' WHERE id = %(home)s")
    home.wake()
    assert home.outcomes() == []


def test_a_command_reaches_a_home_in_the_middle_of_a_run(host, outside):
    home, outside.on_prompt = host(), lambda *_: HANG
    waking = home.begin_first_slot()
    eventually(lambda: outside.prompts)
    home.send("stop", target="job").result(30)
    waking.result(30)
    assert home.outcomes() == ["stopped"]


def test_a_refusal_comes_back_as_it_was_raised(host):
    home = host()
    answer = home.send("pause", routine="jbo")
    home.wake()
    with pytest.raises(NotFound, match="Did you mean 'job'"):
        answer.result(30)


def test_a_command_whose_worker_is_lost_after_the_commit_is_not_applied_again(host, outside, monkeypatch):
    home = host()
    home.wake()
    after_commit(monkeypatch, lambda store, _: store.applying, lambda: home.taken_over().release(None, None))
    answer = home.send("ask", bot="assistant", text="Once.")
    with pytest.raises(Superseded):
        home.wake()
    home.wake()
    with pytest.raises(WatchbillError, match="stopped before it answered"):
        answer.result(30)
    assert ([seen.text for seen in outside.prompts], len(home.outcomes())) == (["Once."], 1)


def test_a_worker_that_is_replaced_between_a_commit_and_its_effect_does_not_act(host, outside, monkeypatch):
    monkeypatch.setattr("watchbill.fleet.waking.POLL_SECONDS", 60)
    home = host()
    after_commit(monkeypatch, lambda _, commit: commit.documents.get("deliveries"), home.taken_over)
    with pytest.raises(Superseded):
        home.begin_first_slot().result(30)
    assert outside.messages == []
    home.taken_over().release(None, None)
    home.wake()
    assert [message.text for message in outside.messages] == ["Report."]


def test_a_command_whose_worker_is_lost_before_the_commit_is_applied_by_the_next(host):
    home = host()
    answer = home.send("ask", bot="assistant", text="Once.")
    assert len(home.taken_over().renew()) == 1
    home.taken_over().release(None, None)
    home.wake()
    assert (answer.result(30)["result"]["text"], len(home.outcomes())) == ("Once.", 1)


def test_a_command_that_nobody_takes_in_time_is_never_applied(host, monkeypatch):
    home = host()
    monkeypatch.setattr(inbox, "EXPIRY", timedelta())
    with pytest.raises(WatchbillError, match="nothing was changed"):
        home.send("run", routine="job").result(30)
    # As if its sender had died before it could request a wake or withdraw it.
    request = json.dumps(["run", {"routine": "job"}])
    home.store.query(inbox._POST, id=home.id, expiry=timedelta(), request=request)
    home.wake()
    assert home.outcomes() == []


def test_a_command_is_withdrawn_if_its_wake_cannot_be_requested(host, database):
    def request_wake():
        raise WatchbillError("Temporal is down.")

    home = host()
    with pytest.raises(WatchbillError, match="Nothing was changed"):
        inbox.send(database, home.id, "run", {"routine": "job"}, request_wake)
    home.wake()
    assert home.outcomes() == []


def test_a_wake_that_is_still_seen_keeps_its_home_and_one_that_was_replaced_cannot_write(host):
    home = host()
    first = home.taken_over()
    with pytest.raises(HomeInUse):
        home.wake()
    home.taken_over()
    with pytest.raises(Superseded):
        first.commit(Commit(1, {"runs": {"a": {}}}, [], [], {}))
    assert home.store.load().tick == 0


def test_a_writer_whose_tick_is_stale_cannot_write(host, database):
    home = host()
    stale = PostgresStore(database, home.id)
    home.store.commit(Commit(1, {"runs": {"a": {}}}, [], [], {}))
    with pytest.raises(Superseded):
        stale.commit(Commit(1, {"runs": {"b": {}}}, [{"at": "2030-01-01T00:00:00+00:00"}], [], {}))
    assert (home.store.load().tables, home.events()) == ({"runs": {"a": {}}}, [])


def test_a_commit_that_is_repeated_after_a_broken_connection_is_stored_once(host, database, monkeypatch):
    home, real = host(), database.query
    held = home.taken_over()
    with monkeypatch.context() as patched:
        patched.setattr(database, "query", lambda *a, **k: [real(*a, **k), real(*a, **k)][1])
        held.commit(Commit(1, {}, [{"at": "2030-01-01T00:00:00+00:00", "event": "once"}], [], {}))
    assert home.events() == ["once"]


def test_a_run_waits_out_an_outage_of_postgres_and_is_not_cut_off(host, outside, postgres):
    home, outside.on_prompt = host(), lambda *_: postgres.crash()
    waking = home.begin_first_slot()
    eventually(lambda: postgres.process.poll() is not None)
    postgres.start()
    waking.result(60)
    assert (len(outside.prompts), len(outside.messages)) == (1, 1)
    home.store = PostgresStore(home.database, home.id, keep_trying=lambda: True)
    assert home.outcomes() == ["notify"] and "restarted" not in home.events()


def test_a_worker_that_stops_hands_its_run_on_without_a_crash(host, outside, monkeypatch):
    monkeypatch.setattr("watchbill.service.driver.STOP_GRACE", 0)
    home = host()
    outside.on_prompt = lambda *_: home.stopping.set() or HANG
    assert home.begin_first_slot().result(30) == home.clock.now
    home.stopping.clear()
    home.wake()
    home.stopping.clear()
    outside.on_prompt = lambda *_: None
    home.wake()
    assert (home.outcomes(), len(outside.prompts)) == (["notify"], 3)


def test_a_stored_command_does_not_run_in_a_home_that_is_not_trusted(host, tmp_path):
    home = host("", trusted=True, folder=tmp_path)
    answer = home.send("create_routine", routine="x", keys={"every": "1h", "command": ["touch", "ran"]})
    home.clock.now = home.wake()
    answer.result(30)
    home.change(trusted=False)
    home.wake()
    assert ("failed" in home.outcomes(), (tmp_path / "ran").exists()) == (True, False)


def test_a_config_that_stops_loading_is_reported_and_tried_again_later(host):
    home = host('[routines.x]\nevery = "1h"\ncommand = ["true"]')
    answer = home.send("pause", routine="x")
    assert home.wake() == home.clock.now + timedelta(minutes=5)
    with pytest.raises(WatchbillError, match="may not do"):
        answer.result(30)


def test_an_older_format_is_migrated_and_a_newer_one_refused(host, monkeypatch):
    home = host()
    home.store.commit(Commit(1, {"old": {"a": {"n": 1}}}, [], [], {}))
    with monkeypatch.context() as patched:
        later = [*migrations.MIGRATIONS, lambda tables: tables.update(new=tables.pop("old"))]
        patched.setattr(migrations, "MIGRATIONS", later)
        home.store.load()
        home.store.commit(Commit(2, {}, [], [], {}))
        assert home.store.load().tables == {"new": {"a": {"n": 1}}}
    with pytest.raises(StoreError, match="Upgrade Watchbill"):
        home.store.load()


def test_a_newer_schema_is_refused(database):
    database.query("UPDATE watchbill.version SET number = number + 1")
    with pytest.raises(StoreError, match=f"schema {upgrading.SCHEMA_VERSION + 1}"):
        upgrading.prepare(database)
    database.query("UPDATE watchbill.version SET number = number - 1")


def test_a_message_for_the_console_is_shown_as_lost_and_not_as_delivered(host, outside):
    home = host()
    home.change(config=outside.config(HOURLY).partition("[channels")[0])
    home.begin_first_slot().result(30)
    assert "no console" in watchbill(f"fleet:{home.id.hex}", "status").stdout
    assert "delivery" not in [line["type"] for line in home.store.journal()]


def test_a_refused_address_reaches_the_home_as_a_failure_that_says_so(host, outside, monkeypatch):
    monkeypatch.delenv("WATCHBILL_ALLOW_ADDRESSES")
    home = host('[limits]\nretry_wait = "1m"\n' + HOURLY)
    for _ in range(3):
        home.clock.now = home.wake()
    [run] = watchbill(f"fleet:{home.id.hex}", "runs", "--json").json()
    assert (run["outcome"], outside.requests) == ("failed", [])
    assert "loopback or private" in json.dumps(run)


def test_looking_at_a_home_is_held_to_the_same_addresses(host, monkeypatch):
    with calendar_server() as server:
        home = host(f'calendars.c.ics = "{server.url}/"\n')
        server.pages["GET /"] = 200, {}, calendar(event("Lunch", home.clock.now + timedelta(hours=1)))
        for _ in range(2):
            home.clock.now = home.wake()
        for allowed in ("127.0.0.1", ""):
            monkeypatch.setenv("WATCHBILL_ALLOW_ADDRESSES", allowed)
            server.requests.clear()
            assert watchbill(f"fleet:{home.id.hex}", "brief").code == 0
            assert bool(server.requests) == bool(allowed)
