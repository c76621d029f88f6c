"""All that the guards and actions of one instance can see and do, between two rests."""

from bisect import insort
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any

from watchbill.values import Failure, Json
from watchbill.workflows.memory import Memory, Sent

EXECUTION, COMMUNICATION = "error.execution", "error.communication"
PROCESSOR = "http://www.w3.org/TR/scxml/#SCXMLEventProcessor"
SYSTEM = ("_event", "_sessionid", "_name", "_ioprocessors")
"""The standard's read-only data."""
CORRECT_IT = "Correct the chart."
MAX_WORK = 3_000_000
"""From one rest to the next. A unit is about one item of a list."""


class ChartError(Exception):
    """Ends a block of actions, and raises an error event in the chart."""

    def __init__(self, cause: str, event: str = EXECUTION) -> None:
        super().__init__(cause)
        self.cause, self.event, self.sendid = cause, event, ""


class Unhandled(Failure):
    """An error that fails the instance."""


class Overworked(Unhandled):
    """No chart can catch it, since its handler could go on working."""


class _ProcessorName(str):
    """The standard gives the processor a short name and a long one, and charts compare with either."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return other in ("scxml", PROCESSOR)

    def __ne__(self, other: object) -> bool:
        return not self == other


@dataclass(slots=True)
class ChartEvent:
    name: str
    type: str
    data: Any = None
    sendid: str = ""
    invokeid: str = ""
    from_itself: bool = False
    known_as: str = ""
    """Its name in the compiled chart, if that differs."""
    is_fault: bool = False
    """It stands for a `ChartError`, and its data is the cause."""


@dataclass(slots=True)
class Scope:
    data: Json
    """Never changed in place: an action replaces it."""
    now: datetime
    session: str = ""
    name: str = ""
    zone: Callable[[], tzinfo] = lambda: UTC
    survives: Callable[[str], bool] = lambda error: False
    memory: Memory | None = None
    active: frozenset[str] = frozenset()
    event: ChartEvent | None = None
    event_read: bool = False
    """Whether a guard has looked at the event."""
    since: datetime | None = None
    """When the event in hand was due, if the instance sent it."""
    unchecked: str = ""
    """The latest action to have set data, until that data is known to be storable."""
    work: int = 0
    raised: deque[ChartEvent] = field(default_factory=deque)
    logged: list[Json] = field(default_factory=list)

    @property
    def address(self) -> str:
        return f"#_scxml_{self.session}"

    def remembered(self) -> Memory:
        self.memory = self.memory or Memory()
        return self.memory

    def post(self, sent: Sent) -> None:
        insort(self.remembered().sent, sent, key=lambda each: each.due)

    def fault(self, error: ChartError) -> None:
        """Queues the error's event. A chart that could never take it fails at once."""
        if not self.survives(error.event):
            raise Unhandled(error.cause, remedy=CORRECT_IT) from None
        self.raised.append(ChartEvent(error.event, "platform", error.cause, error.sendid, is_fault=True))

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise Overworked("Its guards and actions did too much work.", remedy="Do it in a call step.")

    def read(self, name: str) -> Any:
        if name in ("event", "_event"):
            self.event_read = True
        return self._system(name) if name in SYSTEM else self.data.get(name)

    def _system(self, name: str) -> Any:
        if name == "_ioprocessors":
            return {each: {"location": self.address} for each in (PROCESSOR, "scxml")}
        if name != "_event":
            return self.name if name == "_name" else self.session
        return (event := self.event) and {
            "name": event.name,
            "type": event.type,
            "sendid": event.sendid or None,
            "origin": self.address if event.from_itself else None,
            "origintype": _ProcessorName("scxml") if event.from_itself else None,
            "invokeid": event.invokeid or None,
            "data": event.data,
        }


Evaluate = Callable[[Scope], Any]


def attempt(name: str, function: Evaluate, scope: Scope) -> Any:
    """Raises ChartError. An error's own text is left out, since it can quote the data."""
    try:
        return function(scope)
    except (KeyboardInterrupt, ChartError, Unhandled):
        raise
    except BaseException as error:
        raise ChartError(f"{name} raised {type(error).__name__}.") from None
