"""A walk over every case of a chart, and a sample with parallel regions."""

from functools import cache

from statemachine import State

from watchbill.charts.base import Chart, transitions
from watchbill.charts.stepping import Stepper


class KitchenChart(Chart):
    """Boils and toasts at once."""

    title = "kitchen"

    class cooking(State.Parallel, enter="light", exit="darken"):
        class kettle(State.Compound):
            cold = State(initial=True)
            boiling_hard = State(enter="whistle", exit="hush")

        class toaster(State.Compound):
            empty = State(initial=True)
            toasting = State()

    closed = State()

    cooking.kettle.cold.to(cooking.kettle.boiling_hard, event="start", cond="has_water", on="heat")
    cooking.kettle.cold.to(None, event="start", on="complain")
    cooking.kettle.boiling_hard.to(cooking.kettle.cold, event="pour cancel")
    cooking.toaster.empty.to(cooking.toaster.toasting, event="start", unless="no_bread", on="lower")
    cooking.toaster.toasting.to(cooking.toaster.empty, event="cancel")
    cooking.to(None, event="sniff", cond="no_bread", on="shop")
    cooking.to(closed, event="close")
    closed.to(cooking, event="open")

    meanings = {"has_water": "the kettle was full", "no_bread": "the bread was gone"}


def cases(stepper, state, event):
    """The answers and the step for each way to answer the guards that get asked."""
    pending = [{}]

    def ask(guard):
        if guard not in values:
            pending.append(values | {guard: False})
        return values.setdefault(guard, True)

    while pending:
        values = pending.pop()
        yield values, stepper.step(state, event, ask)


def walk(stepper):
    """Every (state, event, answers, step) that can be reached from the initial state."""
    events = sorted({str(event) for each in transitions(stepper.chart) for event in each.events})
    states = [stepper.initial]
    for state in states:
        for event in (None, *events):
            found = list(cases(stepper, state, event))
            for values, step in found:
                yield state, event, values, step
                if step and step.state not in states:
                    states.append(step.state)
            if event is None and all(step for _, step in found):
                break  # the chart never rests here, so no event can arrive


@cache
def walked(chart):
    """A stepper of its own that has decided every case, and those cases."""
    stepper = Stepper(chart)
    return stepper, list(walk(stepper))


def never_taken(chart):
    taken = {each for *_, step in walked(chart)[1] if step for each in step.taken}
    return [
        f"{each.source.id} -> {each.target.id if each.target else 'itself'} on {each.event or 'no event'}"
        for each in transitions(chart)
        if each not in taken
    ]
