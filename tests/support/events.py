"""Sending events, and seeing what is stored of them and of instances."""

from watchbill.engine import reports
from watchbill.engine.inputs import Emit, Repair


def emit(home, event, data=None, then="1s", **more):
    answer = home.command(Emit(event, data, **more))
    home.advance(then)
    return answer


def stored_events(home):
    view = home.simulator.engine.view
    return [reports.named_event(view, each) for each in view.tables.named_events.values()]


def event_states(home):
    return [each["state"] for each in stored_events(home)]


def instances(home):
    """Key or id → what is shown of it."""
    view = home.simulator.engine.view
    return {each.key or each.id: reports.instance(view, each) for each in view.tables.instances.values()}


def states(home):
    return {name: each["state"] for name, each in instances(home).items()}


def repair(home, instance, action, state="", routine="job"):
    answer = home.command(Repair(routine, instance, action, state))
    home.advance("1m")
    return answer


def problem_ids(home):
    return [problem["id"] for problem in home.status()["problems"]]
