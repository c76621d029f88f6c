"""Keeps each instance of a user's chart. Its run decides what an ending, a failure or an edit means."""

from collections.abc import Iterable
from datetime import datetime

from watchbill.charts.stepping import REGIONS
from watchbill.charts.wiring import WORKFLOW
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.machine import Machine
from watchbill.engine.outputs import Order, Outputs, Taken, tags_of
from watchbill.engine.state import Finished, Instance, LiveStep
from watchbill.engine.view import View, digest
from watchbill.engine.workflows import mailbox
from watchbill.engine.workflows.reaction import FAILED, Reaction, Rested, SendDue, next_send
from watchbill.engine.workflows.starting import prepare
from watchbill.values import Failure, Json
from watchbill.workflows.steps import Step
from watchbill.workflows.tree import Node
from watchbill.workflows.workflow import Workflow


def new_or_failed(view: View, begin: events.Begin) -> list[Instance]:
    run, key = begin.run, begin.run.work.key
    about: Json = {"key": key, "data": {"key": key} if key else {}, "behind_since": run.work.after}
    new = Instance(id=run.id, routine=run.routine or "", rounds=run.work.rounds, **about)
    return found(view.tables.instances, run.id) or [new]


def of_run(view: View, ended: events.Ended) -> list[Instance]:
    return found(view.tables.instances, ended.run.id)


def meant(view: View, signal: events.Signal) -> list[Instance]:
    routine, key = signal.event.routine, signal.event.key
    return (
        view.tables.group("instance_for", f"{routine}/{key}")
        if key
        else view.tables.group("instances_of", routine)
    )


def with_renamed_states(view: View, _: Event) -> list[Instance]:
    renaming = (name for name, workflow in view.workflows.items() if workflow.renamed)
    return [instance for name in renaming for instance in view.tables.group("instances_of", name)]


def tags(view: View, instance: Instance) -> Json:
    return tags_of(instance.routine, run=instance.id, key=instance.key)


def edit_at(view: View, instance: Instance) -> datetime | None:
    """An edit of its chart has left it a step to start, an event to take, or nothing to wait for."""
    workflow = _followed(view, instance)
    if workflow is None:
        return None
    unbegun = _active_steps(workflow, instance).keys() - instance.begun
    waits = (
        view.tables.size("steps_of", instance.id) or workflow.events_in(instance.state) or next_send(instance)
    )
    return view.now if unbegun or not waits or mailbox.has_news(view, instance, workflow) else None


def send_at(view: View, instance: Instance) -> datetime | None:
    return next_send(instance) if instance.memory and _followed(view, instance) else None


def send_event(view: View, instance: Instance) -> Event:
    return SendDue()


def _followed(view: View, instance: Instance) -> Workflow | None:
    """None while it is stranded, or once its run has ended."""
    run = view.tables.runs.get(instance.id)
    return view.workflows.get(instance.routine) if run and run.state == "following" else None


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
    instance.begun = list(active)
    for node, step in (each for key, each in active.items() if key not in begun):
        start = prepare(view, instance, node, step, live)
        live.append(start.document)
        yield start
    instance.finished = None
    if not (live or workflow.events_in(instance.state) or next_send(instance)):
        raise Failure(
            "No guard held, and nothing is left to wait for.", remedy="Add a transition without one."
        )


def _react(view: View, instance: Instance, workflow: Workflow, event: Event) -> Outputs:
    reaction = Reaction(view, instance, workflow)
    match event:
        case events.Begin() if not instance.state:
            yield from reaction.begin(event.trigger)
        case events.Signal():
            yield from mailbox.take(view, instance, reaction, event.event)
        case events.StepEnded():
            yield from reaction.take_ending(event.step)
        case SendDue():
            yield from reaction.take_due_send()
        case Rested():
            # Held events go first, so that no step starts in a state that one of them leads out of.
            yield Taken(instance.state)
            if not (yield from mailbox.catch_up(view, instance, reaction)):
                yield from _start_steps(view, instance, workflow)
        case _:
            yield from reaction.go_on()


def _move(view: View, instance: Instance, state: str) -> Outputs:
    workflow = view.workflows[instance.routine]
    moves = tuple((instance.state, each) for each in state.split(REGIONS))
    instance.moved_from = instance.state
    yield Taken(state, True, True, workflow.chart.title, "moved by hand", moves, {})
    instance.begun, instance.steps_without_pause, instance.rounds, instance.finished = [], 0, {}, None
    nodes = dict.fromkeys(step.node for step in view.tables.steps_of(instance.id))
    yield from (events.Leave(instance.id, node) for node in nodes)
    yield from (events.InstanceMoved(instance.id), events.Go())


def _rename(view: View, instance: Instance) -> Outputs:
    """A result that was named after its state follows the state, unless a step still has that name."""
    workflow = view.workflows[instance.routine]
    states, names = workflow.renamed, {step.name for step in workflow.steps}
    as_data = ((old.replace("-", "_"), new.replace("-", "_")) for old, new in states.items())
    results = {
        old: new for old, new in as_data if old not in names and new in names and new not in instance.data
    }
    active, begun = instance.state.split(REGIONS), [name.split() for name in instance.begun]
    if states.keys() & {*active, *(node for node, _ in begun)} or results.keys() & instance.data.keys():
        order = list(workflow.nodes)
        now = sorted(
            (states.get(each, each) for each in active), key=lambda each: each in order and order.index(each)
        )
        moves = tuple((each, states[each]) for each in active if each in states)
        yield Taken(REGIONS.join(now), True, True, workflow.chart.title, "renamed", moves, {})
        instance.begun = [f"{states.get(node, node)} {kind}" for node, kind in begun]
        instance.data = {results.get(name, name): value for name, value in instance.data.items()}
        instance.finished = instance.finished and {
            states.get(node, node): each for node, each in instance.finished.items()
        }
        yield events.Renamed(instance.id, states, results)


def _keep_results(instance: Instance, step: LiveStep) -> None:
    instance.finished = (instance.finished or {}) | {step.node: Finished(digest(step.items), step.results)}


def _ended_in_vain(instance: Instance, step: LiveStep) -> bool:
    """It has results, and the instance has failed before leaving its state."""
    return bool(step.results) and f"{step.node} {step.kind}" in instance.begun


class Instances(Machine):
    def react(self, view: View, instance: Instance, name: str, event: Event) -> Outputs:
        for output in self._react(view, instance, event):
            yield output
            if output is Order.FORGET:
                yield events.InstanceGone(instance.routine, instance.key)

    def _react(self, view: View, instance: Instance, event: Event) -> Outputs:
        if isinstance(event, events.Ended) and event.run.state == "failed":
            yield Taken(instance.state)
            instance.begun, instance.steps_without_pause, instance.rounds = [], 0, {}
        elif isinstance(event, (events.Ended, events.DiscardInstance)):
            yield from (Taken(instance.state), Order.FORGET)
        elif isinstance(event, events.MoveInstance):
            yield from _move(view, instance, event.state)
        elif isinstance(event, events.ResultsLeft):
            yield Taken(instance.state)
            _keep_results(instance, event.step)
        elif isinstance(event, events.ChartsRead):
            yield from _rename(view, instance)
        elif workflow := _followed(view, instance):
            try:
                yield from _react(view, instance, workflow, event)
            except Failure as failure:  # Whatever goes wrong in a user's chart fails that instance alone.
                cause = failure.cause if instance.state == FAILED else f"In {instance.state}: {failure.cause}"
                yield Taken(instance.state)
                if isinstance(event, events.StepEnded) and _ended_in_vain(instance, event.step):
                    _keep_results(instance, event.step)
                yield events.InstanceFailed(Failure(cause, remedy=failure.remedy), to=instance.id)
        elif isinstance(event, events.Signal):
            yield from mailbox.fall_behind(instance, event.event)

    def timers_in(self, state: str) -> Iterable[str]:
        return ("edit", "send")


machine = Instances(WORKFLOW, Instance, globals())
