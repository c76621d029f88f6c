"""A hosted home on a real PostgreSQL. The test stands in for Temporal, and moves the clock."""

import asyncio
import threading
from dataclasses import replace

from tests.support.driving import Clock
from watchbill.fleet import inbox
from watchbill.fleet.holding import HeldStore
from watchbill.fleet.settings import Settings
from watchbill.fleet.store import PostgresStore
from watchbill.fleet.waking import wake

HOURLY = '[routines.job]\nevery = "1h"\nprompt = "Report."\n'


class Home:
    def __init__(self, database, threads, id):
        self.database, self.threads, self.clock = database, threads, Clock()
        self.id = id
        self.store, self.stopping = PostgresStore(database, self.id), threading.Event()

    def wake(self):
        return asyncio.run(wake(self.database, self.id, self.stopping.is_set, self.clock))

    def begin_first_slot(self):
        self.clock.now = self.wake()
        return self.threads.submit(self.wake)

    def send(self, operation, **arguments):
        """Returns, with the answer still to come, once the command is in the inbox."""
        posted = threading.Event()
        answer = self.threads.submit(inbox.send, self.database, self.id, operation, arguments, posted.set)
        assert posted.wait(30)
        return answer

    def taken_over(self):
        self.store.query("UPDATE watchbill.homes SET held_until = '2000-01-01' WHERE id = %(home)s")
        return HeldStore(self.database, self.id, lambda: False)

    def outcomes(self):
        return [line["outcome"] for line in self.store.history() if line["type"] == "run"]

    def events(self):
        return [line.get("event") for line in self.store.journal()]

    def column(self, name):
        return self.store.query(f"SELECT {name} FROM watchbill.homes WHERE id = %(home)s")[0][0]

    def change(self, **changes):
        """Its settings, unchecked."""
        key = self.column("key_id")
        settings = replace(Settings.unsealed(key, self.id, self.column("sealed")), **changes)
        self.store.query(
            "UPDATE watchbill.homes SET sealed = %(sealed)s, revision = revision + 1 WHERE id = %(home)s",
            sealed=settings.sealed(key, self.id),
        )
