"""Named events that are not handled yet, and the ids of those that must not count twice."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from watchbill.engine.state.base import Document, Group, InMemory, in_memory
from watchbill.values import Mail, Meeting

MAX_EVENT_DATA = 64_000
TOO_BIG = f"The event's data is over {MAX_EVENT_DATA:,} characters. Send a reference instead."


def is_too_big(data: Any) -> bool:
    return len(json.dumps(data, ensure_ascii=False)) > MAX_EVENT_DATA


@dataclass(slots=True, kw_only=True)
class NamedEvent(Document):
    """One routine's copy of an event."""

    table = "named_events"
    indexed = True
    number: int = 0
    """Gives the order in which they came."""
    routine: str
    name: str
    at: datetime
    data: Any = None
    key: str = ""
    starts: bool
    """It starts work. If not, it is for live instances."""
    confined: bool = False
    rounds: dict[str, int] = field(default_factory=dict)
    """How often each routine has run in the chain of events that led to it."""
    kept_until: datetime | None = None
    run: str = ""
    reason: str = ""
    """Why it is unhandled."""
    source: str = ""
    """Where the watch read the mail or the meeting that it is about. No sender can set this."""
    locator: str = ""
    content: InMemory[Mail | Meeting | None] = in_memory()
    reached: InMemory[list[str]] = in_memory(list)

    def groups(self) -> tuple[Group, ...]:
        own, place = (f"events_{self.state}", self.routine), f"{self.routine}/{self.key}"
        match self.state:
            case "waiting" if self.key:
                return own, ("start_for", place)
            case "held":
                return own, ("held_for", place)
            case "with-run":
                return (("events_with", self.run),)
        return (own,)


@dataclass(slots=True, kw_only=True)
class SeenEvent(Document):
    """Its id is a digest of the event's name and id."""

    table = "seen_events"
    at: datetime
