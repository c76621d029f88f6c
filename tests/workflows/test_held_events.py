"""An event that has to wait for its instance is neither lost nor overtaken."""

import pytest

from tests.support.events import emit, event_states, instances, repair, states, stored_events
from tests.support.workflows import chart_file, edit, flow_home, told
from watchbill.engine import loop
from watchbill.engine.inputs import Replay

PAYABLE = """
states:
  open:
    states:
      opening:
        OPENING
      waiting:
        invoke: {type: timeout, content: 14 days}
        transitions:
          - {event: paid, cond: event.id == trigger.id, target: end}
          - {event: counted, cond: 1 / trigger.share > 0, target: end}
          - {event: part, cond: event.sum > 5, target: end}
          - {event: timeout, target: reminding}
    transitions: [{event: voided, cond: event.id == trigger.id, target: end}]
  reminding:
    invoke: {type: notify, content: "Remind {trigger.id}."}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""
ONWARD = "\n        transitions: [{event: done, target: waiting}]"
BY_COMMAND = "invoke: {type: command, content: [send]}" + ONWARD
BY_WAIT = "invoke: {type: wait, content: 1 day}" + ONWARD
BY_SEND = "enter: [{send: {event: sent}}]\n        transitions: [{event: sent, target: waiting}]"
KEYED = {"cron": None, "on": "invoice", "key": "{trigger.id}"}


def payable(tmp_path, opening=BY_COMMAND, *replies, **keys):
    return flow_home(chart_file(tmp_path, PAYABLE.replace("OPENING", opening)), *replies, **KEYED | keys)


def after_a_pause(home, *events):
    home.do("pause", routine="job")
    for name, id in events:
        emit(home, name, {"id": id})
    home.do("resume", routine="job")
    home.advance("30d")


def test_an_event_that_a_guard_turns_down_does_not_cost_an_instance_an_earlier_one(tmp_path):
    home = payable(tmp_path)
    after_a_pause(home, ("invoice", 1), ("invoice", 2), ("paid", 1), ("voided", 7))
    assert (told(home), stored_events(home)) == (["Remind 2."], [])


def test_held_events_stay_while_an_instance_is_about_to_take_its_own(tmp_path):
    home = payable(tmp_path, BY_SEND)
    after_a_pause(home, ("invoice", 1), ("invoice", 2), ("paid", 1))
    assert (told(home), stored_events(home)) == (["Remind 2."], [])


def test_held_events_stay_while_a_wait_that_ran_out_meanwhile_is_handed_in(tmp_path):
    home = payable(tmp_path, BY_WAIT)
    emit(home, "invoice", {"id": 1})
    chart = PAYABLE.replace("OPENING", BY_WAIT)
    edit(home, tmp_path, chart.replace("opening", "other"))
    home.advance("3d")
    emit(home, "paid", {"id": 1})
    edit(home, tmp_path, chart, "back.yaml")
    home.advance("30d")
    assert (told(home), states(home), stored_events(home)) == ([], {}, [])


@pytest.mark.parametrize("how", ["at once", "behind", "keyed"])
def test_an_event_on_which_a_guard_fails_the_instance_is_there_for_its_retry(tmp_path, how):
    home = payable(tmp_path)
    emit(home, "invoice", {"id": 1, "share": 0}, then="1m")
    if how == "behind":
        home.do("pause", routine="job")
        emit(home, "invoice", {"id": 2, "share": 0})
    emit(home, "counted", key="1" if how == "keyed" else None)
    home.do("resume", routine="job")
    home.advance("1m")
    assert {each["condition"] for each in instances(home).values()} == {"failed"}
    edit(home, tmp_path, PAYABLE.replace("OPENING", BY_COMMAND).replace("1 / trigger.share", "1"))
    for key in states(home):
        repair(home, key, "retry")
    assert (states(home), stored_events(home)) == ({}, [])


def test_an_event_with_a_key_whose_data_a_guard_cannot_read_is_listed(tmp_path):
    home = payable(tmp_path)
    emit(home, "invoice", {"id": 1}, then="1m")
    answer = emit(home, "part", {"sum": "six"}, key="1")
    assert "could not read" in answer["unhandled"][0]
    assert (event_states(home), instances(home)["1"]["condition"]) == (["unhandled"], "live")


def test_a_replayed_event_keeps_its_new_place_through_a_restart(tmp_path):
    home = payable(tmp_path, config={"limits": {"max_instances": 1}})
    emit(home, "invoice", {"number": 1})
    home.do("pause", routine="job")
    emit(home, "invoice", {"id": 2})
    home.do("reconfigure", config={"routines": {"job": {"key": "{trigger.number}"}}})
    home.command(Replay(stored_events(home)[0]["id"]))
    home.do("crash", "1m")
    home.advance("2m")
    home.do("resume", routine="job")
    home.advance("1m")
    assert list(states(home)) == ["2"]


def test_a_wildcard_keeps_no_event_whose_key_is_that_of_another_routines_instance(tmp_path):
    home = payable(tmp_path)
    logger = chart_file(tmp_path, 'states: {on-duty: {transitions: [{event: "*"}]}}', "log.yaml")
    home.do("reconfigure", config={"routines": {"log": {"on": "logging", "workflow": logger}}})
    emit(home, "invoice", {"id": 1}, then="1m")
    emit(home, "paid", {"id": 1}, key="1", then="2d")
    assert (states(home), stored_events(home)) == ({}, [])
    assert emit(home, "named-by-none", key="1")["kept"] == ["log"]


def test_the_bound_on_a_ticks_events_grows_with_the_instances_that_catch_up(tmp_path, monkeypatch):
    chart = (
        "states: {counting: {transitions: [{event: ping}, {event: stop, target: end}]}, end: {final: true}}"
    )
    home = flow_home(chart_file(tmp_path, chart), **KEYED)
    monkeypatch.setattr(loop, "MAX_EVENTS", 500)
    after_a_pause(home, *(("invoice", id) for id in range(20)), *[("ping", 0)] * 20, ("stop", 0))
    assert (home.count("transition", event="ping"), states(home)) == (400, {})
