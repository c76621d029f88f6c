"""One step of a chart, decided by python-statemachine and remembered.

Guards are pure and actions are only names, so a step depends on nothing but the state, the event and
the values of the guards and history states that get asked. The library decides each such case once, against
stand-ins that note what it asks and does. The cases of one state and event form a decision tree, and later
steps walk it.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

from statemachine import State
from statemachine.transition import Transition

from watchbill.charts.base import Chart, guards_of, label, named, transitions
from watchbill.charts.microstep import Microstep, Microstepper, in_order

REGIONS = "+"
"""Joins the innermost states of parallel regions into one stored string, in the order they are declared."""
HISTORY = "<history> "
"""With a history state's name, it is asked like a guard. The answer is a tuple of the states stored."""

Ask = Callable[[str], Any]


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    state: str
    moves: tuple[tuple[str, str], ...]
    """From and to, for each region that took a transition."""
    guards: dict[str, bool]
    actions: tuple[str, ...]
    taken: tuple[Transition, ...]
    raised: dict[str, str]
    """The library's own events, such as `done.state.x`, each with the final state that caused it."""
    history: dict[str, list[str]]
    """What to store for the history states of the states that it left."""


@dataclass(slots=True)
class _Fork:
    guard: str
    branches: "dict[object, _Fork | Step | None]" = field(default_factory=dict)


_NEW = object()
"""A case that the library has not decided yet."""


class Stepper:
    def __init__(self, chart: type[Chart], start: Sequence[State] = ()) -> None:
        """`start` takes the place of the chart's initial state."""
        self.chart = chart
        self._states = {label(state): state for state in chart.states_map.values()}
        self._declared = declared = list(transitions(chart))
        self.guards = {name for transition in declared for name, _ in guards_of(transition)}
        self.actions: set[str] = set()
        for state in in_order(chart.states):
            self.actions.update(
                named(state.enter), named(state.exit), *(named(each.on) for each in state.transitions)
            )
        self._histories = {each.id: each for state in self._states.values() for each in state.history}
        self._trees: dict[tuple[str, str | None], _Fork | Step | None] = {}
        self.resting: set[str] = set()
        """States reached so far that are not final and have no eventless transition."""
        self._lock = threading.RLock()
        self._start_in = start

    @cached_property
    def _library(self) -> Microstepper:
        """Made on first use, since a home leaves many charts alone."""
        return Microstepper(self.chart, self.guards, self.actions, self._start_in)

    @cached_property
    def start(self) -> Step:
        with self._lock:
            return self._step_of(self._library.start(), [], {})

    @cached_property
    def initial(self) -> str:
        return self.start.state

    def step(self, state: str, event: str | None, ask: Ask) -> Step | None:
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

    def entry_into(self, state: str) -> Step:
        """The start that the chart would have if that were its initial state."""
        with self._lock:
            return Stepper(self.chart, [self._states[name] for name in state.split(REGIONS)]).start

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

    def _learn(self, state: str, event: str | None, ask: Ask) -> Step | None:
        answers: dict[str, Any] = {}

        def ask_once(guard: str) -> Any:
            if guard not in answers:
                answers[guard] = ask(guard) if guard.startswith(HISTORY) else bool(ask(guard))
            return answers[guard]

        step = self._decide(state, event, ask_once, answers)
        branches: dict[Any, Any] = self._trees
        key: object = (state, event)
        for guard, value in answers.items():
            branches, key = branches.setdefault(key, _Fork(guard)).branches, value
        branches[key] = step
        return step

    def _decide(self, state: str, event: str | None, ask: Ask, answers: dict[str, Any]) -> Step | None:
        before = self._innermost(self._states[name] for name in state.split(REGIONS))
        # `send` would mistake an unknown event such as "title" for the machine's attribute of that name.
        if event is not None and not any(each.match(event) for each in self._declared):
            return None

        def recall(id: str) -> list[State]:
            return [self._states[name] for name in ask(HISTORY + label(self._histories[id]))]

        done = self._library.take(before, event, ask, recall)
        if not done.taken:
            return None
        step = self._step_of(done, before, answers)
        onward = (each for state in done.active for each in state.transitions if not each.initial)
        if not (self.is_final(step.state) or any(each.is_eventless for each in onward)):
            self.resting.add(step.state)
        return step

    def _step_of(self, done: Microstep, before: list[State], answers: dict[str, Any]) -> Step:
        after, history = self._innermost(done.active), {}
        for id, states in done.history.items():
            kept = self._innermost(states) if self._histories[id].type.is_deep else states
            history[label(self._histories[id])] = [label(each) for each in kept]
        return Step(
            self._stored(after),
            tuple(_move(each, before, after) for each in done.taken)
            if before
            else tuple(("", label(each)) for each in after),
            {name: value for name, value in answers.items() if not name.startswith(HISTORY)},
            tuple(done.actions),
            tuple(done.taken),
            {event: label(final) for event, final in done.raised.items()},
            history,
        )

    def _innermost(self, states: Iterable[State]) -> list[State]:
        """In the order they are declared."""
        ids = {state.id for state in states}
        return [state for state in self._states.values() if state.is_atomic and state.id in ids]

    def _stored(self, states: Iterable[State]) -> str:
        return REGIONS.join(map(label, self._innermost(states)))


def _move(transition: Transition, before: list[State], after: list[State]) -> tuple[str, str]:
    def innermost(outer: State, among: list[State]) -> str:
        inside = (s for s in among if outer.id in (s.id, *(ancestor.id for ancestor in s.ancestors())))
        return label(next(inside, outer))

    source = innermost(transition.source, before)
    target = (
        transition.target.parent if transition.target and transition.target.is_history else transition.target
    )
    return source, innermost(target, after) if target else source


@cache
def stepper_for(chart: type[Chart]) -> Stepper:
    return Stepper(chart)
