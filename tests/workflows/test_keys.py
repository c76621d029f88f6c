"""Instances with identity: keys, the order of events, and repairs."""

import pytest

from tests.support.events import emit, event_states, instances, problem_ids, repair, states, stored_events
from tests.support.moves import Pair
from tests.support.workflows import chart_file, edit, flow_home, told
from watchbill.engine.inputs import DropEvent, Emit, Prune, RunNow
from watchbill.errors import ConfigError, InputError, NotFound, Refused

DUNNING = """
states:
  sending:
    invoke: {type: command, content: [send, "{trigger.id}"]}
    transitions: [{event: done, target: waiting}]
  waiting:
    invoke: {type: timeout, content: 14 days}
    transitions:
      - {event: paid, target: end}
      - {event: settled, cond: event.id == trigger.id, target: end}
      - {event: timeout, target: reminding}
  reminding:
    invoke: {type: notify, content: "Remind {trigger.id}."}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""
FAILS = {"fail": "fatal", "times": 1}


@pytest.fixture
def dunning(tmp_path):
    def home(*replies, limits=None, **keys):
        keys = {"cron": None, "on": "invoice", "key": "{trigger.id}"} | keys
        return flow_home(chart_file(tmp_path, DUNNING), *replies, config={"limits": limits or {}}, **keys)

    return home


def invoices(home, *ids, then="1m"):
    for id in ids:
        emit(home, "invoice", {"id": id}, then="0s")
    home.advance(then)


def test_each_event_starts_its_instance_at_once_under_its_key(dunning):
    home = dunning()
    invoices(home, 1001, "B-2", then="2s")
    assert states(home) == {"1001": "waiting", "B-2": "waiting"}


@pytest.mark.parametrize("paused", [False, True])
def test_a_second_start_with_the_same_key_is_recorded_as_a_duplicate(dunning, paused):
    home = dunning()
    home.do("pause" if paused else "resume", routine="job")
    answers = [emit(home, "invoice", {"id": 1}) for _ in range(2)]
    home.do("resume", routine="job")
    home.advance("20d")
    assert [answer["duplicate"] for answer in answers] == [False, True]
    assert (home.count("duplicate", key="1"), told(home)) == (1, ["Remind 1."])


@pytest.mark.parametrize("data", [None, {}, {"id": None}, {"id": [1]}, {"id": "x" * 300}])
def test_an_event_that_gives_no_key_is_listed_and_its_sender_told(dunning, data):
    home = dunning()
    assert "gives no key" in emit(home, "invoice", data)["unhandled"][0]
    assert (event_states(home), states(home)) == (["unhandled"], {})


def test_a_key_needs_a_workflow_an_event_and_the_trigger(dunning):
    for keys in ({"key": "fixed"}, {"key": "{other}"}, {"on": None, "cron": "0 9 * * *"}):
        with pytest.raises(ConfigError, match="key"):
            dunning(**keys)
    with pytest.raises(InputError, match="takes its key from an event"):
        dunning().command(RunNow("job"))


def test_an_event_with_a_key_reaches_that_instance_alone(dunning):
    home = dunning()
    invoices(home, 1, 2)
    answer = emit(home, "paid", key="2")
    assert (len(answer["instances"]), states(home), stored_events(home)) == (1, {"1": "waiting"}, [])


def test_an_event_with_a_key_is_kept_until_its_instance_listens(dunning):
    home = dunning({"text": "Sent.", "takes": "3d"}, time_limit="4d", stall="4d")
    invoices(home, 1)
    assert emit(home, "paid", key="1", then="2d")["kept"] == ["job"]
    home.advance("30d")
    assert (told(home), states(home), stored_events(home)) == ([], {}, [])


@pytest.mark.parametrize(("after", "left"), [("23h", []), ("25h", ["unhandled"])])
def test_an_event_with_a_key_waits_a_day_for_its_instance_to_exist(dunning, after, left):
    home = dunning()
    emit(home, "paid", key="1", then=after)
    invoices(home, 1)
    assert (event_states(home), len(states(home))) == (left, len(left))


def test_an_event_that_its_instance_never_listened_for_is_listed_when_that_ends(dunning):
    home = dunning({"text": "Sent.", "takes": "5m"})
    invoices(home, 1)
    emit(home, "paid", key="1")
    repair(home, "1", "stop")
    assert "ended without having listened" in stored_events(home)[0]["reason"]


def test_an_event_with_a_key_that_a_guard_turns_down_has_been_handled(dunning):
    home = dunning()
    invoices(home, 1)
    emit(home, "settled", {"id": 2}, key="1")
    assert (states(home), stored_events(home)) == ({"1": "waiting"}, [])


def test_no_event_overtakes_a_start_in_the_same_tick(dunning):
    home = dunning(key=None)
    for event, id in (("invoice", 1), ("invoice", 2), ("settled", 2)):
        home.simulator.send(Emit(event, {"id": id}))
    home.advance("20d")
    assert (told(home), stored_events(home)) == (["Remind 1."], [])


@pytest.mark.parametrize("key", [None, "{trigger.id}"])
def test_starts_wait_for_room_and_get_the_events_that_came_meanwhile(dunning, key):
    home = dunning(key=key, limits={"max_instances": 2})
    invoices(home, *range(6))
    emit(home, "settled", {"id": 3}), emit(home, "settled", {"id": 5})
    home.do("crash", "1h")
    home.advance("100d")
    assert told(home) == [f"Remind {id}." for id in (0, 1, 2, 4)]
    assert (home.count("skip"), stored_events(home)) == (0, [])


def test_an_instance_does_not_get_an_event_that_came_before_its_start(dunning):
    home = dunning(limits={"max_instances": 1})
    invoices(home, 1, 2)
    emit(home, "settled", {"id": 3})
    invoices(home, 3, then="100d")
    assert len(told(home)) == 3


def test_a_live_instance_gets_its_event_while_the_queue_is_full(dunning):
    home = dunning(limits={"max_instances": 1, "max_waiting_events": 1})
    invoices(home, 1, 2)
    emit(home, "paid", key="1", then="1m")
    assert states(home) == {"2": "waiting"}


def test_with_one_instance_at_a_time_each_event_still_gets_its_own(dunning):
    home = dunning(overlap="skip")
    invoices(home, 1, 2, 3, then="100d")
    assert told(home) == ["Remind 1.", "Remind 2.", "Remind 3."]


@pytest.mark.parametrize("event", [{"event": "paid", "key": "1"}, {"event": "settled", "data": {"id": 1}}])
def test_an_event_for_a_stranded_instance_waits_for_it(dunning, tmp_path, event):
    home = dunning()
    invoices(home, 1)
    edit(home, tmp_path, DUNNING.replace("waiting", "other").replace("paid", "p").replace("settled", "s"))
    emit(home, **event, then="20d")
    assert instances(home)["1"]["condition"] == "stranded"
    home.do("reconfigure", config={"routines": {"job": {"workflow": chart_file(tmp_path, DUNNING)}}})
    home.advance("1h")
    assert (told(home), states(home), stored_events(home)) == ([], {}, [])


def test_instances_follow_a_renamed_state_and_keep_their_timers(dunning, tmp_path):
    home = dunning()
    invoices(home, 1, then="10d")
    renamed = DUNNING.replace("waiting", "due").replace("14 days", "1 day")
    edit(home, tmp_path, renamed.replace("  due:\n", "  due:\n    formerly: [waiting]\n"))
    assert (states(home), problem_ids(home)) == ({"1": "due"}, [])
    home.advance("5d")
    assert home.count("delivery", contains="Remind 1.", after="14d", before="14d1m") == 1


def test_each_failed_instance_is_named_in_a_notice_of_its_own(dunning):
    home = dunning({"fail": "fatal", "times": 99})
    invoices(home, 7, 8, 9)
    assert [text.split(" failed")[0] for text in told(home, "failure")] == ["job 7", "job 8", "job 9"]
    invoices(home, *range(10, 40))
    assert (len(told(home, "failure")), len(states(home))) == (10, 33)


def test_a_failed_instance_keeps_its_data_and_goes_on_when_it_is_retried(dunning):
    home = dunning(FAILS)
    invoices(home, 1)
    home.do("crash", "3d")
    home.advance("4d")
    failed = instances(home)["1"]
    assert (failed["condition"], failed["state"], failed["data"]["trigger"]) == (
        "failed",
        "sending",
        {"id": 1},
    )
    assert emit(home, "invoice", {"id": 1})["duplicate"]
    repair(home, "1", "retry")
    assert (instances(home)["1"]["id"], states(home), problem_ids(home)) == (
        failed["id"],
        {"1": "waiting"},
        [],
    )
    assert home.count("repair", action="retry", by="owner", key="1") == 1


def test_a_retried_instance_gets_what_came_while_it_had_failed(dunning):
    home = dunning(FAILS)
    invoices(home, 1)
    emit(home, "settled", {"id": 1}, then="3d")
    repair(home, "1", "retry")
    home.advance("30d")
    assert (told(home), states(home), stored_events(home)) == ([], {}, [])


@pytest.mark.parametrize("replies", [[FAILS], []])
def test_an_instance_can_be_moved_to_a_state_by_hand(dunning, replies):
    home = dunning(*replies)
    invoices(home, 1)
    repair(home, "1", "move", "reminding")
    home.advance("30d")
    assert (told(home), states(home)) == (["Remind 1."], {})
    assert home.count("transition", event="moved by hand", to="reminding") == 1


def test_a_stranded_instance_goes_on_from_the_state_that_it_is_moved_to(dunning, tmp_path):
    home = dunning()
    invoices(home, 1)
    edit(home, tmp_path, DUNNING.replace("waiting", "due"))
    repair(home, "1", "move", "due")
    assert (instances(home)["1"]["condition"], problem_ids(home)) == ("live", [])


def test_a_failed_instance_that_is_stopped_frees_its_key(dunning):
    home = dunning(FAILS)
    invoices(home, 1)
    repair(home, instances(home)["1"]["id"], "stop")
    assert (states(home), problem_ids(home)) == ({}, [])
    invoices(home, 1)
    assert states(home) == {"1": "waiting"}


def test_a_repair_that_cannot_work_says_why(dunning, tmp_path):
    home = dunning(FAILS)
    invoices(home, 1, 2)
    edit(home, tmp_path, DUNNING.replace("sending", "mailing"))
    for error, words, *arguments in (
        (Refused, "Move it to a state", "1", "retry"),
        (Refused, "has not failed", "2", "retry"),
        (InputError, "no state 'wating'", "2", "move", "wating"),
        (NotFound, "no live or failed instance", "3", "stop"),
    ):
        with pytest.raises(error, match=words):
            repair(home, *arguments)


def test_with_one_instance_at_a_time_a_retry_waits_for_the_routine_and_then_holds_it(dunning):
    home = dunning(FAILS, overlap="queue")
    invoices(home, 1, 2)
    with pytest.raises(Refused, match="one instance at a time"):
        repair(home, "1", "retry")
    emit(home, "paid", key="2")
    repair(home, "1", "retry")
    invoices(home, 3)
    assert states(home) == {"1": "waiting"}


def test_pruning_a_removed_routine_drops_its_failed_instances(dunning):
    home = dunning(FAILS)
    invoices(home, 1)
    home.do("reconfigure", config={"routines": {"job": False}})
    home.advance("1m")
    assert list(states(home)) == ["1"]
    home.command(Prune())
    assert states(home) == {}


def test_an_edited_timer_applies_to_an_instance_that_is_moved_to_its_own_state(dunning, tmp_path):
    home = dunning()
    invoices(home, 1, 2)
    edit(home, tmp_path, DUNNING.replace("14 days", "2 days"))
    repair(home, "1", "move", "waiting")
    home.advance("3d")
    assert (told(home), states(home)) == (["Remind 1."], {"2": "waiting"})


def test_an_event_that_is_kept_for_a_key_can_be_dropped(dunning):
    home = dunning()
    home.command(Emit("paid", key="7"))
    [kept] = stored_events(home)
    home.command(DropEvent(kept["id"]))
    invoices(home, 7)
    assert (stored_events(home), home.count("transition", chart="flow", event="paid")) == ([], 0)
    assert len(instances(home)) == 1


def test_an_event_that_is_kept_for_a_key_goes_along_in_a_move_and_comes_back_in_its_undo(tmp_path):
    chart = chart_file(tmp_path, DUNNING)
    declared = f'routines.job = {{ on = "invoice", key = "{{trigger.id}}", workflow = "{chart}" }}\n'
    pair = Pair("", source_top=declared, top=declared)
    pair.source.command(Emit("paid", key="7"))
    pair.move()
    assert [each["key"] for each in stored_events(pair.destination)] == ["7"]
    pair.undo()
    assert ([each["key"] for each in stored_events(pair.source)], stored_events(pair.destination)) == (
        ["7"],
        [],
    )


def test_the_problem_of_failed_instances_names_only_those_that_are_left(dunning):
    home = dunning(FAILS | {"times": 2})
    invoices(home, "A1", "B2")
    home.do("crash")
    repair(home, "B2", "retry")
    [problem] = home.status()["problems"]
    assert "A1" in problem["text"] and "B2" not in str(problem)


def test_an_edit_that_strands_many_is_one_problem_and_one_message(dunning, tmp_path):
    home = dunning()
    invoices(home, *(f"K{number}" for number in range(30)))
    edit(home, tmp_path, DUNNING.replace("waiting", "open"))
    repair(home, "K0", "stop")
    repair(home, "K1", "move", "open")
    [problem] = home.status()["problems"]
    assert "K2, K3" in problem["text"] and "and 23 more" in problem["text"] and "K0" not in str(problem)
    assert len(told(home, "failure")) == 1
    edit(home, tmp_path, DUNNING)
    assert "K1" in str(home.status()["problems"])
    repair(home, "K1", "stop")
    assert problem_ids(home) == []


def test_pruning_keeps_the_failed_instances_of_a_declared_routine(dunning):
    home = dunning(FAILS)
    invoices(home, 1)
    home.command(Prune())
    assert [each["condition"] for each in instances(home).values()] == ["failed"]
