"""What every concern works with during a tick: the time, the config, the state, and the tick's output."""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo
from hashlib import blake2b
from typing import Any

from watchbill.config.home import Config
from watchbill.config.routines import RoutineConfig
from watchbill.engine.effects import Cancel, Effect
from watchbill.engine.inputs import Mode
from watchbill.engine.state import Bot, Routine, Run
from watchbill.engine.tables import Key, Tables
from watchbill.times.parsing import zone_named
from watchbill.values import Json, Mail, Meeting, ToolSpec

BRIEF_READER = ":brief"
"""All briefing routines read through the same cursors, so no mail is read by two."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def fraction(*parts: object) -> float:
    """A number in [0, 1) that looks random and is the same for the same parts."""
    return int(digest(*parts), 16) / 2**64


@dataclass(slots=True)
class Memory:
    """What is known but never stored. It starts empty after every start."""

    mail: dict[str, Mail] = field(default_factory=dict)
    meetings: dict[str, Meeting] = field(default_factory=dict)
    extracts: dict[str, Any] = field(default_factory=dict)
    tools: dict[str, list[ToolSpec]] = field(default_factory=dict)
    working: defaultdict[str | None, dict[str, Run]] = field(default_factory=lambda: defaultdict(dict))
    waiting_for_bot: defaultdict[str, dict[Key, None]] = field(default_factory=lambda: defaultdict(dict))
    """Bot → runs and incidents, in the order in which they came."""
    slots_waiting: defaultdict[str, dict[Key, None]] = field(default_factory=lambda: defaultdict(dict))
    """Bot → routines, likewise."""
    executing: set[str] = field(default_factory=set)
    waiting_for_room: dict[str, None] = field(default_factory=dict)
    """Runs of commands and calls, in the order in which they came."""
    listeners: dict[str, list[str]] = field(default_factory=dict)
    """Event name → the routines that it triggers."""
    followers: dict[str, list[str]] = field(default_factory=dict)
    """Event name → the routines whose workflow has a transition for it."""
    idlers: list[str] = field(default_factory=list)
    briefing: list[str] = field(default_factory=list)
    found: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Watch → lines for the message that it sends in place of a brief."""
    runs_ended: int = 0
    runs_checked: dict[str, int] = field(default_factory=dict)
    brief_stale: bool = False


@dataclass(slots=True)
class Output:
    trace: list[Json] = field(default_factory=list)
    history: list[Json] = field(default_factory=list)
    threads: dict[str, list[Json]] = field(default_factory=dict)
    effects: list[Effect] = field(default_factory=list)


class Context:
    def __init__(self, config: Config, tables: Tables, dispatch: Callable[[object], Any]) -> None:
        self.config, self.limits, self.tables = config, config.limits, tables
        self.file_config = config
        """`config` without the bots that the store declares."""
        self.dispatch = dispatch
        """Handles a command at once and returns its answer. It raises what the command raises."""
        self.signals: deque[object] = deque()
        self.specs: dict[str, RoutineConfig] = {}
        """The declaration of each routine that has one, from the file or the store."""
        self.pending: dict[Key, Effect] = {}
        self.memory = Memory()
        self.output = Output()
        self.mode: Mode = "command"
        self.now = self.started = EPOCH
        self.stamp = self.nonce = ""

    @property
    def attending(self) -> bool:
        """Whether it does all that is due, and not only what a command leads to."""
        return self.mode not in ("command", "look")

    @property
    def zone(self) -> tzinfo:
        return zone_named(self.config.timezone or self.tables.home.reported_zone)

    def zone_of(self, spec: RoutineConfig) -> tzinfo:
        return zone_named(spec.timezone) if spec.timezone else self.zone

    @property
    def today(self) -> date:
        return self.now.astimezone(self.zone).date()

    def new_number(self) -> int:
        home = self.tables.save(self.tables.home)
        home.serial += 1
        return home.serial

    def new_id(self, prefix: str) -> str:
        """The number alone would repeat after a restore, a move or a copy of the home."""
        number = self.new_number()
        return f"{prefix}{number}-{digest(self.nonce, self.stamp)[:8]}" if self.nonce else f"{prefix}{number}"

    def bot(self, name: str) -> Bot:
        return self.tables.bots.get(name) or Bot(id=name)

    def owner_of(self, routine: Routine) -> str:
        return (
            routine.owner
            if routine.owner in self.config.bots and routine.owner
            else self.config.proactive_bot
        )

    def reader_of(self, routine: str) -> str:
        return BRIEF_READER if routine in self.memory.briefing else routine

    def watch_of(self, reader: str) -> Routine | None:
        """The routine that reads for `reader`, if one is on."""
        for name in self.memory.briefing if reader == BRIEF_READER else (reader,):
            routine = self.tables.routines.get(name)
            if routine and name in self.specs and routine.state not in ("paused", "handed-over"):
                return routine
        return None

    def record(self, type: str, tags: Json, **fields: Any) -> None:
        self.output.trace.append({"at": self.stamp, "type": type, **tags, **fields})

    def write(self, thread: str, **line: Any) -> None:
        self.output.threads.setdefault(thread, []).append({"at": self.stamp, **line})

    def request(self, owner: Key, effect: Effect) -> None:
        self.cancel(owner)
        effect.owner = owner
        self.pending[owner] = effect
        self.output.effects.append(effect)

    def cancel(self, owner: Key) -> None:
        if effect := self.pending.pop(owner, None):
            if effect in self.output.effects:
                self.output.effects.remove(effect)
            else:
                self.output.effects.append(Cancel(effect))


def tags_of(routine: str | None = None, bot: str | None = None, **more: str | None) -> Json:
    """The fields that say whom a record is about, less those that don't apply."""
    return {name: value for name, value in {"routine": routine, "bot": bot, **more}.items() if value}
