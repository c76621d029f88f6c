"""A home's workflow: wake it, sleep until its next moment or until a wake is requested, and repeat.

Running workflows are replayed through this code, so a change to it needs `workflow.patched`.
Their histories hold the home's random id and times, and nothing else.
"""

import contextlib
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

TASK_QUEUE = "watchbill"
WAKE_SIGNAL = "ring"
"""The histories of running workflows hold this name."""
WAKES_PER_HISTORY = 50
HEARTBEAT_TIMEOUT = timedelta(seconds=10)
LONGEST_WAKE = timedelta(days=30)
LONGEST_SLEEP = timedelta(days=1)
"""So that old lines are swept even from a home with nothing to do."""
_RETRIES = RetryPolicy(initial_interval=timedelta(seconds=1), maximum_interval=timedelta(seconds=15))


@workflow.defn(name="watchbill.home")
class HomeWorkflow:
    def __init__(self) -> None:
        self._wake_requested = False

    @workflow.signal(name=WAKE_SIGNAL)
    def request_wake(self) -> None:
        self._wake_requested = True

    @workflow.run
    async def run(self, home: str) -> None:
        for _ in range(WAKES_PER_HISTORY):
            self._wake_requested = False
            moment: float | None = await workflow.execute_activity(
                "wake",
                home,
                start_to_close_timeout=LONGEST_WAKE,
                heartbeat_timeout=HEARTBEAT_TIMEOUT,
                retry_policy=_RETRIES,
            )
            longest = LONGEST_SLEEP.total_seconds()
            seconds = longest if moment is None else min(moment - workflow.time(), longest)
            if seconds > 0:
                with contextlib.suppress(TimeoutError):
                    await workflow.wait_condition(lambda: self._wake_requested, timeout=seconds)
            if workflow.info().is_continue_as_new_suggested():
                break
        # A history begins with a wake, which serves any request that came too late for this one.
        workflow.continue_as_new(home)
