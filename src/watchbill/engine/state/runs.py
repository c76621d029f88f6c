"""Runs, the workflows that they stand in, and what they send and propose."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from watchbill.config.routines import Grant
from watchbill.engine.state.base import Charted
from watchbill.values import Json, MessageKind

RunKind = Literal["task", "heartbeat", "watch", "draft", "chat", "report", "assignment", "workflow", "step"]
Outcome = Literal["quiet", "notify", "act", "failed", "stopped", "escalation-blocked"]


@dataclass(slots=True, kw_only=True)
class Traits:
    writes: bool = False
    needs_approval: bool = False


@dataclass(slots=True, kw_only=True)
class PendingCall:
    id: str
    """The model's own id for it."""
    number: int
    name: str
    arguments: Json
    approved: bool = False


@dataclass(slots=True, kw_only=True)
class Run(Charted):
    table = "runs"
    kind: RunKind
    created: datetime
    thread: str
    routine: str | None = None
    bot: str | None = None
    model: str | None = None
    grant: Grant = "notify"
    read_and_draft: bool = False
    confined: bool = False
    outside_text: bool = False
    """Its prompt holds a stranger's words, so only harmless tools run unasked."""
    may_schedule: bool = False
    for_guest: bool = False
    max_cost: float | None = None
    max_tokens: int | None = None
    reader: str = ""
    items: list[str] = field(default_factory=list)
    events: list[Json] = field(default_factory=list)

    slot: datetime | None = None
    rounds: dict[str, int] = field(default_factory=dict)
    request: str = ""
    last_reply: str = ""
    """The beginnings of both, for a report to its chief."""
    resumes: str | None = None
    """The failed run that it goes on from."""
    parent: str | None = None
    """The run that handed it this work, and waits."""
    awaits: str | None = None
    step: str = ""
    """The state of its parent's workflow whose step it is."""
    command: list[str] | None = None
    """A step's arguments, with the data filled in."""
    told_person: bool = False
    announced: bool = False
    """For a report turn: the person has heard of all that it reports."""

    started: datetime | None = None
    working_since: datetime | None = None
    active_at: datetime | None = None
    worked_seconds: float = 0.0
    resume_at: datetime | None = None
    retried: bool = False
    attempts: int = 0
    """Those that failed, under a declared `retry`."""
    limit_waits: int = 0
    crashes: int = 0

    steps: int = 0
    cost: float = 0.0
    tokens: int = 0
    tools: dict[str, Traits] = field(default_factory=dict)
    calls: list[PendingCall] = field(default_factory=list)
    calls_made: int = 0
    asked: str = ""
    """What the person is asked, while it is parked."""
    doubtful: list[str] = field(default_factory=list)
    """Digests of the thread's writing calls whose result is unknown."""
    has_parked: bool = False
    handed_on: bool = False
    wrote: bool = False
    refused: bool = False
    notes: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """What it did to routines, each with its undo."""

    @property
    def ref(self) -> str:
        return self.next_ref if self.state == "parked" else ""

    @property
    def next_ref(self) -> str:
        return f"run:{self.id}:{self.calls[0].number if self.calls else self.calls_made}"


@dataclass(slots=True, kw_only=True)
class LiveStep:
    state: str
    kind: str
    name: str
    began: datetime
    due: datetime | None = None
    ending: str = ""
    """The event that it raises when it is due."""
    run: str = ""
    ref: str = ""
    asked: str = ""
    expires: datetime | None = None


@dataclass(slots=True, kw_only=True)
class Instance(Charted):
    """Where a run stands in a user's chart. Its id is the run's."""

    table = "instances"
    data: Json = field(default_factory=dict)
    begun: list[str] = field(default_factory=list)
    """The steps of the active states that have been started, as "STATE KIND"."""
    steps: list[LiveStep] = field(default_factory=list)
    asked: dict[str, int] = field(default_factory=dict)
    steps_without_pause: int = 0


@dataclass(slots=True, kw_only=True)
class Delivery(Charted):
    table = "deliveries"
    message: str
    channel: str
    kind: MessageKind
    title: str
    text: str
    expires: datetime
    routine: str | None = None
    bot: str | None = None
    run: str | None = None
    ref: str = ""
    link: str = ""
    meeting: str = ""
    """The kept meeting that it is about."""
    urgent: bool = False
    attempts: int = 0
    retry_at: datetime | None = None
    cause: str = ""


@dataclass(slots=True, kw_only=True)
class Note(Charted):
    table = "notes"
    bot: str
    text: str
    origin: Json
    """What the gate is told of the run that proposed it."""
