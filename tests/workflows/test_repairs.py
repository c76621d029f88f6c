"""What a move or a retry does to a chart's actions and timers."""

import pytest

from tests.support.events import emit, instances, problem_ids, repair, states
from tests.support.workflows import chart_file, edit, endings, flow_home, told
from watchbill.engine.inputs import Export, Freeze
from watchbill.errors import InputError, Refused

TIMED = """
datamodel: [{id: opened, expr: 0}]
states:
  open:
    enter: [{assign: {location: opened, expr: opened + 1}}]
    states:
      sending:
        invoke: {type: command, content: [send]}
        transitions: [{event: done, target: waiting}]
      waiting:
        enter: [{send: {event: overdue, delay: 2 days, id: due}}]
        exit: [{cancel: {sendid: due}}]
        transitions: [{event: disputed, target: disputed}]
      disputed:
        transitions: [{event: settled, target: settled}]
      settled: {final: true}
    transitions:
      - {event: overdue, cond: 1 / trigger.share > 0, target: reminding}
      - {event: done, target: thanking}
      - {event: failed, target: failed}
  reminding:
    invoke: {type: notify, content: "Remind {opened}."}
    transitions: [{event: done, target: end}]
  thanking:
    invoke: {type: notify, content: Thanks.}
    transitions: [{event: done, target: end}]
  end: {final: true}
  failed: {final: true}
"""
LIVE, FAILED = [], [{"fail": "fatal"}]


def timed(tmp_path, replies=(), share=1):
    chart = TIMED.replace("      - {event: failed, target: failed}\n", "") if replies else TIMED
    home = flow_home(chart_file(tmp_path, chart), *replies, cron=None, on="invoice", key="{trigger.id}")
    emit(home, "invoice", {"id": 1, "share": share}, then="1m")
    return home


@pytest.mark.parametrize("replies", [LIVE, FAILED])
@pytest.mark.parametrize(("state", "said"), [("end", []), ("settled", ["Thanks."])])
def test_an_instance_that_is_moved_to_a_final_state_ends_as_if_it_had_got_there(
    tmp_path, replies, state, said
):
    home = timed(tmp_path, replies)
    repair(home, "1", "move", state)
    assert (states(home), endings(home)[-1], told(home)) == ({}, "notify" if said else "quiet", said)
    assert problem_ids(home) == []


def test_a_stranded_instance_can_be_moved_to_its_end(tmp_path):
    home = timed(tmp_path)
    edit(home, tmp_path, TIMED.replace("waiting", "due"))
    repair(home, "1", "move", "end")
    assert (states(home), problem_ids(home)) == ({}, [])


@pytest.mark.parametrize("replies", [LIVE, FAILED])
def test_a_move_runs_the_entry_actions_of_the_states_that_it_enters_and_no_others(tmp_path, replies):
    home = timed(tmp_path, replies)
    home.advance("1d")
    repair(home, "1", "move", "waiting")
    home.do("crash", "1m")
    home.advance("30d")
    assert (told(home), home.count("delivery", contains="Remind", after="3d")) == (["Remind 1."], 1)


def test_a_move_runs_the_exit_actions_of_the_states_that_it_leaves(tmp_path):
    home = timed(tmp_path)
    repair(home, "1", "move", "disputed")
    home.advance("30d")
    assert (told(home), states(home)) == ([], {"1": "disputed"})


def test_a_move_to_states_that_cannot_be_active_together_is_refused(tmp_path):
    with pytest.raises(InputError):
        repair(timed(tmp_path), "1", "move", "waiting+disputed")


def test_a_timer_on_which_a_guard_fails_the_instance_is_there_for_its_retry(tmp_path):
    home = timed(tmp_path, share=0)
    home.advance("3d")
    assert instances(home)["1"]["condition"] == "failed"
    edit(home, tmp_path, TIMED.replace("1 / trigger.share", "1"))
    repair(home, "1", "retry")
    assert told(home) == ["Remind 1."]


def test_a_move_to_another_home_waits_for_a_failed_instance(tmp_path):
    home = timed(tmp_path, FAILED)
    home.command(Freeze())
    with pytest.raises(Refused, match=r"waits for job r\d+ \(failed\)"):
        home.command(Export())
    repair(home, "1", "stop")
    assert home.command(Export())


def test_an_instance_says_when_its_own_event_is_due(tmp_path):
    [instance] = instances(timed(tmp_path)).values()
    assert "until it sends itself overdue at" in instance["line"]


def test_an_instance_whose_step_was_cut_off_says_that_it_waits_for_the_person(tmp_path):
    home = timed(tmp_path, [{"text": "Sent.", "takes": "5m"}])
    home.do("crash")
    home.advance("1m")
    [instance] = instances(home).values()
    assert "waits for you at run:" in instance["line"]
