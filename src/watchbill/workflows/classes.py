"""Reads a python-statemachine class into the same description as a chart file. It is never started."""

import inspect
import re
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any

from statemachine import State, StateChart
from statemachine.io import model
from statemachine.transition import Transition

from watchbill.workflows.definition import Definition
from watchbill.workflows.scope import COMMUNICATION, EXECUTION


def methods_of(chart: type[StateChart[Any]]) -> dict[str, Callable[..., Any]]:
    blank = chart.__new__(chart)
    return {
        name: getattr(blank, name)
        for name, member in inspect.getmembers_static(chart)
        if isinstance(member, FunctionType | staticmethod | classmethod) and not hasattr(StateChart, name)
    }


def _is_alias(event: str, transition: Transition) -> bool:
    """To the library `done_state_a = …` is `done.state.a`, and also itself, which anyone could emit."""
    dotted = event.replace("_", ".", 2 if event.startswith("done_state_") else 1)
    is_engines = dotted.startswith("done.state.") or dotted in (EXECUTION, COMMUNICATION)
    return is_engines and dotted != event and dotted in transition.events


def describe_class(chart: type[StateChart[Any]]) -> Definition:
    """Raises ValueError."""
    methods = methods_of(chart)
    options: dict[tuple[str, int], dict[str, Any]] = {}

    def callbacks(*groups: Any) -> list[Any]:
        """One that the library would find by its name, such as `on_enter_draft`, counts if it exists."""
        specs = (spec for group in groups for spec in group)
        return [callback(spec) for spec in specs if not spec.is_convention or spec.func in methods]

    def callback(spec: Any) -> Any:
        name = getattr(spec.func, "__name__", "")
        if name in methods and getattr(methods[name], "__func__", None) is spec.func:
            return name
        # An event has taken the name of a method that it decorates, or a subclass has.
        is_method = inspect.isfunction(spec.func) and spec.func.__code__.co_varnames[:1] == ("self",)
        return MethodType(spec.func, chart.__new__(chart)) if is_method else spec.func

    def transition(declared: Transition) -> model.Transition:
        if list(declared.validators):
            raise ValueError(f"state {declared.source.id}: validators are not used. Use cond.")
        if any(event.delay for event in declared.events):
            raise ValueError(
                f"state {declared.source.id}: a delay is a wall-clock timer. Use a wait step, or chart.send."
            )
        return model.Transition(
            target=" ".join(target.id for target in declared.targets) or None,
            internal=declared.internal,
            event=" ".join(each for each in map(str, declared.events) if not _is_alias(each, declared))
            or None,
            cond=[callback(spec) for spec in declared.cond if spec.expected_value],
            unless=[callback(spec) for spec in declared.cond if not spec.expected_value],
            on_refs=callbacks(declared.before, declared.on, declared.after),
        )

    def opening(declared: State) -> list[model.Transition]:
        """The initial transition, or a history state's default. Of several, the library takes the first."""
        return [
            model.Transition(
                target=" ".join(target.id for target in each.targets),
                initial=True,
                on_refs=[callback(spec) for spec in each.on if not spec.is_convention],
            )
            for each in declared.transitions
            if each.initial or declared.is_history
        ][:1]

    def invocation(declared: State, index: int, invoked: Any) -> model.InvokeDefinition:
        if not hasattr(invoked, "step"):
            raise ValueError(
                f"state {declared.id}: the library's own invoke runs in a thread, and is not durable. "
                "Use a step from watchbill.workflows, such as call(function)."
            )
        options[declared.id, index] = invoked.options
        return model.InvokeDefinition(
            type=invoked.step.kind, content=invoked.step.content, id=invoked.step.name
        )

    def state(declared: State) -> model.State:
        return model.State(
            id=declared.id,
            initial=declared.initial,
            final=declared.final,
            parallel=declared.parallel,
            transitions=[
                *opening(declared),
                *(transition(each) for each in declared.transitions if not each.initial),
            ],
            states={child.id: state(child) for child in declared.states},
            history={
                each.id: model.HistoryState(
                    each.id, "deep" if each.type.is_deep else "shallow", opening(each)
                )
                for each in declared.history
            },
            invocations=[invocation(declared, *each) for each in enumerate(callbacks(declared.invoke))],
            enter_refs=callbacks(declared.enter),
            exit_refs=callbacks(declared.exit),
        )

    described = model.StateMachineDefinition(
        name=re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", chart.__name__).lower(),
        states={each.id: state(each) for each in chart.states if each.parent is None},
    )
    formerly = getattr(chart, "formerly", {})
    return Definition(described, options, formerly if isinstance(formerly, dict) else {})
