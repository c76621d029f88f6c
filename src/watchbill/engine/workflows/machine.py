"""Steps one instance of a user's chart. Its run decides what an ending, a failure or an edit means."""

from collections.abc import Iterable
from datetime import datetime

from watchbill.charts.wiring import WORKFLOW
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.machine import Machine
from watchbill.engine.outputs import Order, Outputs, Taken, tags_of
from watchbill.engine.state import Instance
from watchbill.engine.view import View
from watchbill.engine.workflows.reaction import FAILED, Reaction, Rested
from watchbill.engine.workflows.starting import prepare
from watchbill.values import Failure, Json
from watchbill.workflows.steps import Step
from watchbill.workflows.tree import Node
from watchbill.workflows.workflow import Workflow


def new(view: View, begin: events.Begin) -> list[Instance]:
    return [Instance(id=begin.run.id)] if begin.run.state == "following" else []


def of_run(view: View, ended: events.Ended) -> list[Instance]:
    return found(view.tables.instances, ended.run.id)


def listening(view: View, triggered: events.Triggered) -> list[Instance]:
    runs = (run.id for name in view.followers_of(triggered.event) for run in view.tables.runs_of(name))
    return found(view.tables.instances, *sorted(runs, key=lambda id: (len(id), id)))


def tags(view: View, instance: Instance) -> Json:
    return tags_of(view.tables.runs[instance.id].routine, run=instance.id)


def edit_at(view: View, instance: Instance) -> datetime | None:
    """An edit of its chart has left it a step to start, or nothing to wait for."""
    workflow = _followed(view, instance)
    if workflow is None:
        return None
    unbegun = _active_steps(workflow, instance).keys() - instance.begun
    return (
        view.now
        if unbegun or not (view.tables.steps_of(instance.id) or workflow.events_in(instance.state))
        else None
    )


def _followed(view: View, instance: Instance) -> Workflow | None:
    """None while it is stranded, or once its run has ended."""
    run = view.tables.runs.get(instance.id)
    return view.specs[run.routine or ""].workflow if run and run.state == "following" else None


def _active_steps(workflow: Workflow, instance: Instance) -> dict[str, tuple[Node, Step]]:
    # A timeout goes first, since a question beside it stays open for as long.
    return {
        f"{node.name} {step.kind}": (node, step)
        for node in workflow.active(instance.state)
        for step in sorted(node.steps, key=lambda step: step.kind != "timeout")
    }


def _start_steps(view: View, instance: Instance, workflow: Workflow) -> Outputs:
    """Only once the chart rests, so a state that is passed through starts nothing."""
    active = _active_steps(workflow, instance)
    begun, live = instance.begun, view.tables.steps_of(instance.id)
    yield Taken(instance.state)
    instance.begun = list(active)
    for node, step in (each for key, each in active.items() if key not in begun):
        start = prepare(view, instance, node, step, live)
        live.append(start.document)
        yield start
    if not (live or workflow.events_in(instance.state)):
        raise Failure(
            "No guard held, and nothing is left to wait for.", remedy="Add a transition without one."
        )


def _react(view: View, instance: Instance, workflow: Workflow, event: Event) -> Outputs:
    reaction = Reaction(view, instance, workflow)
    match event:
        case events.Begin():
            yield from reaction.begin(event.trigger)
        case events.Triggered():
            if event.confined and workflow.listens_in(instance.state, event.event):
                yield events.HeardOutsider(instance.id)
            yield from reaction.hear(event.event, event.data)
        case events.StepEnded():
            yield from reaction.take_ending(event.step)
        case Rested():
            yield from _start_steps(view, instance, workflow)
        case _:
            yield from reaction.go_on()


class Instances(Machine):
    def react(self, view: View, instance: Instance, name: str, event: Event) -> Outputs:
        """Whatever goes wrong in a user's chart fails that instance alone."""
        if isinstance(event, events.Ended):
            yield from (Taken(instance.state), Order.FORGET)
        elif workflow := _followed(view, instance):
            try:
                yield from _react(view, instance, workflow, event)
            except Failure as failure:
                cause = failure.cause if instance.state == FAILED else f"In {instance.state}: {failure.cause}"
                yield from (Taken(instance.state), Order.FORGET)
                yield events.InstanceFailed(Failure(cause, remedy=failure.remedy), to=instance.id)

    def timers_in(self, state: str) -> Iterable[str]:
        return ("edit",)


machine = Instances(WORKFLOW, Instance, globals())
