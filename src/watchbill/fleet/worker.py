"""A worker process: it runs homes' workflows and their wakes for as long as it is up."""

import asyncio
import contextlib
import logging
import signal
import time
from datetime import timedelta
from uuid import UUID

from temporalio import activity
from temporalio.client import Client
from temporalio.exceptions import ApplicationError
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from watchbill.adapters.programs import in_thread
from watchbill.errors import WatchbillError
from watchbill.fleet import database, guarding, overdue, rekeying, temporal, upgrading
from watchbill.fleet.keys import Keys
from watchbill.fleet.waking import wake
from watchbill.fleet.workflow import TASK_QUEUE, HomeWorkflow
from watchbill.service.driver import STOP_GRACE

log = logging.getLogger("watchbill")

HEARTBEAT = timedelta(seconds=2)
RETRY_SECONDS = 2
OVERDUE_CHECK_SECONDS = 60
"""How often a worker asks whether it is time to search for overdue homes."""


class Wakes:
    """The activity that a home's workflow calls for each wake."""

    def __init__(self, postgres: database.Database, stopping: asyncio.Event) -> None:
        self._postgres, self._stopping = postgres, stopping

    @activity.defn(name="wake")
    async def wake(self, home: str) -> float | None:
        began, fields = time.monotonic(), {"id": home, "attempt": activity.info().attempt}
        waking = asyncio.create_task(wake(self._postgres, UUID(home), self._stopping.is_set))
        while not waking.done():
            activity.heartbeat()
            # Temporal cancels what it has lost sight of, as after its own outage. The work goes on for as
            # long as PostgreSQL says that the home is still this wake's.
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.wait([waking], timeout=HEARTBEAT.total_seconds())
        if error := waking.exception():
            if isinstance(error, WatchbillError):
                log.warning("wake_failed", extra={"fields": fields | {"cause": str(error)}})
            else:
                log.error("wake_failed", extra={"fields": fields}, exc_info=error)
            # Its message could quote a person's text, and would be kept in the workflow's history.
            raise ApplicationError(type(error).__name__)
        log.debug("woke", extra={"fields": fields | {"seconds": round(time.monotonic() - began, 3)}})
        moment = waking.result()
        return moment.timestamp() if moment else None


async def work(wakes: int, connections: int) -> None:
    """Until SIGINT or SIGTERM. Runs that are cut off then go on elsewhere, and have not crashed."""
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)  # Failed wakes are logged above.
    stopping, keys = asyncio.Event(), Keys()
    guarding.operator_allows()  # A slip in it would fail every wake.
    with contextlib.closing(database.Database(connections)) as postgres:
        client = await _wait_for_servers(postgres, keys)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopping.set)
        async with Worker(
            client,
            task_queue=TASK_QUEUE,
            workflows=[HomeWorkflow],
            activities=[Wakes(postgres, stopping).wake],
            # The sandbox would import the workflow's module anew for each home.
            workflow_runner=UnsandboxedWorkflowRunner(),
            max_concurrent_activities=wakes,
            max_heartbeat_throttle_interval=HEARTBEAT,
            # How long Temporal keeps a workflow's next step for a worker that may have died.
            sticky_queue_schedule_to_start_timeout=HEARTBEAT,
            graceful_shutdown_timeout=timedelta(seconds=2 * STOP_GRACE),
        ):
            log.info("worker_started", extra={"fields": {"wakes": wakes, "connections": connections}})
            searching = asyncio.create_task(_keep_waking_overdue_homes(postgres, client))
            await stopping.wait()
            searching.cancel()


async def _keep_waking_overdue_homes(postgres: database.Database, client: Client) -> None:
    while True:
        try:
            if found := await overdue.wake_overdue_homes(postgres, client):
                log.warning("overdue", extra={"fields": {"homes": found}})
        except WatchbillError as error:
            log.warning("patrol_failed", extra={"fields": {"cause": str(error)}})
        await asyncio.sleep(OVERDUE_CHECK_SECONDS)


async def _wait_for_servers(postgres: database.Database, keys: Keys) -> Client:
    while True:
        try:
            client = await temporal.connect()
            await in_thread(upgrading.prepare, postgres)
            await in_thread(rekeying.current_key, postgres, keys)
            return client
        except (database.Unreachable, temporal.Unreachable) as error:
            log.warning("waiting", extra={"fields": {"cause": str(error)}})
            await asyncio.sleep(RETRY_SECONDS)
