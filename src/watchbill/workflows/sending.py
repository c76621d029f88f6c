"""What `raise`, `send`, `cancel` and `log` do. Each raises ChartError."""

import json
import re
from collections.abc import Collection
from datetime import datetime, timedelta, tzinfo
from typing import Any

from watchbill.workflows.data import MAX_BYTES, storable
from watchbill.workflows.memory import Sent
from watchbill.workflows.naming import EVENT, first_word
from watchbill.workflows.scope import COMMUNICATION, ChartError, ChartEvent, Scope
from watchbill.workflows.templates import as_text, moment_of

INTERNAL = "#_internal"
MAX_PENDING = 1_000
MAX_LOGGED = 1_000
"""Characters."""
_CSS_TIME = re.compile(r"(\d{0,9}\.?\d{1,9})(m?s)")
_LOG_COST = 2_000


def checked_name(event: object, endings: Collection[str]) -> str:
    """A name can be worked out from an outsider's data, so it may not be one in which a step ends."""
    if not (isinstance(event, str) and EVENT.fullmatch(event)):
        raise ChartError("An event's name must be up to 128 letters, digits and '-_.:'.")
    if first_word(event) in endings:
        raise ChartError(f"The chart cannot send {first_word(event)}, since one of its steps ends in that.")
    return event


def checked_data(value: Any, action: str) -> Any:
    """A copy."""
    try:
        return storable({"": value})[""]
    except ValueError as error:
        raise ChartError(f"{action} set data that {error}") from None


def due_after(delay: object, now: datetime, zone: tzinfo) -> datetime:
    """Raises ValueError."""
    if isinstance(delay, timedelta):
        return now + max(delay, timedelta())
    if found := _CSS_TIME.fullmatch(text := str(delay).strip()):
        return now + timedelta(seconds=float(found[1]) / (1_000 if found[2] == "ms" else 1))
    return max(now, moment_of(text, now, zone))


def send(
    scope: Scope, event: str, data: Any = None, *, delay: object = None, id: str = "", target: object = None
) -> None:
    data = checked_data(data, f"send {event}")
    if target == INTERNAL:
        if delay:
            raise ChartError(f"send {event} has a delay, which an internal event cannot have.")
        scope.raised.append(ChartEvent(event, "internal", data, id))
        return
    if target and target != scope.address:
        unreachable = str(target).startswith("#_")
        cause = f"send {event} has a target other than its own instance."
        raise ChartError(cause, COMMUNICATION) if unreachable else ChartError(cause)
    try:
        due = due_after(delay, scope.now, scope.zone()) if delay else scope.now
    except ValueError as error:
        raise ChartError(f"The delay of send {event} {error}") from None
    pending, size = scope.remembered().sent, 0 if data is None else len(json.dumps(data))
    scope.spend(len(pending))
    if len(pending) >= MAX_PENDING or size + sum(each.size for each in pending) > MAX_BYTES:
        raise ChartError(f"Its own events that wait are over {MAX_PENDING:,}, or over {MAX_BYTES:,} bytes.")
    # After a downtime, what is sent at once still goes before the timers that fell due later.
    delayed = due > scope.now
    scope.post(Sent(due if delayed else scope.since or due, event, data, id, size, delayed))


def cancel(scope: Scope, id: object) -> None:
    if scope.memory and id:
        scope.spend(len(scope.memory.sent))
        scope.memory.sent = [each for each in scope.memory.sent if each.id != str(id)]


def log(scope: Scope, label: str, value: Any) -> None:
    scope.spend(_LOG_COST)
    text = "" if value is None else as_text(checked_data(value, "log"))
    scope.logged.append({"label": label[:MAX_LOGGED], "text": text[:MAX_LOGGED]})
