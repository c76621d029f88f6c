"""Takes one instance through a user's chart, from one rest to the next."""

from collections.abc import Generator, Iterable
from copy import deepcopy
from typing import Any

from watchbill.charts import stepping
from watchbill.engine import events
from watchbill.engine.events import Event
from watchbill.engine.outputs import Order, Output, Outputs, Record, Taken
from watchbill.engine.state import Instance, LiveStep
from watchbill.engine.view import View
from watchbill.values import Failure, Json
from watchbill.workflows.data import storable
from watchbill.workflows.expressions import Evaluate, Scope
from watchbill.workflows.steps import QUESTIONS, TIMERS
from watchbill.workflows.supervision import Overran
from watchbill.workflows.workflow import LEAVE, Workflow

FAILED = "failed"
"""A final state of this name ends the run as failed."""
_GIVEN = ("trigger", "event", "error", "key")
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


class Reaction:
    """Each public method takes the chart to its end, or to rest and yields `Rested`. They raise Failure."""

    def __init__(self, view: View, instance: Instance, workflow: Workflow) -> None:
        self.view, self.instance, self.workflow, self.stepper = view, instance, workflow, workflow.stepper

    def begin(self, trigger: Any) -> Outputs:
        initial = self.stepper.initial
        moves = tuple(("", state) for state in initial.split(stepping.REGIONS))
        yield Taken(initial, True, True, self.workflow.chart.title, "start", moves, {})
        yield from self._take_data({"trigger": trigger})
        yield from self._act(self.stepper.initial_actions)
        yield from self._run(None)

    def go_on(self) -> Outputs:
        """After an edit or a repair: takes the eventless transitions that now hold."""
        yield from self._take_data({})
        yield from self._run(None)

    def hear(self, name: str, data: Any) -> Generator[Output, None, bool]:
        """An outside event. If no transition takes it, nothing changes, and there is no `Rested`."""
        try:
            if not (
                self.workflow.listens_in(self.instance.state, name) and self._decide(name, {"event": data})
            ):
                return False
        except _Unreadable as failure:  # Then it is not meant for this instance.
            yield Record("event_unread", {"event": name, "cause": failure.cause})
            return False
        yield from self._take_data({"event": data})
        self.instance.steps_without_pause = 0
        return (yield from self._run(name))

    def take_ending(self, step: LiveStep) -> Outputs:
        instance = self.instance
        yield from self._take_data(step.data)
        instance.data = self._storable(step.name, instance.data)
        if step.kind in TIMERS + QUESTIONS and (step.data or self.view.now > step.began):
            instance.steps_without_pause = 0
        if not (yield from self._run(f"{step.ending}.{step.node}")):
            if step.ending == "failed":
                raise Failure(str(instance.data.get("error")))
            raise Failure(f"No transition took {step.ending}.", remedy="Add one without a guard.")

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
                own_data = {name: each for name, each in instance.data.items() if name not in _GIVEN}
                yield from (Order.FORGET, events.Completed(instance.id, own_data))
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
                unread = more and data.event_read and not isinstance(failure, Overran)
                raise (_Unreadable(failure.cause) if unread else failure) from None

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
        except (KeyboardInterrupt, Overran):
            raise
        except BaseException as error:
            name = self.workflow.as_written(name)
            raise Failure(f"{name} raised {type(error).__name__}.", remedy="Correct the chart.") from None

    def _storable(self, action: str, data: Json) -> Json:
        try:
            return storable(data)
        except ValueError as error:
            raise Failure(f"{action} set data that {error}") from None
