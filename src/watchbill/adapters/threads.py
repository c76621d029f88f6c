"""Runs blocking calls on threads, and limits how many hung threads are left behind."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from watchbill.values import Failure

IDLE_THREAD_SECONDS = 60
MAX_HUNG_EACH = 4
MAX_HUNG = 64
"""From this many on, one hung thread is enough to refuse more of the same work."""

Result = TypeVar("Result")


async def in_thread(function: Callable[..., Result], *args: object, work: Hashable = None) -> Result:
    """Run a blocking function. Cancelling stops the wait, but a thread cannot be stopped.

    Unlike with `asyncio.to_thread`, one that hangs holds up neither other calls nor the process's exit.
    `work` names what could hang for good, such as the user's function. It is refused while too many do.
    """
    if work is not None:
        _hung.refuse_more_of(work)
    future: Future[Result] = Future()
    _threads.submit(partial(_settle, future, partial(copy_context().run, function, *args)))
    try:
        return await asyncio.wrap_future(future)
    finally:
        if work is not None and not future.cancel():
            _hung.count_until_done(work, future)


def _settle(future: Future[Result], function: Callable[[], Result]) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        future.set_result(function())
    except StopIteration:  # An asyncio future cannot carry it, and would never finish.
        future.set_exception(RuntimeError("StopIteration"))
    except BaseException as error:
        future.set_exception(error)


class _Hung:
    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    def refuse_more_of(self, work: Hashable) -> None:
        with self._lock:
            if self._counts[work] >= (MAX_HUNG_EACH if self._counts.total() < MAX_HUNG else 1):
                raise Failure(
                    "It was not started, since earlier calls of it still hang.",
                    remedy="Give it a timeout of its own, and restart Watchbill.",
                )

    def count_until_done(self, work: Hashable, future: Future[Result]) -> None:
        self._add(work, 1)
        future.add_done_callback(lambda _: self._add(work, -1))

    def _add(self, work: Hashable, number: int) -> None:
        with self._lock:
            self._counts += Counter({work: number})


class _DaemonThreads:
    """A job waits for a busy thread only if the system has no other to give.

    Threads are added one at a time, as each takes a job, so a burst of quick jobs needs only a few.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._alive = self._free = 0
        self._lock = threading.Lock()

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._keep_one_free()
            if not self._alive:
                raise Failure("The system has no thread to spare.", "transient", remedy="Check its memory.")
            self._jobs.put(job)

    def _keep_one_free(self) -> None:
        if not self._free:
            with suppress(RuntimeError):
                threading.Thread(target=self._work, name="watchbill-worker", daemon=True).start()
                self._alive += 1
                self._free = 1

    def _work(self) -> None:
        while self._do_next_job():
            pass

    def _do_next_job(self) -> bool:
        """False once the thread has been idle for long enough to end."""
        try:
            job = self._jobs.get(timeout=IDLE_THREAD_SECONDS)
        except Empty:
            with self._lock:
                needed = not self._jobs.empty()
                self._free -= not needed
                self._alive -= not needed
                return needed
        with self._lock:
            self._free -= 1
            if not self._jobs.empty():
                self._keep_one_free()
        job()
        with self._lock:
            self._free += 1
        return True


_hung = _Hung()
_threads = _DaemonThreads()
