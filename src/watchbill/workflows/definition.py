"""A chart as it was declared: python-statemachine's description, and what that has no place for."""

from dataclasses import dataclass, field, fields
from typing import Any

from statemachine.io.model import InvokeDefinition, StateMachineDefinition

INVOKE_KEYS = frozenset(each.name for each in fields(InvokeDefinition))
"""The library reads these. Any other key of a step is an option."""


@dataclass
class Definition:
    chart: StateMachineDefinition
    options: dict[tuple[str, int], dict[str, Any]] = field(default_factory=dict)
    """A state's id and the index of one of its steps → that step's options, as written."""
    formerly: dict[str, Any] = field(default_factory=dict)
    """A state's id → its former names, as written."""
