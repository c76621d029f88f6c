"""Steps that retry, fan out, raise events, start children and choose their channels."""

import json

import pytest

from tests.support.events import emit, instances, problem_ids, repair, states
from tests.support.runs import times
from tests.support.workflows import chart_file, edit, endings, flow_home, in_a_row, told
from watchbill.workflows import approve, child, command, notify, wait
from watchbill.workflows import emit as raising

WORK = command(["pack", "{item}"], name="packed", each="trigger", at_once=2)


def flow(*steps, replies=(), routines=None, config=None, **keys):
    home = flow_home(in_a_row(wait("1h")), *replies, config=config, cron=None, on="go", **keys)
    home.do("reconfigure", config={"routines": (routines or {}) | {"job": {"workflow": in_a_row(*steps)}}})
    home.advance("0s")
    return home


def bill(*steps, **keys):
    return {"bill": {"on": "billed", "workflow": in_a_row(*steps, name="Bill"), **keys}}


def test_a_step_is_tried_again_as_it_declares():
    retry = {"attempts": 3, "wait": "1m", "factor": 3, "jitter": 0}
    home = flow(command(["charge"], retry=retry), replies=[{"fail": "fatal", "takes": "0s", "times": 9}])
    emit(home, "go", then="1h")
    assert times(home, "transition", to="executing") == ["00:00:00", "00:01:00", "00:04:00"]
    assert [each["condition"] for each in instances(home).values()] == ["failed"]


def test_a_list_is_worked_through_a_few_at_a_time_and_the_results_keep_their_order():
    replies = [
        {"text": text, "takes": takes, "times": 1} for text, takes in (("a", "5m"), ("b", "1m"), ("c", "1m"))
    ]
    home = flow(WORK, notify("{packed}"), replies=replies)
    emit(home, "go", [1, 2, 3], then="1h")
    assert times(home, "transition", to="executing") == ["00:00:00", "00:00:00", "00:01:00"]
    assert told(home) == ['["a", "b", "c"]']


def test_an_empty_list_is_done_at_once():
    home = flow(WORK, notify("Got {packed}"))
    emit(home, "go", [], then="1m")
    assert told(home) == ["Got []"]


def test_one_failed_item_fails_the_step_and_stops_the_rest():
    home = flow(WORK, replies=[{"text": "a", "takes": "5m", "times": 1}, {"fail": "fatal"}])
    emit(home, "go", [1, 2, 3], then="1h")
    assert [each["outcome"] for each in home.records("run_ended", step="s1")] == ["failed", "stopped"]


@pytest.mark.parametrize(("data", "words"), [("text", "not a list"), ([1, 2, "-rf"], "starts with '-'")])
def test_a_list_that_cannot_be_used_fails_the_instance(data, words):
    home = flow(WORK)
    emit(home, "go", data, then="1h")
    assert words in endings(home)[0]


def test_a_list_goes_on_after_a_crash_between_its_items():
    home = flow(
        command(["pack", "{item}"], each="trigger", at_once=1, retry=2),
        replies=[{"text": "x", "takes": "1m", "times": 9}],
    )
    emit(home, "go", [1, 2, 3], then="90s")
    home.do("crash", "1m")
    home.advance("1h")
    assert (home.count("run_ended", step="s1", outcome="quiet"), endings(home)) == (3, ["quiet"])


def test_a_step_raises_an_event_with_data_that_keeps_its_type():
    routines = bill(notify("Bill {trigger.order.id} for {trigger.words}"))
    home = flow(
        raising("billed", data={"order": "{trigger}", "words": "no. {trigger.id}"}), routines=routines
    )
    emit(home, "go", {"id": 7}, then="1m")
    assert told(home) == ["Bill 7 for no. 7"]


def test_workflows_that_raise_each_others_events_stop_after_ten_rounds():
    home = flow(raising("billed"), routines=bill(raising("go")))
    emit(home, "go", then="1h")
    assert (home.count("run_started", routine="job"), problem_ids(home)) == (10, ["loop:job"])


def test_a_child_is_an_instance_of_its_own_routine_and_its_data_is_the_steps_result():
    routines = bill(wait("1h"), command(["sum"], name="total"), key="{trigger}")
    steps = child("bill", name="bills", each="trigger"), notify("{bills}")
    home = flow(*steps, routines=routines, replies=[{"text": "12", "times": 2}])
    emit(home, "go", ["A", "B"], then="1m")
    assert {"A", "B"} < states(home).keys()
    home.advance("2h")
    assert (told(home), states(home)) == (['[{"total": "12"}, {"total": "12"}]'], {})


def test_stopping_a_parent_stops_its_children():
    home = flow(child("bill"), routines=bill(wait("1h")))
    emit(home, "go", then="1m")
    repair(home, next(iter(states(home))), "stop")
    assert (states(home), home.count("run_ended", outcome="stopped")) == ({}, 2)


def test_a_failed_child_fails_its_parents_step_and_only_the_parent_is_kept():
    home = flow(child("bill"), routines=bill(command(["sum"])), replies=[{"fail": "fatal", "times": 1}])
    emit(home, "go", then="1m")
    [parent] = instances(home).values()
    repair(home, parent["id"], "retry")
    assert (parent["routine"], endings(home)[-1], problem_ids(home)) == ("job", "quiet", [])


def test_a_child_whose_key_is_in_use_fails_the_step():
    home = flow(child("bill", data="{trigger}"), routines=bill(wait("1h"), key="{trigger}"))
    emit(home, "billed", "A")
    emit(home, "go", "A", then="1m")
    assert "has an instance with that key" in endings(home)[0]


def test_workflows_that_are_each_others_children_stop_at_a_depth_of_five():
    home = flow(child("bill"), routines=bill(child("job")))
    emit(home, "go", then="1m")
    assert (home.count("run_started"), "nest over 5 deep" in endings(home)[0]) == (6, True)


def test_a_message_goes_to_the_steps_own_channels_and_an_urgent_one_breaks_quiet_hours():
    config = {
        "quiet_hours": "22:00-07:00",
        "channels": {name: {"url": f"json://{name}"} for name in ("ana", "bo")},
    }
    steps = notify("Later.", channels=["bo"]), approve("Yours?", channels=["ana"], urgent=True)
    home = flow(*steps, config=config)
    emit(home, "go", then="8h")
    sent = [(each["at"][11:16], each["channel"], each["kind"]) for each in home.records("delivery")]
    assert sent == [("00:00", "ana", "review"), ("07:00", "bo", "notify")]


def set_steps(home, *steps, routine="job"):
    home.do("reconfigure", config={"routines": {routine: {"workflow": in_a_row(*steps, name=routine)}}})


def test_a_list_stands_still_while_its_instance_is_stranded_and_then_goes_on():
    steps = command(["pack", "{item}"], name="packed", each="trigger", at_once=1), notify("{packed}")
    home = flow(*steps, replies=[{"text": "x", "takes": "5m", "times": 9}])
    emit(home, "go", [1, 2, 3], then="1m")
    set_steps(home, wait("1h"))
    home.advance("1h")
    assert home.count("run_ended", step="s1") == 1
    set_steps(home, *steps)
    home.advance("1h")
    assert told(home) == ['["x", "x", "x"]']


def test_lowering_at_once_under_a_list_starts_no_more_until_there_is_room():
    replies = [{"text": "x", "takes": "2m"}, {"text": "x", "takes": "9m", "times": 99}]
    home = flow(command(["pack"], each="trigger", at_once=3), replies=replies)
    emit(home, "go", list(range(20)), then="1m")
    set_steps(home, command(["pack"], each="trigger", at_once=1))
    home.advance("3m")
    assert home.count("run_started", step="s1") == 3


def test_a_list_fails_as_soon_as_its_results_are_more_than_an_instance_can_hold():
    home = flow(WORK, replies=[{"text": "x" * 50_000, "times": 999}])
    emit(home, "go", list(range(200)), then="1h")
    assert (home.count("run_started", step="s1") < 25, "over 1,000,000 bytes" in endings(home)[0]) == (
        True,
        True,
    )


def test_a_step_cannot_raise_an_event_with_more_data_than_any_other():
    home = flow(raising("billed", data=["{trigger}"] * 2), routines=bill(wait("1h")))
    emit(home, "go", "x" * 40_000, then="1m")
    assert ("over 64,000 characters" in endings(home)[0], home.count("run_started")) == (True, 1)


def test_a_loop_through_a_child_stops_after_ten_rounds():
    home = flow(child("bill"), routines=bill(command(["sum"]), raising("go")))
    emit(home, "go", then="1m")
    assert (home.count("run_started", routine="job"), problem_ids(home)) == (10, ["loop:job"])


def test_a_loop_through_a_send_without_a_delay_stops_after_ten_rounds(tmp_path):
    chart = """
    states:
      a: {enter: [{send: {event: next}}], transitions: [{event: next, target: b}]}
      b: {invoke: {type: command, content: [sum]}, transitions: [{event: done, target: c}]}
      c: {invoke: {type: emit, content: go}, transitions: [{event: done, target: end}]}
      end: {final: true}
    """
    home = flow_home(chart_file(tmp_path, chart), cron=None, on="go")
    emit(home, "go", then="1m")
    assert (len(endings(home)), problem_ids(home)) == (10, ["loop:job"])


@pytest.fixture
def listener(tmp_path):
    chart = "states: {a: {transitions: [{event: news, target: end}]}, end: {final: true}}"
    return {"bill": {"on": "billed", "workflow": chart_file(tmp_path, chart)}}


def test_an_outsiders_event_that_a_child_took_confines_its_parent_too(listener):
    home = flow(child("bill"), wait("1h"), routines=listener)
    emit(home, "go", then="1m")
    emit(home, "news", confined=True, then="1m")
    assert [run.permit.confined for run in home.simulator.engine.view.tables.runs.values()] == [True]


def test_an_event_waits_for_a_stranded_child(listener):
    home = flow(child("bill"), routines=listener)
    emit(home, "go", then="1m")
    set_steps(home, wait("1h"), routine="bill")
    emit(home, "news", then="1m")
    home.do("reconfigure", config={"routines": listener})
    home.advance("1m")
    assert endings(home) == ["quiet"]


def test_work_that_outlasts_a_stranding_is_not_started_again():
    home = flow(command(["pack"]), replies=[{"text": "x", "takes": "5m"}])
    emit(home, "go", then="1m")
    set_steps(home, wait("1h"))
    home.advance("1m")
    set_steps(home, command(["pack"]))
    home.advance("1h")
    assert (home.count("run_started", step="s1"), endings(home)) == (1, ["quiet"])


def steps_done(home):
    return home.count("run_ended", step="s1", outcome="quiet")


@pytest.mark.parametrize(("action", "done", "said"), [("retry", 4, "a b c d"), ("move", 6, "c d e f")])
def test_a_retry_leaves_out_the_items_that_had_finished_and_a_move_starts_anew(action, done, said):
    replies = [{"text": text, "times": 1} for text in "abcdef"]
    replies.insert(2, {"fail": "fatal", "times": 1})
    charge = command(["charge", "{item}"], name="paid", each="trigger", at_once=1)
    home = flow(charge, notify("{paid}"), replies=replies)
    emit(home, "go", [1, 2, 3, 4], then="1m")
    home.do("crash")
    repair(home, *instances(home), action, "s1")
    assert (steps_done(home), json.loads(told(home)[0])) == (done, said.split())


def test_items_that_finished_before_an_unusable_one_are_not_repeated_by_a_retry():
    home = flow(command(["charge", "{item}"], each="trigger", at_once=1))
    emit(home, "go", [1, 2, "-rf"], then="1m")
    repair(home, *instances(home), "retry")
    assert (steps_done(home), len(endings(home))) == (2, 2)


def test_a_retry_does_not_repeat_a_step_whose_guard_failed_on_its_success(tmp_path):
    chart = """
states:
  s1:
    invoke: {type: command, content: [charge]}
    transitions: [{event: done, cond: GUARD, target: end}]
  end: {final: true}
"""
    home = flow_home(
        chart_file(tmp_path, chart.replace("GUARD", "1 / 0")), {"text": "ok"}, cron=None, on="go"
    )
    emit(home, "go", then="1m")
    edit(home, tmp_path, chart.replace("GUARD", "s1 == 'ok'"))
    repair(home, *instances(home), "retry")
    assert (steps_done(home), endings(home)[-1]) == (1, "quiet")


def test_a_loop_that_takes_the_failure_works_through_the_whole_list_again(tmp_path):
    chart = """
states:
  s1:
    invoke: {type: command, content: [charge, "{item}"], each: trigger, at_once: 1}
    transitions: [{event: done, target: end}, {event: failed, target: s1}]
  end: {final: true}
"""
    replies = {"text": "a", "times": 1}, {"fail": "fatal", "times": 1}
    home = flow_home(chart_file(tmp_path, chart), *replies, cron=None, on="go")
    emit(home, "go", [1, 2], then="1m")
    assert steps_done(home) == 3


def test_a_timeout_beside_a_list_does_not_make_a_retry_repeat_its_finished_items(tmp_path):
    chart = """
states:
  s1:
    invoke:
      - {type: command, content: [charge, "{item}"], each: trigger, at_once: 1}
      - {type: timeout, content: 1 day}
    transitions: [{event: done timeout, target: end}]
  end: {final: true}
"""
    replies = {"text": "a", "times": 1}, {"fail": "fatal", "times": 1}
    home = flow_home(chart_file(tmp_path, chart), *replies, cron=None, on="go")
    emit(home, "go", [1, 2], then="1m")
    repair(home, *instances(home), "retry")
    assert (steps_done(home), endings(home)[-1]) == (2, "quiet")


def test_a_list_starts_no_item_while_an_edit_of_another_region_has_stranded_its_instance(tmp_path):
    chart = """
states:
  both:
    parallel: true
    states:
      work:
        states:
          s1:
            invoke: {type: command, content: [charge, "{item}"], each: trigger, at_once: 1}
            transitions: [{event: done, target: charged}]
          charged: {final: true}
      other:
        states:
          waiting: {transitions: [{event: paid, target: over}]}
          over: {final: true}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""
    home = flow_home(chart_file(tmp_path, chart), {"text": "a", "takes": "10m"}, cron=None, on="go")
    emit(home, "go", [1, 2], then="1m")
    edit(home, tmp_path, chart.replace("waiting", "open"))
    home.advance("1h")
    assert (steps_done(home), problem_ids(home)) == (1, ["stranded:job"])
