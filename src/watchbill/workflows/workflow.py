"""A user's statechart, checked and ready to be stepped like a built-in one."""

from dataclasses import dataclass, field
from pathlib import Path

from watchbill.charts import Chart
from watchbill.charts.stepping import REGIONS, Stepper
from watchbill.spelling import suggestion
from watchbill.values import Json
from watchbill.workflows.expressions import Evaluate
from watchbill.workflows.steps import Step
from watchbill.workflows.tree import Node, entered, label_of, together

LEAVE = "_leave "
"""With a state's name, the exit action that ends its steps."""


@dataclass(eq=False)
class Workflow:
    stepper: Stepper
    nodes: dict[str, Node]
    guards: dict[str, Evaluate]
    actions: dict[str, Evaluate]
    listens: dict[str, set[str]]
    """State → the outside events for which it has a transition."""
    data: Json
    """What an instance starts with."""
    file: Path | None = None
    declared: object = None
    """What the config named."""
    renamed: dict[str, str] = field(default_factory=dict)
    """A state's former name → its name now."""

    @property
    def chart(self) -> type[Chart]:
        return self.stepper.chart

    @property
    def steps(self) -> list[Step]:
        return [step for node in self.nodes.values() for step in node.steps]

    def has(self, *kinds: str) -> bool:
        return any(step.kind in kinds for step in self.steps)

    def step(self, state: str, kind: str) -> Step | None:
        return (
            next((s for s in self.nodes[state].steps if s.kind == kind), None)
            if state in self.nodes
            else None
        )

    def active(self, state: str) -> list[Node]:
        """The states that a stored one stands for, outermost first."""
        paths = (reversed(self.nodes[name].and_above()) for name in state.split(REGIONS))
        return list(dict.fromkeys(node for path in paths for node in path))

    def entering(self, name: str) -> str:
        """The stored state of an instance that is put into that state by hand. Raises ValueError.

        What the name leaves open takes its initial state. `a+b` names a state in each of two regions.
        """
        labels = [label_of(each.strip()) for each in name.split(REGIONS)]
        labels = [self.renamed.get(each, each) for each in labels]
        for each in labels:
            if each not in self.nodes:
                raise ValueError(f"there is no state {each!r}. {suggestion(each, self.nodes)}")
        inside = entered(*together([self.nodes[each] for each in labels]))
        return REGIONS.join(each for each, node in self.nodes.items() if node in inside and not node.children)

    def as_written(self, name: str) -> str:
        """A guard that is an expression has been given a name."""
        expression, held, rest = self.chart.meanings.get(name, "").rpartition(" held")
        return expression if held and not rest else name

    def events_in(self, state: str) -> set[str]:
        """The outside events that an instance listens for there."""
        return {event for node in self.active(state) for event in self.listens[node.name]}

    def listens_in(self, state: str, event: str) -> bool:
        return event in self.events_in(state)

    def may_hear(self, event: str) -> bool:
        """Whether any of its states has a transition for this outside event."""
        return any(event in events for events in self.listens.values())

    def can_stand_in(self, state: str) -> bool:
        if not self.stepper.knows(state) or self.stepper.is_final(state):
            return False
        active = self.active(state)
        return sum(node.parent is None for node in active) == 1 and all(
            sum(child in active for child in node.children)
            == (len(node.children) if node.declared.parallel else 1)
            for node in active
            if node.children
        )
