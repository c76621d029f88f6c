"""Sends a command to a hosted home, and waits for its answer.

The command is stored in PostgreSQL. Temporal is only asked to wake the home, so it never sees what people
wrote. The `fleet-command` chart decides what becomes of the command, and `holding.py` has the worker's side.
"""

import contextlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from watchbill.errors import InputError, NotFound, Refused, StoreError, WatchbillError
from watchbill.fleet import command_steps
from watchbill.fleet.database import Database
from watchbill.values import Json

EXPIRY = timedelta(seconds=60)
"""How long a command waits for a worker to take it. It outlasts a failover."""
POLL_SECONDS = 0.1
_ERRORS = (NotFound, InputError, Refused, WatchbillError)
_UNANSWERED = {
    "cut-off": "The home took the command, but its worker stopped before it answered. "
    "The work goes on: see `watchbill runs`.",
    "withdrawn": f"No worker took the command within {EXPIRY.seconds} seconds, and nothing was changed. "
    "Check that `watchbill fleet worker` runs.",
}
"""What the sender is told in the states that no answer can follow."""

_THIS = "id = %(id)s"
_POST = f"""
INSERT INTO watchbill.commands (id, home, state, expires, request)
VALUES (%(id)s, %(home)s, '{command_steps.INITIAL}', now() + %(expiry)s, %(request)s)
"""
_POLL = f"""
WITH stepped AS ({command_steps.statement("sender_polled", _THIS)})
SELECT coalesce((SELECT state FROM stepped), state), answer FROM watchbill.commands WHERE {_THIS}
"""
_TEMPORAL_FAILED = command_steps.statement("temporal_failed", _THIS)
_LEAVE = command_steps.statement("sender_left", _THIS)


def error_answer(error: WatchbillError) -> Json:
    """The answer from which `send` raises that error again."""
    kind = next(kind for kind in _ERRORS if isinstance(error, kind))
    return {"error": kind.__name__, "detail": str(error)}


def send(
    database: Database, home: UUID, operation: str, arguments: Json, request_wake: Callable[[], None]
) -> Any:
    """The operation's answer. It raises what the operation raised."""
    id = uuid4()
    try:
        database.query(_POST, id=id, home=home, expiry=EXPIRY, request=json.dumps([operation, arguments]))
        try:
            request_wake()
        except WatchbillError as error:
            # If it takes no step, the home was awake and has taken it.
            if database.query(_TEMPORAL_FAILED, id=id):
                raise WatchbillError(f"{error} Nothing was changed.") from None
        answer = _await_answer(database, id)
    finally:
        with contextlib.suppress(StoreError):
            database.query(_LEAVE, id=id)
    if "error" in answer:
        raise next(kind for kind in _ERRORS if kind.__name__ == answer["error"])(answer["detail"])
    return answer["value"]


def _await_answer(database: Database, id: UUID) -> Json:
    while rows := database.query(_POLL, lambda: True, id=id):
        [(state, answer)] = rows
        if state == "answered":
            decoded: Json = json.loads(answer)
            return decoded
        if state in _UNANSWERED:
            raise WatchbillError(_UNANSWERED[state])
        time.sleep(POLL_SECONDS)
    raise WatchbillError("The home was removed, or the answer was left too long. See `watchbill status`.")
