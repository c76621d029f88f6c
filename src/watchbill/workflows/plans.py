"""What carrying out one microstep takes. The library gives the order, and it is worked out once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from watchbill.charts.stepping import Step
from watchbill.workflows.actions import Block
from watchbill.workflows.naming import DONE_STATE, label_of
from watchbill.workflows.tree import Node


@dataclass(frozen=True, slots=True)
class Part:
    """The entry of a state, its exit, or the content of a transition."""

    blocks: tuple[Block, ...]
    enters: Node | None = None
    exits: Node | None = None
    bindings: tuple[Block, ...] = ()
    """Late data, set at the first entry."""
    done_data: Block = ()
    active: frozenset[str] = frozenset()
    """What `In()` sees meanwhile."""
    done: tuple[tuple[str, str], ...] = ()
    """The `done.state` events that follow, each by its name in the file and in the compiled chart."""


def plan_of(
    step: Step, before: frozenset[str], parts: Mapping[str, Part], nodes: Mapping[str, Node]
) -> list[Part]:
    plan, active = [], before
    # The library repeats the content of a transition to a history state.
    for part in (parts[name] for name in dict.fromkeys(step.actions) if name in parts):
        entered, left = part.enters, part.exits
        active |= {entered.name} if entered else set()
        done = tuple(
            (f"{DONE_STATE}.{nodes[label_of(event.rpartition('.')[2])].declared.id}", event)
            for event, final in step.raised.items()
            if entered and final == entered.name
        )
        if part.blocks or part.bindings or part.done_data or done or (left and left.steps):
            plan.append(replace(part, active=active, done=done))
        active -= {left.name} if left else set()
    return plan
