"""The HTTP server. It limits the number of connections, and drops clients that stall."""

import asyncio
import contextlib
import resource
import socket
from collections.abc import Iterator

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 256
"""Or a quarter of the files that the process may open. Others wait in the system's queue."""
BACKLOG = 2_048
MAX_REQUESTS = 1_000
"""Under way at once, counting those whose client has left. Others get a 503."""
PATIENCE = 15.0
"""Seconds for a client to send a request's head or `STEP` more bytes, or to read some of its answer."""
PATIENCE_WHEN_FULL = 1.0
STEP = 16_384


class _Connection(H11Protocol):
    _received = 0
    _progress: object = None
    _since = 0.0

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def held_up_for(self, now: float) -> float:
        """By its client, as far as earlier calls have seen."""
        cycle, unsent = self.cycle, self.transport.get_write_buffer_size()
        working = cycle and not (cycle.response_complete or cycle.more_body or unsent)
        progress = cycle, self._received // STEP, unsent
        if working or progress != self._progress:
            self._progress, self._since = progress, now
        return now - self._since


class Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, listener: socket.socket, stop: asyncio.Event) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                http=_Connection,
                interface="asgi3",
                log_config=None,
                access_log=False,
                date_header=False,
                lifespan="off",
                ws="none",
                limit_concurrency=MAX_REQUESTS,
                timeout_graceful_shutdown=2,
            )
        )
        self._listener, self._stop = listener, stop
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        self._most = MAX_CONNECTIONS if files == resource.RLIM_INFINITY else min(MAX_CONNECTIONS, files // 4)
        self._in_use = asyncio.Event()

    async def run_until_stopped(self) -> None:
        await self.serve(sockets=[])  # Uvicorn would accept every connection that comes.

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second, which is most of what an idle service would cost."""
        self._listener.setblocking(False)
        with self._listener:
            async with asyncio.TaskGroup() as group:
                tasks = group.create_task(self._accept()), group.create_task(self._close_held_up())
                await self._stop.wait()
                for task in tasks:
                    task.cancel()

    @property
    def _full(self) -> bool:
        return len(self.server_state.connections) >= self._most

    async def _accept(self) -> None:
        loop = asyncio.get_running_loop()
        while True:
            while self._full:
                await asyncio.sleep(0.02)
            try:
                accepted, _ = await loop.sock_accept(self._listener)
                # Or a reply's body would wait 40 ms for the client to acknowledge its head.
                accepted.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                await loop.connect_accepted_socket(
                    lambda: _Connection(self.config, self.server_state, {}), accepted
                )
            except OSError:  # The client has left, or no file is free just now.
                await asyncio.sleep(0.1)
            self._in_use.set()

    async def _close_held_up(self) -> None:
        clock = asyncio.get_running_loop().time
        while await self._in_use.wait():
            await asyncio.sleep(PATIENCE_WHEN_FULL / 2)
            patience = PATIENCE_WHEN_FULL if self._full else PATIENCE
            for connection in list(self.server_state.connections):
                if isinstance(connection, _Connection) and connection.held_up_for(clock()) >= patience:
                    connection.transport.abort()
            if not self.server_state.connections:
                self._in_use.clear()

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again as it ends, before the driver has stopped."""
        yield
