"""How an instance moves through its chart: guards, nesting, loops, crashes and edits."""

import threading

import pytest
from statemachine import State, StateChart

from tests.support.runs import change_job
from tests.support.workflows import chart_file, endings, flow_home, in_a_row, instance_states, resolve, told
from watchbill.engine.inputs import Prune
from watchbill.workflows import approve, call, notify, prompt, timeout, wait


class Counting(StateChart):
    data = {"count": 0}
    telling = State(initial=True, invoke=notify("Round {count}"))
    end = State(final=True)
    telling.to(telling, event="done", cond="count < 3")
    telling.to(end, event="done")

    def on_enter_telling(self, data):
        data["count"] += 1


class Both(StateChart):
    class signing(State.Parallel, invoke=timeout("3d")):
        class legal(State.Compound):
            asking_legal = State(initial=True, invoke=approve("Legal?"))
            legal_done = State(final=True)
            asking_legal.to(legal_done, event="approved")

        class money(State.Compound):
            asking_money = State(initial=True, invoke=approve("Money?"))
            money_done = State(final=True)
            asking_money.to(money_done, event="approved")

    signed = State(final=True)
    failed = State(final=True)
    signing.to(signed, event="done")
    signing.to(failed, event="denied timeout")


def test_guards_and_actions_work_on_the_instances_own_data():
    home = flow_home(Counting)
    home.do("run", routine="job")
    assert told(home) == ["Round 1", "Round 2", "Round 3"] * 2


def test_the_journal_keeps_each_transition_with_its_guards_and_no_data():
    home = flow_home(Counting)
    moves = [(each["to"], each["guards"]) for each in home.records("transition", chart="counting")]
    again = ("telling", {"count_under_3": True})
    assert moves == [("telling", {}), again, again, ("end", {"count_under_3": False})]
    assert "Round" not in str(list(home.simulator.store.journal()))


def test_parallel_regions_wait_side_by_side_and_end_together():
    home = flow_home(Both)
    resolve(home, "approve", ref="wf:job:r1:asking_money")
    assert instance_states(home) == ["asking-legal+money-done"]
    resolve(home, "approve")
    assert endings(home) == ["quiet"]


def test_an_enclosing_states_timeout_covers_all_inside_it():
    home = flow_home(Both)
    home.advance("2d")
    resolve(home, "approve")
    home.advance("2d")
    assert home.count("run_ended", outcome="failed", at="3d") == 1
    assert home.status()["approvals"] == []


def test_an_event_moves_only_the_instances_whose_guard_holds(tmp_path):
    chart = """
states:
  open: {transitions: [{event: paid, cond: event.id == trigger.id, target: thanking}]}
  thanking: {invoke: {type: notify, content: "{event.id} paid"}, transitions: [{event: done, target: end}]}
  end: {final: true}
"""
    home = flow_home(chart_file(tmp_path, chart), cron=None, on="billed")
    for event, id in (("billed", 1), ("billed", 2), ("paid", 2), ("paid", 3)):
        home.do("emit", event=event, data={"id": id})
        home.advance("2m")
    assert (told(home), instance_states(home)) == (["2 paid"], ["open"])


def test_an_endless_loop_of_eventless_transitions_fails_that_instance_alone(tmp_path):
    chart = """
states:
  ping: {transitions: [{cond: trigger == 'calm', target: resting}, {target: pong}]}
  pong: {transitions: [{target: ping}]}
  resting: {invoke: {type: wait, content: 1h}, transitions: [{event: done, target: end}]}
  end: {final: true}
"""
    home = flow_home(chart_file(tmp_path, chart), cron=None, on="go")
    for data in ("calm", "wild"):
        home.do("emit", event="go", data=data)
    home.advance("2h")
    assert endings(home) == ["In ping: It took 200 transitions without resting.", "quiet"]


def test_a_loop_of_steps_that_never_waits_is_ended():
    class Busy(StateChart):
        again = State(initial=True, invoke=call("a:b"))
        end = State(final=True)
        again.to(again, event="done")
        again.to(end, event="failed")

    home = flow_home(Busy)
    home.advance("1h")
    assert endings(home) == ["In again: It started 100 steps without waiting for a time or a person."]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"cond": lambda data: data["nothing"]}, "condition raised KeyError."),
        ({"cond": lambda: False}, "No transition took done."),
        ({"on": lambda: exit(3)}, "action raised SystemExit."),
        ({"on": lambda data: data.update(x={1})}, "action set data that is not text"),
        (
            {"on": lambda data: data.update(x="x" * 2_000_000)},
            "action set data that is over 1,000,000 bytes.",
        ),
    ],
)
def test_a_fault_in_the_users_code_fails_its_instance_with_a_plain_cause(keys, cause):
    class Faulty(StateChart):
        first = State(initial=True, invoke=wait("1s"))
        end = State(final=True)
        first.to(end, event="done", **keys)

    [ending] = endings(flow_home(Faulty))
    assert cause in ending


def test_the_librarys_threads_and_timers_are_not_used(monkeypatch):
    started = []
    monkeypatch.setattr(threading.Thread, "start", started.append)
    home = flow_home(in_a_row(call("a:b"), wait("1h"), [approve("Sure?"), timeout("1h")]))
    home.advance("3h")
    assert (endings(home), started) == (["quiet"], [])


def test_each_step_happens_once_whichever_commit_a_crash_follows():
    chart = in_a_row(prompt("a"), wait("1h"), [approve("Sure?"), timeout("1h")], call("a:b"), notify("End."))

    def play(crash_after):
        home = flow_home(chart, cron=None, on="go", retry=2)
        simulator, commit = home.simulator, home.simulator.commit

        def commit_then_crash(tick):
            if tick.commit and tick.commit.tick == crash_after:
                tick.effects.clear()
                simulator.crash(simulator.now - simulator.now)
            commit(tick)

        simulator.commit = commit_then_crash
        home.do("emit", event="go")
        home.advance("5h")
        return home

    for number in range(2, play(None).simulator.store.load().tick + 1):
        home = play(number)
        moves = [record["to"] for record in home.records("transition", chart="row")]
        assert moves == ["s1", "s2", "s3", "s4", "s5", "end"], number
        assert [record.get("step") for record in home.records("run_started")] == [None, "s1", "s4"]
        assert [message.kind for message in home.world.messages] == ["review", "notify"]


def edited(tmp_path, state="napping", step="wait", says="Old."):
    chart = f"""
name: nap
states:
  {state}:
    invoke: {{type: {step}, content: 1h}}
    transitions: [{{event: done, target: telling}}]
  telling: {{invoke: {{type: notify, content: {says}}}, transitions: [{{event: done, target: end}}]}}
  end: {{final: true}}
"""
    return chart_file(tmp_path, chart, f"{state}-{step}-{says}yaml")


def test_a_live_instance_follows_the_edited_chart_and_keeps_its_timer(tmp_path):
    home = flow_home(edited(tmp_path))
    change_job(home, workflow=edited(tmp_path, says="New."))
    home.advance("2h")
    assert home.count("delivery", text="New.", at="1h") == 1


@pytest.mark.parametrize("edit", [{"state": "dozing"}, {"step": "notify"}])
def test_an_instance_whose_state_was_edited_away_is_reported_and_goes_on_once_it_is_back(tmp_path, edit):
    home = flow_home(edited(tmp_path))
    change_job(home, workflow=edited(tmp_path, **edit))
    home.do("crash")
    home.advance("2h")
    [notice] = told(home, "failure")
    assert "r1 is stranded. It stands in napping" in notice
    assert (instance_states(home), home.status()["problems"][0]["text"]) == (["stranded"], notice)
    change_job(home, workflow=edited(tmp_path))
    assert (told(home), home.status()["problems"]) == (["Old."], [])


def test_a_stranded_instance_keeps_a_result_that_arrives_meanwhile(tmp_path):
    chart = in_a_row(prompt("a"), notify("{s1}"))
    home = flow_home(chart, {"text": "Kept.", "takes": "5m"})
    change_job(home, workflow=edited(tmp_path))
    home.advance("1h")
    change_job(home, workflow=chart)
    assert told(home) == ["Kept."]


def test_removing_the_routine_strands_its_instances_until_a_prune():
    home = flow_home(in_a_row(wait("1h")))
    home.do("reconfigure", config={"routines": {"job": False}})
    home.advance("2h")
    assert instance_states(home) == ["stranded"]
    home.command(Prune())
    assert (endings(home), instance_states(home)) == (["stopped"], [])


class Order(StateChart):
    waiting = State(initial=True)
    paid = State(final=True)
    disputed = State(final=True)
    waiting.to(paid, event="payment", cond="event.id == trigger.id and event.amount > 0")
    waiting.to(disputed, event="payment", cond="event.id == trigger.id")


@pytest.mark.parametrize("data", [None, "text", [7], {"id": 7, "amount": "much"}])
def test_an_event_that_a_guard_cannot_read_is_not_for_that_instance(data):
    home = flow_home(Order, cron=None, on="order")
    home.do("emit", event="order", data={"id": 7})
    home.do("emit", event="payment", data=data)
    assert instance_states(home) == ["waiting"]
    home.do("emit", event="payment", data={"id": 7, "amount": 5})
    assert endings(home) == ["quiet"]


def test_an_instance_started_while_paused_keeps_no_other_from_starting():
    home = flow_home(Order, cron=None, on="order")
    for step in ("pause", "run", "resume"):
        home.do(step, routine="job")
    home.do("emit", event="order", data={"id": 7})
    assert instance_states(home) == ["waiting", "waiting"]
