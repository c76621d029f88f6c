"""A chart as it was declared: python-statemachine's description, and what that has no place for."""

from dataclasses import dataclass, field, fields
from typing import Any

from statemachine.io.model import DataItem, InvokeDefinition, StateMachineDefinition

INVOKE_KEYS = frozenset(each.name for each in fields(InvokeDefinition))
"""The library reads these. Any other key of a step is an option."""
COMPUTED = "="
"""Before a send's target or type: the rest is an expression. The library has no field for that."""


@dataclass
class Definition:
    chart: StateMachineDefinition
    options: dict[tuple[str, int], dict[str, Any]] = field(default_factory=dict)
    """A state's id and the index of one of its steps → that step's options, as written."""
    formerly: dict[str, Any] = field(default_factory=dict)
    """A state's id → its former names, as written."""
    data: dict[str, list[DataItem]] = field(default_factory=dict)
    """A state's id, or "" for the chart itself → the data declared there."""
    late: bool = False
    """Whether a state's data is set only as the state is first entered."""
    start: str = ""
    """The states that the chart starts in, if it names them as a transition would."""
    standard: bool = False
    """In SCXML a mistake in an expression is an error event, and one that nothing takes is dropped."""
