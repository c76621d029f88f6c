"""An event that starts a task is handled, or it is listed."""

import pytest

from tests.support.events import emit, event_states, problem_ids, stored_events
from tests.support.moves import Pair
from tests.support.runs import job_home
from tests.support.schedules import starts
from watchbill.engine.effects import Execute
from watchbill.engine.inputs import DropEvent, Replay
from watchbill.errors import NotFound, Overloaded, Refused


def task(*replies, limits=None, **keys):
    """The home, and the data of each run's events."""
    keys = {"prompt": None, "cron": None, "on": "push", "command": ["deploy"]} | keys
    home, got = job_home(*replies, config={"limits": limits or {}}, **keys), []
    perform = home.simulator.perform

    def noting(effect):
        if isinstance(effect, Execute):
            got.append([event["data"] for event in effect.arguments["events"]])
        perform(effect)

    home.simulator.perform = noting
    return home, got


def test_a_task_gets_every_waiting_event_in_order_in_batches_a_minute_apart():
    home, got = task(limits={"event_batch": 20})
    home.do("pause", routine="job")
    for number in range(50):
        emit(home, "push", number, then="0s")
    home.do("resume", routine="job")
    home.advance("1h")
    assert got == [[*range(20)], [*range(20, 40)], [*range(40, 50)]]
    assert (starts(home), stored_events(home)) == (["00:00", "00:01", "00:02"], [])


def test_large_events_go_in_smaller_batches():
    home, got = task()
    home.do("pause", routine="job")
    for letter in "abc":
        emit(home, "push", letter * 45_000)
    home.do("resume", routine="job")
    home.advance("1h")
    assert [len(batch) for batch in got] == [2, 1]


@pytest.mark.parametrize("away", ["sleep", "crash"])
def test_an_event_waits_through_an_outage_of_any_length(away):
    home, got = task(catch_up="none")
    emit(home, "push", 1, then="5s")
    emit(home, "push", 2)
    home.do(away, "40d")
    home.advance("41d")
    assert (got, home.count("skip")) == ([[1], [2]], 0)


def test_an_event_waits_through_a_bot_that_is_busy_for_hours():
    home, got = task(bot="ada")
    home.do("busy", "5h", bot="ada")
    emit(home, "push", 1, then="6h")
    assert (got, starts(home), home.count("skip")) == ([[1]], ["05:00"], 0)


def test_a_routine_that_waited_for_its_bot_does_not_run_once_its_events_are_dropped():
    home, got = task(bot="ada")
    home.do("busy", "1h", bot="ada")
    emit(home, "push", 1)
    home.command(DropEvent(stored_events(home)[0]["id"]))
    home.advance("2h")
    assert (got, home.routine("job")["state"]) == ([], "idle")


def test_an_event_outside_the_active_hours_waits_for_them():
    home, _ = task(active_hours="08:00-18:00")
    emit(home, "push", 1, then="12h")
    assert starts(home) == ["08:00"]


def test_past_the_bound_an_event_is_refused_and_its_id_can_come_again():
    home, got = task(limits={"max_waiting_events": 2})
    home.do("pause", routine="job")
    emit(home, "push", 1), emit(home, "push", 2)
    with pytest.raises(Overloaded, match="2 events wait for job"):
        emit(home, "push", 3, id="third")
    home.do("resume", routine="job")
    home.advance("5m")
    assert not emit(home, "push", 3, id="third", then="5m")["duplicate"]
    assert got == [[1, 2], [3]]


def test_an_ending_past_the_bound_is_listed_since_it_has_no_sender_to_tell():
    home, _ = task(limits={"max_waiting_events": 1}, on="first.ended")
    home.do("reconfigure", config={"routines": {"first": {"every": "1h", "command": ["true"]}}})
    home.do("pause", routine="job")
    home.advance("210m")
    assert (event_states(home), problem_ids(home)) == (["waiting", "unhandled"], ["unhandled:job"])
    dropped = [line for line in home.simulator.store.history() if line["type"] == "event_dropped"]
    assert [line["data"]["outcome"] for line in dropped] == ["quiet"]


def test_the_events_of_a_failed_run_are_listed_with_their_data_and_can_be_replayed():
    home, got = task({"fail": "fatal", "times": 1})
    emit(home, "push", {"commit": "A"}, then="5m")
    [event] = stored_events(home)
    assert (event["state"], event["data"]) == ("unhandled", {"commit": "A"})
    assert "failed" in event["reason"] and "unhandled:job" in problem_ids(home)
    home.command(Replay(event["id"]))
    home.advance("5m")
    assert (got, stored_events(home), problem_ids(home)) == ([[{"commit": "A"}]] * 2, [], [])


def test_an_event_that_a_run_has_can_be_neither_replayed_nor_dropped():
    home, _ = task({"text": "Done.", "takes": "10m"})
    emit(home, "push", 1)
    [event] = stored_events(home)
    for command in (Replay, DropEvent):
        with pytest.raises(Refused):
            home.command(command(event["id"]))
    with pytest.raises(NotFound):
        home.command(Replay("e999"))


def test_the_events_of_a_stopped_run_are_listed_until_they_are_dropped():
    home, _ = task({"text": "Done.", "takes": "10m"})
    emit(home, "push", 1)
    home.do("stop", routine="job")
    home.advance("1m")
    [event] = stored_events(home)
    assert event["reason"].endswith("was stopped.")
    home.command(DropEvent(event["id"]))
    assert (stored_events(home), problem_ids(home)) == ([], [])


def test_the_person_is_told_of_events_that_wait_for_a_routine_that_no_longer_listens():
    home, _ = task()
    home.do("pause", routine="job")
    emit(home, "push", 1)
    home.do("reconfigure", config={"routines": {"job": {"on": "other"}}})
    home.do("resume", routine="job")
    home.advance("1m")
    assert event_states(home) == ["unhandled"]
    assert home.count("delivery", contains="was not handled") == 1
    home.command(Replay(stored_events(home)[0]["id"]))
    assert event_states(home) == ["unhandled"]


def test_an_event_that_nobody_listens_for_is_answered_so_and_is_no_problem():
    home, _ = task()
    answer = emit(home, "other", key="7")
    assert (answer["routines"], answer["instances"], answer["kept"]) == ([], [], [])
    assert (stored_events(home), problem_ids(home)) == ([], [])


def test_a_heartbeat_with_an_empty_checklist_has_handled_its_event():
    home = job_home(prompt=None, cron=None, on="push", checklist="list.md")
    emit(home, "push", then="1h")
    assert (home.count("skip", reason="empty-checklist"), stored_events(home)) == (1, [])


def test_a_heartbeat_whose_checklist_cannot_be_read_lists_its_event():
    home = job_home(prompt=None, cron=None, on="push", checklist="list.md")
    home.do("outage", "1h", source="job")
    emit(home, "push", then="10m")
    assert event_states(home) == ["unhandled"]


def test_waiting_and_unhandled_events_go_along_in_a_move_and_come_back_in_its_undo():
    pair = Pair('[routines.job]\non = "go"\nprompt = "Go."\n')
    pair.source.reply(routine="job", fail="fatal", times=1)
    emit(pair.source, "go", 1, then="5m")
    pair.source.do("pause", routine="job")
    emit(pair.source, "go", 2)

    def kept(home):
        return [(each["state"], each["data"]) for each in stored_events(home)]

    before = kept(pair.source)
    pair.move()
    assert kept(pair.destination) == before == [("unhandled", 1), ("waiting", 2)]
    emit(pair.destination, "go", 3)
    pair.undo()
    pair.source.do("resume", routine="job")
    pair.advance("5m")
    assert (kept(pair.source), kept(pair.destination)) == ([("unhandled", 1)], [])
    assert pair.source.count("run_started", routine="job") == 2
