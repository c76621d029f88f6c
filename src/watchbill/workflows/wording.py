"""An instance and its steps in plain words, from their views, for `why`, the terminal and the page."""

from collections.abc import Callable, Iterator

from watchbill.values import Json

Time = Callable[[str], str]

_WORK = {"prompt": "the model", "command": "its command", "call": "its function", "workflow": "its child"}


def outcome_of(run: Json) -> str:
    """To the engine, a step or an instance that sent no message is quiet. To a reader it is done."""
    if "outcome" not in run:
        return str(run.get("chart_state") or run["state"])
    in_workflow = run.get("step") or run.get("kind") == "workflow"
    return "done" if in_workflow and run["outcome"] == "quiet" else str(run["outcome"])


def instance_status(instance: Json, time: Time) -> str:
    """A sentence on where a live instance is, and what it waits for."""
    name = f"Instance {instance.get('key') or instance['run']}"
    if instance["state"] == "stranded":
        return (
            f"{name} is stranded in {place(instance['stranded_in'])}. "
            f"Put that back in its workflow, or end it with `watchbill stop {instance['run']}`."
        )
    waits = ", or ".join(_waits(instance, time))
    return f"{name} is in {place(instance['chart_state'])}" + (f", and waits {waits}." if waits else ".")


def place(state: str) -> str:
    return state.replace("+", " and ")


def _waits(instance: Json, time: Time) -> Iterator[str]:
    steps = instance["steps"]
    expiries = {step["until"] for step in steps if step["ref"]}
    for step in steps:
        if step["ref"]:
            yield f"for you at {step['ref']} until {time(step['until'])}"
        elif step["run"] and not step["until"]:
            yield f"for {_WORK[step['kind']]} ({step['run']})"
        elif step["kind"] == "wait":
            yield f"until {time(step['until'])}"
    for step in steps:
        if step["kind"] == "timeout" and step["until"] not in expiries:
            yield f"until its timeout at {time(step['until'])}"
    if instance["events"]:
        yield f"for the event {' or '.join(instance['events'])}"
