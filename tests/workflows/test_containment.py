"""Whatever a chart does, the engine and the other routines go on."""

import asyncio

import pytest
from statemachine import State, StateChart, StateMachine

from tests.support.workflows import chart_file, endings, flow_home, instance_states, told
from watchbill.engine.inputs import Emit
from watchbill.errors import ConfigError
from watchbill.workflows import notify, wait

ENDS_ON_GO = "states: {a: {transitions: [{event: go, %s target: end}]}, end: {final: true}}"


def nested(depth):
    return [nested(depth - 1)] if depth else []


def nest(data):
    data["deep"] = nested(400)


def cancel():
    raise asyncio.CancelledError


def test_an_instance_that_an_event_ends_is_gone(tmp_path):
    home = flow_home(chart_file(tmp_path, ENDS_ON_GO % ""))
    home.do("emit", event="go")
    home.do("crash", "1m")
    home.advance("2m")
    assert (home.status()["runs"], endings(home)) == ([], ["quiet"])


def test_a_webhook_that_ends_an_instance_confines_what_follows_its_end(tmp_path):
    job = {"cron": "0 0 1 1 *", "workflow": chart_file(tmp_path, ENDS_ON_GO % "")}
    after = {"on": "job.ended", "prompt": "Go."}
    home = flow_home(None, {"takes": "1h", "text": "Hi"}, config={"routines": {"job": job, "after": after}})
    home.command(Emit("go", None, confined=True))
    home.advance("1m")
    assert [
        (run.routine, run.permit.confined) for run in home.simulator.engine.view.tables.runs.values()
    ] == [("after", True)]


@pytest.mark.parametrize(("action", "cause"), [(nest, "nested over 32"), (cancel, "raised CancelledError")])
def test_an_action_cannot_stop_the_engine(action, cause):
    class Faulty(StateChart):
        a = State(initial=True)
        b = State(invoke=wait("1h"))
        end = State(final=True)
        go = a.to(b, on=action)
        done = b.to(end)

    home = flow_home(Faulty)
    home.do("emit", event="go")
    [ending] = endings(home)
    assert cause in ending


@pytest.mark.parametrize("guard", ["9**9**9", "'a' * 10**9", "1 / 0"])
def test_a_guard_that_cannot_be_worked_out_is_named_as_it_was_written(tmp_path, guard):
    home = flow_home(chart_file(tmp_path, ENDS_ON_GO % f'cond: "{guard}",'))
    home.do("emit", event="go")
    [ending] = endings(home)
    assert ending.startswith(f"In a: {guard} raised ")


@pytest.mark.parametrize(
    ("states", "message"),
    [
        ("a: {transitions: [{target: end b}]}, b: {final: true}", "cannot be active together"),
        (
            "a: {initial: true, transitions: [{target: b}]}, "
            "b: {initial: true, transitions: [{target: end}]}",
            "are both initial",
        ),
        ("a: {transitions: [{event: x, cond: IN('a'), target: end}]}", "not an expression that is allowed"),
        (
            'a: {invoke: {type: notify, content: "\\ud800"}, transitions: [{event: done, target: end}]}',
            "half a character",
        ),
    ],
)
def test_a_chart_that_would_go_wrong_later_is_refused(tmp_path, states, message):
    with pytest.raises(ConfigError, match=message):
        flow_home(chart_file(tmp_path, f"states: {{{states}, end: {{final: true}}}}"))


def test_first_data_that_cannot_be_stored_is_refused():
    class Deep(StateChart):
        data = {"deep": nested(400)}
        a = State(initial=True)
        end = State(final=True)
        go = a.to(end)

    with pytest.raises(ConfigError, match="its data cannot be stored"):
        flow_home(Deep)


def test_the_librarys_usual_styles_work():
    class Base(StateMachine):
        data = {"n": 0}
        a = State(initial=True)
        b = State(invoke=notify("n is {n}"))
        end = State(final=True)
        poke = a.to.itself(internal=True, on="add")
        done = b.to(end)

        @a.to(b, cond="fixed and shared")
        def go(self, data):
            data["n"] += 10

        @staticmethod
        def fixed():
            return True

        @classmethod
        def shared(cls):
            return True

        def add(self, data):
            data["n"] += 1

    class Child(Base):
        def add(self, data):
            data["n"] += 2

    home = flow_home(Child)
    home.do("emit", event="poke")
    assert instance_states(home) == ["a"]
    home.do("emit", event="go")
    home.advance("1m")
    assert told(home) == ["n is 12"]
