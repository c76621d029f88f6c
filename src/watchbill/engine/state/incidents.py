"""Broken runs, and what was done about them."""

from dataclasses import dataclass, field
from datetime import datetime

from watchbill.engine.state.base import Document, Group, InMemory, in_memory
from watchbill.engine.state.runs import Run
from watchbill.values import Json


@dataclass(slots=True, kw_only=True)
class Incident(Document):
    table = "incidents"
    indexed = True
    raised: datetime
    thread: str
    run: str
    bot: str
    routine: str | None = None
    cause: str
    request: str = ""
    reply: str = ""
    to: str = ""
    """A chief's name, "person" or "muted"."""
    turn: str | None = None
    done: list[str] = field(default_factory=list)
    waits_for: InMemory[str | None] = in_memory()

    def groups(self) -> tuple[Group, ...]:
        return (("waiting_for_chief", self.waits_for),) if self.state == "queued" else ()

    def entry(self) -> Json:
        shown = ("state", "thread", "run", "bot", "routine", "cause", "to", "turn")
        fields = {name: getattr(self, name) for name in shown}
        return {"incident": self.id, "raised": self.raised.isoformat(), **fields, "done": list(self.done)}


@dataclass(slots=True, kw_only=True)
class FailedThread(Document):
    """A thread that was reported to a chief. Its id is the thread's."""

    table = "cases"
    bot: str
    failed: Run
    failed_at: datetime
    retries: int = 0


@dataclass(slots=True, kw_only=True)
class Streak(Document):
    """The times of a thread's or a routine's recent incidents, other than muted ones."""

    table = "streaks"
    times: list[datetime]
