"""A home whose routine `job` is a workflow."""

from statemachine import State, StateChart
from statemachine.factory import StateMachineMetaclass

from tests.support.runs import job_home
from watchbill.engine.inputs import Resolve
from watchbill.workflows import notify
from watchbill.workflows.steps import ENDINGS


class After(StateChart):
    """Has a name to be imported by, so it can travel in a move."""

    telling = State(initial=True, invoke=notify("After."))
    end = State(final=True)
    telling.to(end, event="done")


def flow_home(workflow, *replies, config=None, **job):
    """`job` has been fired once, a minute ago."""
    job = {"prompt": None, "workflow": workflow, "grant": "question"} | job
    home = job_home(*replies, config=config, **job)
    if "on" not in job:
        home.do("run", routine="job")
        home.advance("1m")
    return home


def in_a_row(*steps, name="Row"):
    """A chart of the states `s1`, `s2`, …, which takes the next step however one ends, unless it fails."""
    states = [State(initial=index == 0, invoke=step) for index, step in enumerate(steps)]
    end = State(final=True)
    for state, following, step in zip(states, [*states[1:], end], steps, strict=True):
        markers = step if isinstance(step, list) else [step]
        endings = {event for marker in markers for event in ENDINGS[marker.step.kind]} - {"failed"}
        state.to(following, event=" ".join(sorted(endings)))
    named = {f"s{number}": state for number, state in enumerate(states, 1)}
    return StateMachineMetaclass(name, (StateChart,), named | {"end": end})


def chart_file(folder, text, name="flow.yaml"):
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)


def edit(home, folder, text, name="next.yaml"):
    home.do("reconfigure", config={"routines": {"job": {"workflow": chart_file(folder, text, name)}}})
    home.advance("1m")


def instance_states(home):
    return [
        run.get("chart_state", run["state"]) for run in home.status()["runs"] if run["kind"] == "workflow"
    ]


def endings(home):
    """How each instance ended."""
    return [
        record.get("cause", record["outcome"])
        for record in home.records("run_ended", routine="job")
        if "step" not in record
    ]


def told(home, kind="notify"):
    return [record["text"] for record in home.records("delivery", kind=kind)]


def resolve(home, decision, text="", ref=None):
    home.command(Resolve(ref or home.status()["approvals"][0]["ref"], decision, text))
    home.advance("1m")
