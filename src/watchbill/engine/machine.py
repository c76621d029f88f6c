"""Joins a chart to the functions that it names.

Besides guards and actions, a concern may define:

- `tags(view, document)`: whom its records are about;
- `NAME_at(view, document)`: when the timer NAME is due, and `NAME_event`, if that event has a payload;
- `receive(view, document, result)`: the events that its effect's result stands for;
- `create(view, event)`: the document for an id that is new;
- `to_review(view)`: the documents that get `review`;
- each function of `(view, event)` by which the wiring says who hears an event.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from watchbill.charts import BuiltInChart
from watchbill.charts.base import Action
from watchbill.charts.stepping import stepper_for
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

    def react(self, view: View, document: Any, name: str, event: Event) -> Outputs:
        """Its transitions until it rests, each followed by the outputs of its actions."""
        raise NotImplementedError

    def timers(self, state: str) -> Iterable[str]:
        raise NotImplementedError

    def is_final(self, state: str) -> bool:
        return False

    def moments(self, view: View, document: Document) -> list[tuple[str, datetime]]:
        """Its running timers, in their declared order."""
        functions, timers = self.functions, self.timers(document.state)
        return [(name, moment) for name in timers if (moment := functions[f"{name}_at"](view, document))]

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


class BuiltIn(Machine):
    def __init__(self, chart: type[BuiltInChart], kind: type[Document], *namespaces: Namespace) -> None:
        super().__init__(chart.title, kind, *namespaces)
        self.chart, self.stepper = chart, stepper_for(chart)
        self.guards = {name: self.functions[name] for name in self.stepper.guards}
        self.actions = {name: self.functions[name] for name in self.stepper.actions}
        self._timers, self._keeping = cache(self._timers_in), cache(self._keeping_of)

    def react(self, view: View, document: Any, name: str, event: Event) -> Outputs:
        stepper, guards = self.stepper, self.guards

        def ask(guard: str) -> Any:
            return guards[guard](view, document, event)

        for _ in range(MAX_STEPS):
            if not (step := stepper.step(document.state or stepper.initial, name or None, ask)):
                return
            yield Taken(
                step.state,
                *self._keeping(step.actions, step.moves),
                self.title,
                name,
                step.moves,
                step.guards,
            )
            for action in step.actions:
                for output in self.actions[action](view, document, event) or ():
                    if isinstance(output, Event):
                        self._check(self.chart.actions[action], action, output)
                    yield output
            if step.state in stepper.resting:
                return
            if stepper.is_final(step.state):
                yield Order.CANCEL if step.state in self.chart.kept_states else Order.FORGET
                return
            name = ""
        raise Miswired(f"The chart {self.title} does not come to rest, around {document.state}.")

    def receive(self, view: View, document: Document, result: Result) -> list[Event]:
        events: list[Event] = list(self.functions["receive"](view, document, result))
        for event in events:
            self._check(self.chart.on_result, "A result", event)
        return events

    def timers(self, state: str) -> Iterable[str]:
        return self._timers(state)

    def is_final(self, state: str) -> bool:
        return self.stepper.is_final(state)

    def _timers_in(self, state: str) -> list[str]:
        return [name for name in self.chart.timers if self.stepper.takes(state or self.stepper.initial, name)]

    def _keeping_of(self, actions: tuple[str, ...], moves: tuple[tuple[str, str], ...]) -> tuple[bool, bool]:
        """Whether such a step is saved, and whether it is journaled. A saved change of state always is."""
        declared = [self.chart.actions[action] for action in actions]
        saved = not declared or any(action.saved for action in declared)
        notable = not declared or any(action.journaled for action in declared)
        return saved, saved and (notable or any(source != target for source, target in moves))

    def _check(self, declared: Action | None, action: str, event: Event) -> None:
        if declared is None or event.name not in declared.raises:
            raise Miswired(f"{action} raised {event.name}, which the chart {self.title} does not declare.")
