import random

import pytest
from statemachine import State
from statemachine.exceptions import TransitionNotAllowed
from statemachine.orderedset import OrderedSet

from tests.support.charts import KitchenChart, never_taken, walked
from watchbill.charts import CHARTS, Chart
from watchbill.charts.base import label, transitions
from watchbill.charts.stepping import REGIONS, Stepper

every_chart = pytest.mark.parametrize("chart", [*CHARTS.values(), KitchenChart], ids=lambda each: each.title)


@every_chart
def test_every_transition_can_be_taken(chart):
    assert never_taken(chart) == []


def test_the_walk_names_a_shadowed_transition_and_what_lies_behind_it():
    class Shadowed(Chart):
        title = "shadowed"
        shut = State(initial=True)
        ajar = State()
        wide = State()
        shut.to(ajar, event="push", cond="unlocked")
        shut.to(wide, event="push", cond=["unlocked", "windy"])
        shut.from_(ajar, wide, event="pull")

    assert never_taken(Shadowed) == ["shut -> wide on push", "wide -> shut on pull"]


@every_chart
def test_every_guard_has_a_meaning_and_every_meaning_a_guard(chart):
    assert set(chart.meanings) == Stepper(chart).guards


class Plain:
    """An ordinary machine, run by the library's own loop. Eventless transitions run on until it rests."""

    def __init__(self, stepper):
        self.chart, self.values, self.actions = stepper.chart, {}, []
        members = {name: self._guard(name) for name in stepper.guards}
        members |= {name: self._action(name) for name in stepper.actions}
        self._listener = type("Listener", (), members)()
        self.machine = self.chart(listeners=[self._listener])

    def _guard(self, name):
        return lambda _: self.values.get(name, False)

    def _action(self, name):
        return lambda _: self.actions.append(name)

    def send(self, state, event, values):
        if self.machine.is_terminated:
            self.machine = self.chart(listeners=[self._listener])
        self.values, self.actions = values, []
        innermost = [each for each in self.chart.states_map.values() if label(each) in state.split(REGIONS)]
        self.machine.configuration = OrderedSet(
            outer for each in innermost for outer in (*reversed(list(each.ancestors())), each)
        )
        self.machine.send(event)
        return {label(each) for each in self.machine.configuration if each.is_atomic}, self.actions


def fixed(values):
    return lambda guard: values.get(guard, False)


def come_to_rest(stepper, state, event, values):
    """The steps that follow from the event, or None if these values never let it rest."""
    steps = []
    while step := stepper.step(state, event, fixed(values)):
        if any(each.state == step.state for each in steps):
            return None
        state, event = step.state, None
        steps.append(step)
    return tuple(steps)


def outcome(state, steps):
    """The innermost states and the actions."""
    last = steps[-1].state if steps else state
    return set(last.split(REGIONS)), [action for step in steps for action in step.actions]


@every_chart
def test_the_cached_stepper_agrees_with_a_plain_machine(chart, pytestconfig):
    stepper, everything = walked(chart)  # from here on, each answer comes from the cache
    plain = Plain(stepper)
    eventless = [values for _, event, values, step in everything if event is None and step]
    ways = {}  # The cases of one way differ only in guards that the stepper never asks on it.
    for state, event, values, step in everything:
        if event is None or stepper.step(state, None, fixed(values)):
            continue
        if step is None:
            with pytest.raises(TransitionNotAllowed):
                plain.send(state, event, values)
            continue
        for later in [{}, *eventless]:
            together = later | values
            if not stepper.step(state, None, fixed(together)) and (
                steps := come_to_rest(stepper, state, event, together)
            ):
                ways.setdefault((state, event, steps), []).append(together)
    assert ways or not any(each.event for each in transitions(chart))
    chance = random.Random(0)
    for (state, event, steps), alike in ways.items():
        for values in alike if pytestconfig.option.exhaustive else chance.sample(alike, min(2, len(alike))):
            assert plain.send(state, event, values) == outcome(state, steps), (state, event, values)


@every_chart
def test_the_stepper_starts_where_a_plain_machine_does(chart):
    stepper = Stepper(chart)
    plain = Plain(stepper)
    states, actions = outcome(stepper.initial, come_to_rest(stepper, stepper.initial, None, {}))
    assert {label(each) for each in plain.machine.configuration if each.is_atomic} == states
    assert plain.actions == [*stepper.start.actions, *actions]
