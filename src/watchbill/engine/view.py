"""What guards, actions and commands read: the time, the config and the state."""

from datetime import UTC, date, datetime, tzinfo
from hashlib import blake2b

from watchbill.config.home import Config
from watchbill.config.loading import validate
from watchbill.config.routines import RoutineConfig
from watchbill.engine.effects import Effect
from watchbill.engine.inputs import Mode
from watchbill.engine.state import Bot, Routine
from watchbill.engine.stored_bots import merged
from watchbill.engine.tables import Key, Tables
from watchbill.engine.waits import LONGEST_WAIT
from watchbill.times.parsing import zone_named
from watchbill.values import Json
from watchbill.workflows.naming import hears, matching

BRIEF_READER = ":brief"
"""All briefing routines read through the same cursors, so no mail is read by two."""
RECALL = "recall"
"""Owns, in place of the sources' table, the effects that only refill memory."""
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def fraction(*parts: object) -> float:
    """A number in [0, 1) that looks random and is the same for the same parts."""
    return int(digest(*parts), 16) / 2**64


class View:
    def __init__(self, config: Config, tables: Tables) -> None:
        self.tables = tables
        self.pending: dict[Key, Effect] = {}
        self.mode: Mode = "command"
        self.now = self.started = EPOCH
        self.stamp = self.nonce = ""
        self.configure(config, config)

    def configure(self, file_config: Config, config: Config) -> None:
        """`config` also has the bots that the store declares."""
        self.file_config, self.config, self.limits = file_config, config, config.limits
        self._checked: dict[str, tuple[Json, RoutineConfig]] = {}
        self.read_declarations()

    def read_declarations(self, *, with_bots: bool = False) -> None:
        """Where the file and the store both declare an id, the file wins."""
        if with_bots:
            self.config = merged(self.file_config, self.tables.bots, self.tables.routines)
        before, self._checked = self._checked, {}
        for name, routine in self.tables.routines.items():
            if routine.declared is not None:
                known = before.get(name)
                if not known or known[0] is not routine.declared:
                    spec = validate(RoutineConfig, routine.declared, folder=self.config.folder)
                    known = routine.declared, spec
                self._checked[name] = known
        self.specs = {name: spec for name, (_, spec) in self._checked.items()} | self.config.routines
        personal = self.config.kind == "personal"
        self.briefing = [name for name, spec in self.specs.items() if spec.briefing and personal]
        self.workflows = {name: spec.workflow for name, spec in self.specs.items() if spec.workflow}
        self._followers: dict[str, dict[str, None]] = {}
        """Event descriptor → the routines that may follow it, as of the last change to a declaration."""
        heard = [(name, set[str]().union(*each.listens.values())) for name, each in self.workflows.items()]
        for name, routine in self.tables.routines.items():
            if self.tables.size("instances_of", name):
                heard.append((name, set(routine.hears)))
        for name, events in heard:
            for event in events:
                self._followers.setdefault(event, {})[name] = None
        self.idlers = [name for name, spec in self.specs.items() if spec.idle]
        self.listeners: dict[str, list[str]] = {}
        """Event name → the routines that it triggers."""
        for name, spec in self.specs.items():
            if spec.on:
                self.listeners.setdefault(spec.on, []).append(name)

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

    def reached(self, moment: datetime | None) -> bool:
        return moment is not None and moment <= self.now

    def wait_over(self, wait_ends: datetime | None) -> bool:
        """For a wait after a failure. One that ends later than any can was set by a wrong clock."""
        longest = max(LONGEST_WAIT, self.limits.source_max_wait, self.limits.max_backoff)
        return wait_ends is None or not self.now < wait_ends <= self.now + longest

    def far_ahead(self, moment: datetime | None) -> bool:
        return moment is not None and moment > self.now + self.limits.clock_error

    def new_number(self) -> int:
        """The counter behind ids is the one stored value that belongs to no chart."""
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
        owner = routine.owner
        return owner if owner and owner in self.config.bots else self.config.proactive_bot

    def reader_of(self, routine: str) -> str:
        return BRIEF_READER if routine in self.briefing else routine

    def watch_of(self, reader: str) -> Routine | None:
        """The routine that reads for `reader`, if one is on."""
        for name in self.briefing if reader == BRIEF_READER else (reader,):
            routine = self.tables.routines.get(name)
            if routine and routine.is_on and name in self.specs:
                return routine
        return None

    def followers_of(self, event: str) -> list[str]:
        """The routines whose workflow has a transition for it, or had one while it had instances."""
        named = (name for descriptor in matching(event) for name in self._followers.get(descriptor, ()))
        return [
            name
            for name in dict.fromkeys(named)
            if (name in self.workflows and self.workflows[name].may_hear(event))
            or hears(getattr(self.tables.routines.get(name), "hears", ()), event)
        ]

    def other_briefings_on(self, than: str) -> list[Routine]:
        routines = (self.tables.routines.get(name) for name in self.briefing if name != than)
        return [routine for routine in routines if routine and routine.is_on]

    def sources_of(self, watch: Routine) -> list[str]:
        return self.config.sources_of(self.owner_of(watch), self.specs[watch.id].checks)
