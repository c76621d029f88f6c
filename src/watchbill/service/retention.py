"""Deletes journal, history and threads that are older than their `keep_…` limits."""

import logging
from datetime import datetime, timedelta

from watchbill.adapters.programs import in_thread
from watchbill.engine.view import EPOCH, View
from watchbill.errors import StoreError
from watchbill.store.base import Store

log = logging.getLogger("watchbill")

SWEEP_EVERY = timedelta(hours=1)


class Retention:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._swept = EPOCH

    async def sweep_if_due(self, view: View, now: datetime) -> None:
        """Call it between ticks, so that no run takes up a thread while it is swept."""
        if timedelta() <= now - self._swept < SWEEP_EVERY:
            return
        self._swept = now
        limits, tables = view.limits, view.tables
        spans = (limits.keep_journal, limits.keep_history, limits.keep_threads)
        # A parked run goes on from its thread, and so does a chief's retry.
        in_use = {run.thread for run in tables.runs.values()}
        in_use.update(tables.failed_threads, (incident.thread for incident in tables.incidents.values()))
        try:
            await in_thread(self._store.sweep, *(now - min(span, now - EPOCH) for span in spans), in_use)
        except Exception as error:  # An old line that is damaged must not stop today's work.
            known = isinstance(error, StoreError)
            cause = str(error) if known else "A stored line is damaged. Run `watchbill doctor`."
            log.warning("Old records could not be removed. %s", cause, exc_info=not known)
