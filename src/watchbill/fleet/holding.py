"""A wake's hold on its home. Temporal decides who runs; this makes sure that only the latest can write."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from watchbill.errors import HomeInUse
from watchbill.fleet import command_steps
from watchbill.fleet.database import Database, KeepTrying
from watchbill.fleet.settings import Settings
from watchbill.fleet.store import HELD, PostgresStore, Superseded
from watchbill.service.retention import SWEEP_EVERY
from watchbill.values import Json

HOLD = timedelta(seconds=8)
"""A wake that PostgreSQL saw this recently is left to finish, even if Temporal has lost sight of it.

It is shorter than the heartbeat timeout, so it never delays a failover.
"""

_ITS_COMMANDS = "home = (SELECT id FROM held)"
_CLAIM = f"""
WITH held AS (
    UPDATE watchbill.homes SET holder = %(holder)s, held_until = now() + %(hold)s
    WHERE id = %(home)s AND (holder IS NULL OR holder = %(holder)s OR held_until < now()) RETURNING *
), inherited AS ({command_steps.statement("home_claimed", _ITS_COMMANDS)}
), abandoned AS ({command_steps.statement("swept", _ITS_COMMANDS)})
SELECT name, key_id, sealed, revision, now() - swept FROM held
"""
_RENEW = f"""
WITH held AS (
    UPDATE watchbill.homes SET held_until = now() + %(hold)s WHERE {HELD}
    RETURNING id, key_id, sealed, revision
), taken AS ({command_steps.statement("wake_polled", _ITS_COMMANDS)})
SELECT revision, key_id, CASE WHEN revision <> %(revision)s THEN sealed END, taken.id, request
FROM held LEFT JOIN taken ON true ORDER BY place
"""
_ANSWER = f"""
WITH held AS (SELECT id FROM watchbill.homes WHERE {HELD} FOR SHARE)
{command_steps.statement("finished", f"id = %(id)s AND {_ITS_COMMANDS}")}
"""
_RELEASE = f"""
UPDATE watchbill.homes SET holder = NULL, held_until = NULL, next_wake = %(next_wake)s, trouble = %(trouble)s
WHERE {HELD}
"""


class HeldStore(PostgresStore):
    """The store of one wake. Making one claims the home, and takes over an earlier wake's commands."""

    def __init__(self, database: Database, home: UUID, keep_trying: KeepTrying) -> None:
        super().__init__(database, home, uuid4(), keep_trying)
        if not (rows := self.query(_CLAIM, hold=HOLD)):
            raise HomeInUse("An earlier wake is still at work, or this database has no such home.")
        [(self.name, key, sealed, self.revision, unswept)] = rows
        self._sealed = key, home, sealed
        self._settings: Settings | None = None
        self._swept_lately = unswept < SWEEP_EVERY
        self._taken: list[UUID] = []

    @property
    def settings(self) -> Settings:
        """Opened on first use, so that a wake without the key can still say so, and let go."""
        self._settings = self._settings or Settings.unsealed(*self._sealed)
        return self._settings

    def renew(self) -> list[tuple[UUID, str, Json]]:
        """Extends the hold, updates `settings`, and takes new commands, as (id, operation, arguments)."""
        if not (rows := self.query(_RENEW, hold=HOLD, known=self._taken, revision=self.revision)):
            raise Superseded
        self.revision, key, changed = rows[0][:3]
        if changed:
            self._sealed, self._settings = (key, self._sealed[1], changed), None
        commands = [(id, *json.loads(request)) for *_, id, request in rows if id]
        self._taken += [id for id, *_ in commands]
        return commands

    def confirm(self) -> None:
        """Raises unless this wake still holds the home."""
        if not self.query(f"SELECT FROM watchbill.homes WHERE {HELD}"):
            raise Superseded

    def answer(self, id: UUID, answer: Json) -> None:
        self.query(_ANSWER, id=id, answer=json.dumps(answer))

    def release(self, next_wake: datetime | None, trouble: str | None) -> None:
        """Lets go of the home. `fleet list` shows both values."""
        self.query(_RELEASE, next_wake=next_wake, trouble=trouble and json.dumps(trouble))

    def sweep(
        self,
        journal_before: datetime,
        history_before: datetime,
        threads_before: datetime,
        spared: Collection[str] = (),
    ) -> None:
        """Every new driver asks for one at once, however lately the last wake swept."""
        if not self._swept_lately:
            super().sweep(journal_before, history_before, threads_before, spared)
        self._swept_lately = False
