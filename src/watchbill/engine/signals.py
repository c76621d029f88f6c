"""What concerns tell each other within a tick, so that none has to know who listens."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from watchbill.engine.inputs import Emit, Resolve
from watchbill.engine.state import Notice, Outcome, ProblemKind, Run
from watchbill.values import Failure


@dataclass(frozen=True, slots=True)
class Configured:
    """A config was loaded or the home's zone changed."""


@dataclass(frozen=True, slots=True)
class Started:
    """The config is taken in, and unfinished work is to be picked up."""


@dataclass(frozen=True, slots=True)
class Slept:
    span: timedelta


@dataclass(frozen=True, slots=True)
class ClockSetBack:
    """It was, or may have been while the service was down."""


@dataclass(frozen=True, slots=True)
class Trouble:
    """Opens a problem, or says that it has happened again."""

    kind: ProblemKind
    subject: str
    what: str
    cause: str
    fix: str
    routine: str | None = None
    notice: Notice = "none"
    details: tuple[str, ...] = ()
    until: datetime | None = None


@dataclass(frozen=True, slots=True)
class Mended:
    kind: ProblemKind
    subject: str


@dataclass(frozen=True, slots=True)
class Advised:
    routine: str
    advice: str


@dataclass(frozen=True, slots=True)
class RoomFreed:
    """A command or a call has stopped working."""


@dataclass(slots=True)
class RunEnded:
    run: Run
    outcome: Outcome
    text: str = ""
    failure: Failure | None = None
    silence: str = ""
    """Why it had nothing to report."""
    finding: str = ""
    """A digest of what a heartbeat sent."""
    too_long: bool = False
    """Its batch did not fit the model, and a smaller one may."""


@dataclass(frozen=True, slots=True)
class BotFreed:
    bot: str


@dataclass(slots=True)
class Checked:
    """None of the reader's sources is being read any more."""

    reader: str


@dataclass(frozen=True, slots=True)
class CheckNow:
    routine: str


@dataclass(frozen=True, slots=True)
class CreateWatch:
    pass


@dataclass(frozen=True, slots=True)
class Switched:
    """A routine was switched on or off, or is gone."""

    routine: str


@dataclass(frozen=True, slots=True)
class PersonActive:
    pass


@dataclass(frozen=True, slots=True)
class LookAtHandovers:
    """What a handover waits for may have changed."""


@dataclass(frozen=True, slots=True)
class HandOn:
    """The run's next call assigns work to another bot."""

    run: Run


@dataclass(frozen=True, slots=True)
class RetryThread:
    thread: str
    chief: str
    why: str


@dataclass(frozen=True, slots=True)
class ChiefActed:
    turn: Run
    thread: str
    """The failed thread that it concerns. Without one, it concerns all of the turn's reports."""
    what: str


@dataclass(frozen=True, slots=True)
class BeginInstance:
    run: Run


@dataclass(frozen=True, slots=True)
class ResolveStep:
    """A decision on a `wf:` ref."""

    command: Resolve


@dataclass(frozen=True, slots=True)
class Heard:
    """An event that live instances may be waiting for. The answer lists those that took it."""

    emitted: Emit
