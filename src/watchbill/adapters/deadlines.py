"""Deadlines for reading a source. A thread cannot be cancelled, so each source stops itself."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from time import monotonic

from watchbill.values import Failure

DEFAULT_SECONDS = 60
"""For a call that was given no limit."""
# As shares of the limit, so that what was read is handed back before the caller gives up.
_NEAR, _OVER = 0.5, 0.9


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds, self._start = seconds, monotonic()
        self._abandoned = False
        self._stoppers: list[Callable[[], object]] = []

    def left(self) -> float:
        return 0 if self._abandoned else max(0, self._start + _OVER * self.seconds - monotonic())

    def is_near(self) -> bool:
        """It is time to begin no further piece of work."""
        return self._abandoned or monotonic() >= self._start + _NEAR * self.seconds

    def is_over(self) -> bool:
        return not self.left()

    def check(self, what: str) -> None:
        if self.is_over():
            raise too_slow(what)

    def abandon(self) -> None:
        self._abandoned = True
        for stop in list(self._stoppers):
            stop()

    @contextmanager
    def interrupting(self, stop: Callable[[], object]) -> Iterator[None]:
        """Calls `stop` from another thread, perhaps twice, if the time runs out inside the block."""
        self._stoppers.append(stop)
        timer = threading.Timer(self.left(), stop)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self._stoppers.remove(stop)


def too_slow(what: str) -> Failure:
    remedy = "If this lasts, make it smaller, or raise source_timeout under [limits]."
    return Failure(f"{what} could not be read in time.", "transient", remedy=remedy)


_current = ContextVar[Deadline | None]("deadline", default=None)


def current_deadline() -> Deadline:
    return _current.get() or Deadline(DEFAULT_SECONDS)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For the sources called in the block, also through `in_thread`. Leaving the block stops them."""
    deadline = Deadline(seconds)
    token = _current.set(deadline)
    try:
        yield
    finally:
        _current.reset(token)
        deadline.abandon()


@contextmanager
def cutting_off(deadline: Deadline) -> Iterator[Callable[[socket.socket], None]]:
    """Gives a function to call with each new connection. The newest is shut down when the time is over.

    A socket's own timeout starts again with every byte, so it never ends an answer that trickles.
    """
    held: list[socket.socket] = []
    lock = threading.RLock()

    def release() -> None:
        with lock:
            while held:
                held.pop().close()

    def cut() -> None:
        with lock, suppress(OSError):
            for connection in held:
                connection.shutdown(socket.SHUT_RDWR)

    def watch(connection: socket.socket) -> None:
        with lock:
            release()
            held.append(connection.dup())  # TLS takes the descriptor away from the original.
            if deadline.is_over():
                cut()

    try:
        with deadline.interrupting(cut):
            yield watch
    finally:
        release()
