"""What an instance stores for history states, late binding and `send`. Most instances have none of it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class Sent:
    """An event that an instance has sent to itself."""

    due: datetime
    event: str
    data: Any = None
    id: str = ""
    size: int = 0
    """Of its data, in bytes."""
    delayed: bool = False


@dataclass(slots=True)
class Memory:
    history: dict[str, list[str]] = field(default_factory=dict)
    """A history state → the states that it leads back to."""
    bound: list[str] = field(default_factory=list)
    """The states whose late data has been set."""
    sent: list[Sent] = field(default_factory=list)
    """In the order in which they fall due."""
    ids: int = 0
    """How many ids it has made for `idlocation`."""
    streak: int = 0
    """How many of its own events it has taken without waiting."""
