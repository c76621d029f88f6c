"""Joins a chart to the functions that it names.

Besides guards and actions, a concern may define:

- `tags(view, document)`: whom its records are about;
- `NAME_at(view, document)`: when the timer NAME is due, and `NAME_event`, if that event has a payload;
- `receive(view, document, result)`: the events that its effect's result stands for;
- `create(view, event)`: the document for an id that is new;
- `to_review(view)`: the documents that get `review`;
- each function of `(view, event)` by which the wiring says who hears an event.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any

from watchbill.charts import BuiltInChart
from watchbill.charts.stepping import Step, stepper_for
from watchbill.engine import common
from watchbill.engine.events import Event, Timer
from watchbill.engine.inputs import Result
from watchbill.engine.outputs import Order, Outputs, Taken
from watchbill.engine.state import Document
from watchbill.engine.view import View
from watchbill.errors import WatchbillError

MAX_STEPS = 1_000
"""Of one document, for one event."""

Address = Callable[[View, Any], Iterable[Any]]
Namespace = Mapping[str, Any]


class Miswired(WatchbillError):
    """The engine did what its charts do not declare."""


class Machine:
    """The documents of one table, and how each reacts to an event."""

    def __init__(self, title: str, kind: type[Document], *namespaces: Namespace) -> None:
        self.title, self.table = title, kind.table
        self.functions: dict[str, Any] = dict(vars(common))
        for namespace in namespaces:
            self.functions |= namespace
        self.tags = self.functions["tags"]
        self._timers = cache(lambda state: [(name, f"{name}_at") for name in self.timers_in(state)])

    def react(self, view: View, document: Any, name: str, event: Event) -> Outputs:
        """Its transitions until it rests, each followed by the outputs of its actions."""
        raise NotImplementedError

    def timers_in(self, state: str) -> Iterable[str]:
        raise NotImplementedError

    def is_final(self, state: str) -> bool:
        return False

    def next_moment(self, view: View, document: Document, after: datetime | None = None) -> datetime | None:
        first = None
        for _, function in self._timers(document.state):
            moment = self.functions[function](view, document)
            if moment and (first is None or moment < first) and (after is None or moment > after):
                first = moment
        return first

    def due_timers(self, view: View, document: Document) -> Iterator[str]:
        """In their declared order."""
        for name, function in self._timers(document.state):
            if (moment := self.functions[function](view, document)) and moment <= view.now:
                yield name

    def timer_event(self, view: View, document: Document, name: str) -> Event:
        make: Callable[[View, Document], Event] | None = self.functions.get(f"{name}_event")
        return make(view, document) if make else Timer()

    def address(self, name: str) -> Address:
        address: Address = getattr(self, f"_{name}", None) or self.functions[name]
        return address

    def _every(self, view: View, _: Event) -> Iterable[Document]:
        return list(view.tables.by_name[self.table].values())

    def _named(self, view: View, event: Any) -> Iterable[Document]:
        return common.found(view.tables.by_name[self.table], event.to)

    def _named_or_new(self, view: View, event: Any) -> Iterable[Document]:
        return self._named(view, event) or [self.functions["create"](view, event)]

    def _carried(self, _: View, event: Any) -> Iterable[Document]:
        return [event.document]

    def _namesake(self, view: View, event: Any) -> Iterable[Document]:
        theirs = event.document
        if theirs.table != self.table:
            return []
        return common.found(view.tables.by_name[self.table], theirs.id) or [replace(theirs, state="")]


@dataclass(frozen=True, slots=True)
class _Plan:
    """What carrying out one step takes. It is worked out once."""

    taken: Taken
    actions: list[tuple[str, Callable[..., Outputs | None], tuple[str, ...]]]
    """Each one's name, its function, and the events that it may raise."""
    rests: bool
    ending: Order | None


class BuiltIn(Machine):
    def __init__(self, chart: type[BuiltInChart], kind: type[Document], *namespaces: Namespace) -> None:
        super().__init__(chart.title, kind, *namespaces)
        self.chart, self.stepper = chart, stepper_for(chart)
        self.guards = {name: self.functions[name] for name in self.stepper.guards}
        self.actions = {name: self.functions[name] for name in self.stepper.actions}
        self._plans: dict[Step, _Plan] = {}

    def react(self, view: View, document: Any, name: str, event: Event) -> Outputs:
        stepper, guards, steps = self.stepper, self.guards, 0
        while step := stepper.step(
            document.state or stepper.initial,
            name or None,
            lambda guard: guards[guard](view, document, event),
        ):
            plan = self._plans.get(step) or self._plans.setdefault(step, self._plan(step, name))
            yield plan.taken
            for action, function, raises in plan.actions:
                for output in function(view, document, event) or ():
                    if isinstance(output, Event) and output.name not in raises:
                        raise self._undeclared(action, output)
                    yield output
            if plan.ending:
                yield plan.ending
            if plan.rests:
                return
            name, steps = "", steps + 1
            if steps > MAX_STEPS:
                raise Miswired(f"The chart {self.title} does not come to rest, around {document.state}.")

    def receive(self, view: View, document: Document, result: Result) -> list[Event]:
        events: list[Event] = [*self.functions["receive"](view, document, result)]
        for event in events:
            if not self.chart.on_result or event.name not in self.chart.on_result.raises:
                raise self._undeclared("A result", event)
        return events

    def timers_in(self, state: str) -> Iterable[str]:
        return [name for name in self.chart.timers if self.stepper.takes(state or self.stepper.initial, name)]

    def is_final(self, state: str) -> bool:
        return self.stepper.is_final(state)

    def _plan(self, step: Step, event: str) -> _Plan:
        declared = [self.chart.actions[action] for action in step.actions]
        saved = not declared or any(action.saved for action in declared)
        notable = not declared or any(action.journaled for action in declared)
        moved = any(source != target for source, target in step.moves)
        journaled = saved and (notable or (moved and self.chart.journals_states))
        final, kept = self.is_final(step.state), step.state in self.chart.kept_states
        return _Plan(
            Taken(step.state, saved, journaled, self.title, event, step.moves, step.guards),
            [(name, self.actions[name], self.chart.actions[name].raises) for name in step.actions],
            final or step.state in self.stepper.resting,
            (Order.CANCEL if kept else Order.FORGET) if final else None,
        )

    def _undeclared(self, action: str, event: Event) -> Miswired:
        return Miswired(f"{action} raised {event.name}, which the chart {self.title} does not declare.")
