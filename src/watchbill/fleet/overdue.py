"""Finds homes that have missed their wake, as after Temporal lost its data, and requests one for each."""

from datetime import timedelta
from functools import partial

from temporalio.client import Client

from watchbill.adapters.programs import in_thread
from watchbill.fleet import temporal
from watchbill.fleet.database import Database
from watchbill.fleet.store import PAGE

EVERY = timedelta(minutes=5)
OVERDUE = """(
    coalesce(held_until, '-infinity') < now() - interval '1 minute'
    AND coalesce(next_wake, swept + interval '2 days') < now() - interval '5 minutes'
)"""

_TAKE_TURN = """
UPDATE watchbill.version SET patrolled = now()
WHERE patrolled IS NULL OR patrolled < now() - %(every)s RETURNING number
"""
_FIND = f"""
SELECT id, name FROM watchbill.homes WHERE name > %(after)s AND {OVERDUE} ORDER BY name LIMIT {PAGE}
"""


async def wake_overdue_homes(database: Database, client: Client) -> int:
    """How many it found. Every worker calls this, and only one in each period of `EVERY` searches."""
    found, after = 0, ""
    if await in_thread(partial(database.query, _TAKE_TURN, every=EVERY)):
        while rows := await in_thread(partial(database.query, _FIND, after=after)):
            for id, _ in rows:
                await temporal.request_wake(client, id)
            found, after = found + len(rows), rows[-1][1]
    return found
