"""Has python-statemachine take a single microstep, through its public API.

Left alone, a machine runs until it rests: eventless transitions before the event, and more of them and the
`done.state` events after it. So the chart is given one more state, where nothing happens. A machine waits
there, is put into the wanted states just in time for the step, and is put back by a listener right after it.
The `done.state` events then arrive there, and are only noted.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from types import SimpleNamespace, new_class
from typing import Any

from statemachine import State
from statemachine.exceptions import TransitionNotAllowed
from statemachine.orderedset import OrderedSet
from statemachine.transition import Transition

from watchbill.charts.base import Chart

# No chart can have a state or an event with these names.
_PARKED, _START, _RESUME = "<parked>", "<start>", "<resume>"
_CHARTS_WITH_A_MACHINE = 4
"""Those that took a new step last. Users may declare thousands."""


@dataclass
class Microstep:
    """What the library did."""

    taken: list[Transition] = field(default_factory=list)
    active: list[State] = field(default_factory=list)
    """The states after the step, outer ones included."""
    actions: list[str] = field(default_factory=list)
    raised: dict[str, State] = field(default_factory=dict)
    """Each `done.state` event, with the final state that caused it."""
    history: dict[str, list[State]] = field(default_factory=dict)
    """What it stored for history states, by their ids."""


Recall = Callable[[str], list[State]]
"""From a history state's id to what is stored for it."""


class _History(dict[str, list[State]]):
    """Holds what a step stores. What was stored before is asked for only if the library looks."""

    def __init__(self, recall: Recall) -> None:
        self._recall = recall

    def __missing__(self, id: str) -> list[State]:
        return self._recall(id)

    def __contains__(self, id: object) -> bool:
        return bool(self[str(id)])


class Microstepper:
    def __init__(
        self, chart: type[Chart], guards: set[str], actions: set[str], start: Sequence[State] = ()
    ) -> None:
        self._guards, self._actions = guards, actions
        parked = State()
        parked.transitions.add_transitions(Transition(parked, [*start] or chart.initial_state, event=_START))
        parked.to(None, event=_RESUME, on="_stepper_resume")
        parked.to(None, cond="_stepper_resume_for_event")
        parked.to(None, event="done.state", on="_stepper_note_raised")
        attributes = {
            _PARKED: parked,
            "validate_disconnected_states": False,
            "validate_trap_states": False,
            "validate_final_reachability": False,
        }
        self._chart = new_class(chart.__name__, (chart,), exec_body=lambda body: body.update(attributes))
        for order, state in enumerate(in_order(chart.states), 1):
            state.document_order = order  # The library's own ties between regions.
            # It adds an initial transition beside one that skips a level, and then runs neither's content.
            for added in [each for each in state.transitions if each.initial and state.is_compound][1:]:
                state.transitions.transitions.remove(added)

    def start(self) -> Microstep:
        """Enters the initial states."""
        return self._send(_START, [], lambda guard: False, lambda history: [])

    def take(
        self, innermost: Iterable[State], event: str | None, ask: Callable[[str], bool], recall: Recall
    ) -> Microstep:
        """With no event, only eventless transitions are tried."""
        active = [outer for each in innermost for outer in (*reversed([*each.ancestors()]), each)]
        return self._send(_RESUME if event is None else event, active, ask, recall)

    def _send(self, event: str, active: list[State], ask: Callable[[str], bool], recall: Recall) -> Microstep:
        spare = _spare_machines(self)
        machine = spare.pop() if spare else _Machine(self._chart, self._guards, self._actions)
        step = machine.send(event, active, ask, recall)
        # A final state may have stopped it for good. One whose guard raised does not get here.
        if not any(state.final for state in (*active, *step.active)):
            spare.append(machine)
        return step


@lru_cache(_CHARTS_WITH_A_MACHINE)
def _spare_machines(_: Microstepper) -> "list[_Machine]":
    """To make a machine takes ten times as long as its step."""
    return []


class _Machine:
    """One of the library's, with stand-ins for the guards and actions. It takes one step at a time."""

    def __init__(self, chart: type[Chart], guards: set[str], actions: set[str]) -> None:
        stand_ins = {name: _calling(lambda guard: self._ask(guard), name) for name in guards}
        stand_ins |= {
            name: _calling(lambda action: self._step.actions.append(action), name) for name in actions
        }
        hooks = SimpleNamespace(
            _stepper_resume=self._resume,
            _stepper_resume_for_event=self._resume_for_event,
            _stepper_note_raised=lambda event, final: self._step.raised.update({str(event): final}),
            # The library passes this on as the data of a `done.state` event.
            on_enter_state=lambda target: {"final": target},
            after_transition=self._park,
        )
        self._machine = chart(SimpleNamespace(state=_PARKED), listeners=[SimpleNamespace(**stand_ins), hooks])

    def send(self, event: str, active: list[State], ask: Callable[[str], bool], recall: Recall) -> Microstep:
        self._step = step = Microstep(history=_History(recall))
        self._active, self._ask, self._waiting = active, ask, event not in (_START, _RESUME)
        self._machine.current_state_value, self._machine.history_values = _PARKED, step.history
        with suppress(TransitionNotAllowed):
            self._machine.send(event, delay=0, internal=False)
        # The caller's functions hold a whole home, which must not outlive its use.
        del self._step, self._ask
        self._machine.history_values = {}
        return step

    def _resume(self) -> None:
        self._machine.configuration = OrderedSet(self._active)

    def _resume_for_event(self) -> bool:
        """Asked as the library looks for eventless transitions. It finds none, and turns to the event."""
        if self._waiting:
            self._waiting = False
            self._resume()
        return False

    def _park(self, transition: Transition) -> None:
        """Called for each transition of a microstep, once all its states are entered."""
        if transition.source.id == _PARKED and not transition.targets:
            return
        if not self._step.taken:
            self._step.active = list(self._machine.configuration)
            self._machine.current_state_value = _PARKED
        self._step.taken.append(transition)


def in_order(states: Iterable[State]) -> Iterator[State]:
    """As they are declared, with their history states."""
    for state in states:
        yield state
        yield from in_order((*state.states, *state.history))


def _calling(function: Callable[[str], Any], name: str) -> Callable[[], Any]:
    return lambda: function(name)
