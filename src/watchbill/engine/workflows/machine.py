"""Steps one instance of a user's chart. Its run decides what an ending, a failure or an edit means."""

from collections.abc import Callable
from copy import deepcopy
from datetime import datetime
from typing import Any

from watchbill.engine.context import Context, tags_of
from watchbill.engine.machine import EndlessLoop, Machine
from watchbill.engine.runs.actions import RunMachine
from watchbill.engine.state import Instance, LiveStep
from watchbill.engine.workflows import steps
from watchbill.values import Failure, Json
from watchbill.workflows.data import storable
from watchbill.workflows.expressions import Evaluate, Scope
from watchbill.workflows.steps import Step
from watchbill.workflows.tree import Node
from watchbill.workflows.workflow import LEAVE, Workflow

FAILED = "failed"
"""A final state of this name ends the run as failed."""


class _Data(dict[str, Any]):
    """Notes whether a guard looks at the event."""

    event_read = False

    def __getitem__(self, name: str) -> Any:
        self.event_read |= name == "event"
        return super().__getitem__(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        self.event_read |= name == "event"
        return super().get(name, default)


class _Guards:
    """The user's guards, as the methods that a stepper asks."""

    def __init__(self, machine: "InstanceMachine") -> None:
        self._machine = machine
        self.data = _Data()

    def __getattr__(self, name: str) -> Callable[[], bool]:
        machine = self._machine
        data = self.data = _Data(deepcopy(machine.document.data))  # A guard only reads.
        return lambda: machine.evaluate(name, lambda scope: bool(machine.workflow.guards[name](scope)), data)


class InstanceMachine(Machine[Instance]):
    max_steps = 200

    def __init__(self, context: Context, document: Instance) -> None:
        super().__init__(context, document)
        self.run = context.tables.runs[document.id]

    @property
    def workflow(self) -> Workflow:
        workflow = self.context.specs[self.run.routine or ""].workflow
        assert workflow
        return workflow

    def tags(self) -> Json:
        return tags_of(self.run.routine, run=self.run.id)

    def guard_keeper(self) -> object:
        return _Guards(self)

    def moment(self) -> datetime | None:
        if self.run.state != "following":
            return None
        dues = (step.due for step in self.document.steps if step.due)
        return self.now if self._behind_an_edit() else min(dues, default=None)

    def _behind_an_edit(self) -> bool:
        return bool(self._unbegun()) or self._waits_for_nothing()

    def wake(self) -> None:
        instance = self.document
        if self._behind_an_edit():
            self._guarded(lambda: self.send(None))
            return
        step = min((step for step in instance.steps if step.due), key=lambda step: step.due or self.now)
        self.context.tables.save(instance).steps.remove(step)
        steps.note_ending(self.context, self.run, instance, step)
        self._guarded(lambda: self._take_ending(step))

    def begin(self) -> None:
        def enter() -> None:
            self.document.state = self.stepper.initial
            self.context.tables.save(self.document)
            fields = {"chart": self.stepper.chart.title, "event": "start", "from": "", "guards": {}}
            for state in self.document.state.split("+"):
                self.context.record("transition", self.tags(), **fields, to=state)
            for action in self.stepper.initial_actions:
                self.act(action)
            if self.stepper.is_final(self.document.state):
                self.finish()
            else:
                self.send(None)

        self._guarded(enter)

    def offer(self, event: str, data: Any, confined: bool) -> bool:
        """An outside event. If no transition takes it, it leaves no trace."""
        instance, run = self.document, self.run
        taken = True

        def take() -> None:
            nonlocal taken
            before = instance.data, run.confined
            # The event may end the run, and what follows that end is confined too.
            instance.data, run.confined = instance.data | {"event": data}, run.confined or confined
            if not (taken := self._can_read(event) and self.send(event)):
                instance.data, run.confined = before
            elif run.state == "following":
                instance.steps_without_pause = 0
                self.context.tables.save(run)

        self._guarded(take)
        return taken

    def _can_read(self, event: str) -> bool:
        """Data that a guard cannot read is not meant for this instance."""
        guards = _Guards(self)
        try:
            self.stepper.step(self.document.state, event, lambda name: getattr(guards, name)())
        except Failure as failure:
            if not guards.data.event_read:
                raise
            self.context.record("event_unread", self.tags(), event=event, cause=failure.cause)
            return False
        return True

    def evaluate(self, name: str, function: Evaluate, data: Json) -> Any:
        try:
            return function(Scope(data, self.now))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            name = self.workflow.as_written(name)
            raise Failure(f"{name} raised {type(error).__name__}.", remedy="Correct the chart.") from None

    def act(self, action: str) -> None:
        instance = self.document
        if action.startswith(LEAVE):
            steps.end_steps(self.context, self.run, instance, action.removeprefix(LEAVE))
        elif function := self.workflow.actions.get(action):
            data = deepcopy(instance.data)
            self.evaluate(action, function, data)
            instance.data = self._storable(action, data)

    def _storable(self, action: str, data: Json) -> Json:
        try:
            return storable(data)
        except ValueError as error:
            raise Failure(f"{action} set data that {error}") from None

    def finish(self) -> None:
        if self.document.state == FAILED:
            raise Failure(str(self.document.data.get("error") or "The chart led here."))
        self.context.tables.drop(self.document)
        RunMachine(self.context, self.run).send("completed")

    def _take_ending(self, step: LiveStep) -> None:
        self.document.data = self._storable(step.name, self.document.data)
        if self.send(f"{step.ending}.{step.state}"):
            return
        if step.ending == "failed":
            raise Failure(str(self.document.data.get("error")))
        raise Failure(f"No transition took {step.ending}.", remedy="Add one without a guard.")

    def _guarded(self, work: Callable[[], object]) -> None:
        """Whatever goes wrong in a user's chart fails that instance alone."""
        self.stepper, instance = self.workflow.stepper, self.document
        # An edit can declare new data.
        instance.data |= deepcopy({k: v for k, v in self.workflow.data.items() if k not in instance.data})
        try:
            work()
            if self.run.state == "following":
                self._start_steps()
            return
        except EndlessLoop:
            failure = Failure(
                f"It took {self.max_steps} transitions without resting.", remedy="End the loop."
            )
        except Failure as raised:
            failure = raised
        machine = RunMachine(self.context, self.run)
        where = "" if self.document.state == FAILED else f"In {self.document.state}: "
        machine.failure = Failure(where + failure.cause, remedy=failure.remedy)
        self.context.tables.drop(self.document)
        machine.send("errored")

    def _active_steps(self) -> dict[str, tuple[Node, Step]]:
        # A timeout goes first, since a question beside it stays open for as long.
        return {
            f"{node.name} {step.kind}": (node, step)
            for node in self.workflow.active(self.document.state)
            for step in sorted(node.steps, key=lambda step: step.kind != "timeout")
        }

    def _unbegun(self) -> list[tuple[Node, Step]]:
        return [each for key, each in self._active_steps().items() if key not in self.document.begun]

    def _waits_for_nothing(self) -> bool:
        return not (self.document.steps or self.workflow.events_in(self.document.state))

    def _start_steps(self) -> None:
        """Only once the chart rests, so a state that is passed through starts nothing."""
        instance, unbegun, begun = self.document, self._unbegun(), list(self._active_steps())
        if begun != instance.begun:
            self.context.tables.save(instance).begun = begun
        for node, step in unbegun:
            steps.start(self.context, self.run, instance, node, step)
        if self._waits_for_nothing():
            raise Failure(
                "No guard held, and nothing is left to wait for.", remedy="Add a transition without one."
            )
