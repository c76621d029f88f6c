"""One step of a chart, decided by python-statemachine and remembered.

Guards are pure and actions are only names, so a step depends on nothing but the state, the event and
the values of the guards that get asked. The library decides each such case once, against stand-ins that
note what it asks and does. The cases of one state and event form a decision tree, and later steps walk it.
"""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from statemachine import State
from statemachine.transition import Transition

from watchbill.charts.base import Chart, guards_of, label, named, transitions
from watchbill.charts.microstep import Microstepper

REGIONS = "+"
"""Joins the innermost states of parallel regions into one stored string, in the order they are declared."""


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    state: str
    moves: tuple[tuple[str, str], ...]
    """From and to, for each region that took a transition."""
    guards: dict[str, bool]
    actions: tuple[str, ...]
    taken: tuple[Transition, ...]
    raised: tuple[str, ...]
    """The library's own events, such as `done.state.x`."""


@dataclass(slots=True)
class _Fork:
    guard: str
    branches: "dict[bool, _Fork | Step | None]" = field(default_factory=dict)


_NEW = object()
"""A case that the library has not decided yet."""


class Stepper:
    def __init__(self, chart: type[Chart]) -> None:
        self.chart = chart
        self._states = {label(state): state for state in chart.states_map.values()}
        self._declared = declared = list(transitions(chart))
        self.guards = {name for transition in declared for name, _ in guards_of(transition)}
        self.actions = {name for transition in declared for name in named(transition.on)}
        for state in self._states.values():
            self.actions.update(named(state.enter), named(state.exit))
        self._trees: dict[tuple[str, str | None], _Fork | Step | None] = {}
        self.resting: set[str] = set()
        """States reached so far that are not final and have no eventless transition."""
        self._lock = threading.Lock()
        self._library = Microstepper(chart, self.guards, self.actions)
        start = self._library.start()
        self.initial = self._stored(start.active)
        self.initial_actions = tuple(start.actions)

    def step(self, state: str, event: str | None, ask: Callable[[str], bool]) -> Step | None:
        """The step that `event` causes, or None. `ask` gives the value of the guard with that name.

        With no event, only eventless transitions are tried. Actions are named, not run.
        """
        node = self._trees.get((state, event), _NEW)
        while type(node) is _Fork:
            node = node.branches.get(ask(node.guard), _NEW)
        if node is _NEW:
            with self._lock:
                return self._learn(state, event, ask)
        return node  # type: ignore[return-value]

    def is_final(self, state: str) -> bool:
        found = self._states.get(state)
        return bool(found and found.final and found.parent is None)

    def takes(self, state: str, event: str) -> bool:
        """Whether that state, or one around it, has a transition for the event."""
        innermost = [self._states[name] for name in state.split(REGIONS)]
        active = (each for inner in innermost for each in (inner, *inner.ancestors()))
        return any(event in transition.events for each in active for transition in each.transitions)

    def knows(self, state: str) -> bool:
        return all(name in self._states and self._states[name].is_atomic for name in state.split(REGIONS))

    def _learn(self, state: str, event: str | None, ask: Callable[[str], bool]) -> Step | None:
        answers: dict[str, bool] = {}

        def ask_once(guard: str) -> bool:
            if guard not in answers:
                answers[guard] = bool(ask(guard))
            return answers[guard]

        step = self._decide(state, event, ask_once, answers)
        branches: dict[Any, Any] = self._trees
        key: object = (state, event)
        for guard, value in answers.items():
            branches, key = branches.setdefault(key, _Fork(guard)).branches, value
        branches[key] = step
        return step

    def _decide(
        self, state: str, event: str | None, ask: Callable[[str], bool], answers: dict[str, bool]
    ) -> Step | None:
        before = self._innermost(self._states[name] for name in state.split(REGIONS))
        # `send` would mistake an unknown event such as "title" for the machine's attribute of that name.
        if event is not None and not any(each.match(event) for each in self._declared):
            return None
        done = self._library.take(before, event, ask)
        if not done.taken:
            return None
        after = [state for state in done.active if state.is_atomic]
        moves = tuple(_move(transition, before, after) for transition in done.taken)
        stored = self._stored(after)
        onward = (each for state in done.active for each in state.transitions if not each.initial)
        if not (self.is_final(stored) or any(each.is_eventless for each in onward)):
            self.resting.add(stored)
        return Step(stored, moves, answers, tuple(done.actions), tuple(done.taken), tuple(done.raised))

    def _innermost(self, states: Iterable[State]) -> list[State]:
        """In the order they are declared. The library's `document_order` ties between regions."""
        ids = {state.id for state in states}
        return [state for state in self._states.values() if state.is_atomic and state.id in ids]

    def _stored(self, states: Iterable[State]) -> str:
        return REGIONS.join(map(label, self._innermost(states)))


def _move(transition: Transition, before: list[State], after: list[State]) -> tuple[str, str]:
    def innermost(outer: State, among: list[State]) -> str:
        inside = (s for s in among if outer.id in (s.id, *(ancestor.id for ancestor in s.ancestors())))
        return label(next(inside, outer))

    source = innermost(transition.source, before)
    return source, innermost(transition.target, after) if transition.target else source


@cache
def stepper_for(chart: type[Chart]) -> Stepper:
    return Stepper(chart)
