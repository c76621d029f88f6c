"""What the watch has read, and the brief that is made from it."""

from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from typing import Any

from pydantic import field_serializer

from watchbill.engine.state.base import Document, Group, InMemory, in_memory
from watchbill.sorting.habits import Example
from watchbill.values import Json, Mail, Meeting


@dataclass(slots=True, kw_only=True)
class Setup(Document):
    table = "setup"
    probe_at: datetime | None = None
    trouble: str = ""


@dataclass(slots=True, kw_only=True)
class Read(Document):
    """Something that belongs to one reader: a watch, or all briefing routines together."""

    reader: str
    source: str


@dataclass(slots=True, kw_only=True)
class Source(Read):
    table = "sources"
    since: datetime
    place: str = ""
    """A digest of where the config pointed when the cursor was made."""
    cursor: Json | None = None
    sent_cursor: Json | None = None
    followed_from: datetime | None = None
    """When its sent mail was first read."""
    failures: int = 0
    retry_at: datetime | None = None
    not_before: datetime | None = None
    """The server asked to be left alone until then."""
    read_in: InMemory[tzinfo | None] = in_memory()
    """The home's zone when a check last read it, since this start."""

    @field_serializer("state")
    def _at_rest(self, state: str) -> str:
        """The end of a quiet reading is not saved, so its start must not be either."""
        return state if state != "reading" else "in-trouble" if self.failures else "ready"


@dataclass(slots=True, kw_only=True)
class KeptMail(Read):
    """A mail that waits to be sorted, or is shown in the brief."""

    table = "mail"
    indexed = True
    item: str
    locator: str
    copies: dict[str, str] = field(default_factory=dict)
    """The other accounts that it came to, each with its locator there."""
    number: int
    arrived_at: datetime
    gather_until: datetime | None = None
    """Before then it starts no run, but joins any that starts."""
    rules_at: datetime | None = None
    """When the built-in rules step in, if that is not `limits.mail_wait` after it arrived."""
    sorted_meanwhile: bool = False
    """By the built-in rules, while it waits for a model."""
    failures: int = 0
    retry_at: datetime | None = None
    shown_at: datetime | None = None
    reason: str = ""
    needs_reply: bool = False
    by_rules: bool = False
    """No model wrote its reason."""
    dismissed_as: str = ""
    """Its sender, while it is dismissed. An undo needs that, and such a mail is not read back."""
    links: list[str] = field(default_factory=list)
    """Digests of the ids that tie it to its thread. Its own is the last."""
    content: InMemory[Mail | None] = in_memory()
    extract: InMemory[Any] = in_memory()
    """What the first helper model made of it."""

    def groups(self) -> tuple[Group, ...]:
        linked = tuple(("mail_linked", link) for link in self.links)
        return (*linked, ("at_helpers", self.reader)) if self.state in ("extracting", "deciding") else linked


@dataclass(slots=True, kw_only=True)
class Conversation(Read):
    """One mail thread of the brief. The kept mails that share a link with it are its own."""

    table = "conversations"
    indexed = True
    links: list[str] = field(default_factory=list)
    since: datetime
    """When it was last listed anew, written in, or put aside."""

    item: str = ""
    """Its newest mail, which `source` has at `locator`. A kept mail knows its own place better."""
    locator: str = ""
    dated: datetime | None = None
    yours: bool = False
    """The person wrote that mail."""

    replied: list[str] = field(default_factory=list)
    """The links of the mails that the person has answered."""
    replied_at: datetime | None = None
    reply_read_at: datetime | None = None
    unanswered: dict[str, datetime] = field(default_factory=dict)
    """The person's own mails that have no answer yet, each with its time."""
    due: datetime | None = None
    """When an answer is overdue, if those ask for one."""
    overdue: bool = False

    snoozed_until: datetime | None = None
    turn: int = 0
    """Orders what the person has put aside, so that the latest can be undone."""
    hidden: list[str] = field(default_factory=list)
    """The kept mails that the person has put away."""
    given_up: bool = False
    """The person has put away their own request too."""
    dismissed: str = ""
    """The kept mail whose sender that counted against."""

    content: InMemory[Mail | None] = in_memory()
    sought_at: InMemory[datetime | None] = in_memory()

    @property
    def name(self) -> str:
        """The id of the mail that began it."""
        return self.id.partition("/")[2]

    def groups(self) -> tuple[Group, ...]:
        linked = tuple(("conversation_linked", link) for link in self.links)
        return linked if self.state == "done" else (*linked, ("open_conversations", self.reader))


@dataclass(slots=True, kw_only=True)
class KeptMeeting(Read):
    table = "meetings"
    item: str
    start: datetime
    end: datetime
    first_day: date | None = None
    """Set for an all-day event, whose dates hold in every zone."""
    end_day: date | None = None
    with_others: bool = False
    free: bool = False
    title_digest: str = ""
    """With its times, this tells it under another UID."""
    place_digest: str = ""
    prep_settled: bool = False
    content: InMemory[Meeting | None] = in_memory()


@dataclass(slots=True, kw_only=True)
class Ledger(Document):
    """Digests of the newest mail that was seen or drafted for, so that none is handled twice."""

    table = "ledgers"
    digests: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Lesson(Document):
    """What one sent or dismissed mail teaches the built-in sorter."""

    table = "lessons"
    indexed = True
    at: datetime
    example: Example

    def groups(self) -> tuple[Group, ...]:
        return (("lessons", self.example.kind),)


@dataclass(slots=True, kw_only=True)
class Entry:
    """A routine's result, as the brief shows it."""

    at: datetime
    kind: str
    text: str
    routine: str = ""


@dataclass(slots=True, kw_only=True)
class Brief(Document):
    table = "brief"
    today: date | None = None
    card_day: date | None = None
    card_bot: str = ""
    introduces: bool = False
    digest: str = ""
    details: str = ""
    """A digest of the meetings' titles and places, which are not stored."""
    announced: list[str] = field(default_factory=list)
    results: list[Entry] = field(default_factory=list)
    unseen: dict[str, int] = field(default_factory=dict)
    """Routine → how many of its results left the brief before the owner came."""
    unseen_at: datetime | None = None


@dataclass(slots=True, kw_only=True)
class Morning(Document):
    table = "morning"
    due: datetime | None = None
    schedule: str = ""
    last_pushed: datetime | None = None
