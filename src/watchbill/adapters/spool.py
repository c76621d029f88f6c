"""A stream that is written by a thread of its own, so that a reader that stops holds nothing up."""

import asyncio
import io
import logging
import os
import select
import threading
from collections import deque
from concurrent.futures import Future
from typing import BinaryIO, TextIO

from watchbill.adapters.threads import in_thread

log = logging.getLogger("watchbill")

MAX_WAITING_BYTES = 4_000_000


class Spool(io.TextIOBase):
    """What does not fit is dropped, and counted in the log once there is room again."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._descriptor = stream, stream.fileno()
        self._chunks: deque[tuple[bytearray, Future[None] | None]] = deque()
        self._waiting = self._dropped = 0
        # Reentrant, since a warning or a signal's handler may print in the middle of a write.
        self._changed = threading.Condition(threading.RLock())
        stream.flush()
        threading.Thread(target=self._pour, name="watchbill-output", daemon=True).start()

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding

    @property
    def buffer(self) -> BinaryIO:
        return self._stream.buffer

    def fileno(self) -> int:
        return self._descriptor

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        with self._changed:
            if self._waiting > MAX_WAITING_BYTES:
                self._dropped += text.count("\n")
            else:
                self._add(text, None)
        return len(text)

    def write_surely(self, text: str) -> Future[None]:
        """It is never dropped. The future is done once it is written, and all before it."""
        written: Future[None] = Future()
        with self._changed:
            self._add(text, written)
        return written

    def _add(self, text: str, written: Future[None] | None) -> None:
        data = text.encode(self.encoding, "backslashreplace")
        self._waiting += len(data)
        if not written and self._chunks and not self._chunks[-1][1]:
            self._chunks[-1][0].extend(data)
        else:
            self._chunks.append((bytearray(data), written))
        self._changed.notify()

    def _pour(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._chunks)
                data, written = self._chunks.popleft()
            error = self._write_all(memoryview(data))
            with self._changed:
                self._waiting -= len(data)
                dropped, self._dropped = self._dropped, 0
            if dropped:
                log.warning("output_dropped", extra={"fields": {"lines": dropped}})
            if written:
                written.set_exception(error) if error else written.set_result(None)

    def _write_all(self, data: memoryview) -> OSError | None:
        # Not through the stream: Python's exit would wait for its lock.
        while data:
            try:
                data = data[os.write(self._descriptor, data) :]
            except BlockingIOError:
                select.select([], [self._descriptor], [])
            except OSError as error:
                return error
        return None


async def print_surely(text: str, stream: TextIO) -> None:
    """Returns once it is written, and raises what writing raises."""
    target: object = stream
    if isinstance(target, Spool):
        await asyncio.shield(asyncio.wrap_future(target.write_surely(text)))
    else:
        await in_thread(lambda: print(text, end="", file=stream, flush=True))
