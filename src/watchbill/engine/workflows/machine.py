"""Steps one instance of a user's chart. Its run decides what an ending, a failure or an edit means."""

from collections.abc import Generator, Iterable
from copy import deepcopy
from datetime import datetime
from typing import Any

from watchbill.charts import stepping
from watchbill.charts.wiring import WORKFLOW
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.machine import Machine
from watchbill.engine.outputs import Order, Output, Outputs, Record, Taken, tags_of
from watchbill.engine.state import Instance
from watchbill.engine.view import View
from watchbill.engine.workflows.starting import prepare
from watchbill.values import Failure, Json
from watchbill.workflows.data import storable
from watchbill.workflows.expressions import Evaluate, Scope
from watchbill.workflows.steps import QUESTIONS, TIMERS, Step
from watchbill.workflows.tree import Node
from watchbill.workflows.workflow import LEAVE, Workflow

FAILED = "failed"
"""A final state of this name ends the run as failed."""
MAX_STEPS = 200
"""For one event, with all that it raises."""


class Rested(Event): ...


class _Data(dict[str, Any]):
    """Notes whether a guard looks at the event."""

    event_read = False

    def __getitem__(self, name: str) -> Any:
        self.event_read |= name == "event"
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        self.event_read |= name == "event"
        return super().get(name, default)


class _Unreadable(Failure):
    """A guard failed on an event's data."""


def new(view: View, begin: events.Begin) -> list[Instance]:
    return [Instance(id=begin.run.id)] if begin.run.state == "following" else []


def of_run(view: View, ended: events.Ended) -> list[Instance]:
    return found(view.tables.instances, ended.run.id)


def listening(view: View, triggered: events.Triggered) -> list[Instance]:
    runs = (run.id for name in view.followers.get(triggered.event, ()) for run in view.tables.runs_of(name))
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


class _Reaction:
    """What one instance does about one event. Its methods raise Failure."""

    def __init__(self, view: View, instance: Instance, workflow: Workflow) -> None:
        self.view, self.instance, self.workflow, self.stepper = view, instance, workflow, workflow.stepper

    def to(self, event: Event) -> Outputs:
        match event:
            case events.Begin():
                yield from self._begin(event.trigger)
            case events.Triggered():
                yield from self._hear(event)
            case events.StepEnded():
                yield from self._take_ending(event)
            case Rested():
                yield from self._start_steps()
            case _:
                yield from self._take_data({})
                yield from self._run(None)

    def _begin(self, trigger: Any) -> Outputs:
        initial = self.stepper.initial
        moves = tuple(("", state) for state in initial.split(stepping.REGIONS))
        yield Taken(initial, True, True, self.workflow.chart.title, "start", moves, {})
        yield from self._take_data({"trigger": trigger})
        yield from self._act(self.stepper.initial_actions)
        yield from self._run(None)

    def _hear(self, triggered: events.Triggered) -> Outputs:
        """If no transition takes it, it leaves no trace."""
        name, data = triggered.event, {"event": triggered.data}
        try:
            if name not in self.workflow.events_in(self.instance.state) or not self._decide(name, data):
                return
        except _Unreadable as failure:  # Then it is not meant for this instance.
            yield Record("event_unread", {"event": name, "cause": failure.cause})
            return
        yield from self._take_data(data)
        self.instance.steps_without_pause = 0
        if triggered.confined:
            yield events.HeardOutsider(self.instance.id)
        yield from self._run(name)

    def _take_ending(self, ended: events.StepEnded) -> Outputs:
        instance, step = self.instance, ended.step
        yield from self._take_data(step.data)
        instance.data = self._storable(step.name, instance.data)
        if step.kind in TIMERS + QUESTIONS and (step.data or self.view.now > step.began):
            instance.steps_without_pause = 0
        if not (yield from self._run(f"{step.ending}.{step.node}")):
            if step.ending == "failed":
                raise Failure(str(instance.data.get("error")))
            raise Failure(f"No transition took {step.ending}.", remedy="Add one without a guard.")

    def _start_steps(self) -> Outputs:
        """Only once the chart rests, so a state that is passed through starts nothing."""
        instance, active = self.instance, _active_steps(self.workflow, self.instance)
        begun, live = instance.begun, self.view.tables.steps_of(instance.id)
        yield Taken(instance.state)
        instance.begun = list(active)
        for node, step in (each for key, each in active.items() if key not in begun):
            start = prepare(self.view, instance, node, step, live)
            live.append(start.document)
            yield start
        if not (live or self.workflow.events_in(instance.state)):
            raise Failure(
                "No guard held, and nothing is left to wait for.", remedy="Add a transition without one."
            )

    def _take_data(self, more: Json) -> Outputs:
        yield Taken(self.instance.state)
        self.instance.data = self._data_with(more)

    def _data_with(self, more: Json) -> Json:
        """An edit can declare new data."""
        data = self.instance.data | more
        return data | deepcopy({name: each for name, each in self.workflow.data.items() if name not in data})

    def _run(self, event: str | None) -> Generator[Output, None, bool]:
        """Until the chart rests. Says whether it took the event."""
        instance, stepper, raised = self.instance, self.stepper, list[str]()
        first = event is not None
        for _ in range(MAX_STEPS):
            if stepper.is_final(instance.state):
                if instance.state == FAILED:
                    raise Failure(str(instance.data.get("error") or "The chart led here."))
                yield from (Order.FORGET, events.Completed(instance.id))
                return True
            if step := self._decide(event, {}):
                yield Taken(step.state, True, True, stepper.chart.title, event or "", step.moves, step.guards)
                yield from self._act(step.actions)
                event, raised = None, [*raised, *step.raised]
            elif first:
                return False
            elif raised:
                event = raised.pop(0)
            else:
                yield Rested()
                return True
            first = False
        raise Failure(f"It took {MAX_STEPS} transitions without resting.", remedy="End the loop.")

    def _decide(self, event: str | None, more: Json) -> stepping.Step | None:
        def ask(guard: str) -> bool:
            data = _Data(deepcopy(self._data_with(more)))  # A guard only reads.
            try:
                return bool(
                    self._evaluate(guard, lambda scope: bool(self.workflow.guards[guard](scope)), data)
                )
            except Failure as failure:
                raise (_Unreadable(failure.cause) if more and data.event_read else failure) from None

        return self.stepper.step(self.instance.state, event, ask)

    def _act(self, actions: Iterable[str]) -> Outputs:
        instance = self.instance
        for action in actions:
            if action.startswith(LEAVE):
                node = action.removeprefix(LEAVE)
                instance.begun = [name for name in instance.begun if name.split()[0] != node]
                yield events.Leave(instance.id, node)
            elif function := self.workflow.actions.get(action):
                data = deepcopy(instance.data)
                self._evaluate(action, function, data)
                instance.data = self._storable(action, data)

    def _evaluate(self, name: str, function: Evaluate, data: Json) -> Any:
        try:
            return function(Scope(data, self.view.now))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            name = self.workflow.as_written(name)
            raise Failure(f"{name} raised {type(error).__name__}.", remedy="Correct the chart.") from None

    def _storable(self, action: str, data: Json) -> Json:
        try:
            return storable(data)
        except ValueError as error:
            raise Failure(f"{action} set data that {error}") from None


class Instances(Machine):
    def react(self, view: View, instance: Instance, name: str, event: Event) -> Outputs:
        """Whatever goes wrong in a user's chart fails that instance alone."""
        if isinstance(event, events.Ended):
            yield from (Taken(instance.state), Order.FORGET)
        elif workflow := _followed(view, instance):
            try:
                yield from _Reaction(view, instance, workflow).to(event)
            except Failure as failure:
                cause = failure.cause if instance.state == FAILED else f"In {instance.state}: {failure.cause}"
                yield from (Taken(instance.state), Order.FORGET)
                yield events.InstanceFailed(Failure(cause, remedy=failure.remedy), to=instance.id)

    def timers_in(self, state: str) -> Iterable[str]:
        return ("edit",)


machine = Instances(WORKFLOW, Instance, globals())
