"""One connection to an MCP server. The SDK must be entered and left by one task, so it has its own."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from watchbill.adapters.programs import child_environment, last_line
from watchbill.adapters.secrets import read_secret
from watchbill.adapters.tools import limits
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure

MAX_KEPT_STDERR_BYTES = 65_536

# Without a handler, Python prints the SDK's tracebacks, which quote whatever a server sent.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Session:
    def __init__(self, name: str, config: ToolConfig, folder: Path) -> None:
        self._subject, self._config, self._folder = f"The tool server {name}", config, folder
        self.retired = False
        """It takes no new request, and ends when those under way have."""
        self._users = 0
        self._client: Client | None = None
        self._ended_by: Exception | None = None
        self._status = 200
        self._stderr = _Tail()
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope()
        self.task = asyncio.create_task(self._hold())

    @asynccontextmanager
    async def client(self) -> AsyncIterator[Client]:
        self._users += 1
        try:
            async with asyncio.timeout(limits.CONNECT_SECONDS):
                await self._settled.wait()
            if self._client is None:
                raise self._ended_by or ConnectionError()
            yield self._client
        except BaseException as error:
            # After a cancelled call too: the server may be stuck in it.
            self.retired = True
            if isinstance(error, Exception):
                raise self._explain(error) from None
            raise
        finally:
            self._users -= 1
            if self.retired and not self._users:
                self.end()

    def end(self) -> None:
        # Unlike `Task.cancel`, this lets the SDK finish stopping the server's process.
        self._scope.cancel()

    async def _hold(self) -> None:
        try:
            with self._scope:
                async with AsyncExitStack() as stack:
                    transport = await (self._over_http if self._config.url else self._over_pipes)(stack)
                    self._client = await stack.enter_async_context(Client(transport, cache=None))
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._ended_by = error
        finally:
            self._client, self.retired = None, True
            self._settled.set()

    async def _over_pipes(self, stack: AsyncExitStack) -> Any:
        assert self._config.command
        program, *arguments = self._config.command
        environment = child_environment(self._config.pass_env)
        server = StdioServerParameters(command=program, args=arguments, env=environment, cwd=self._folder)
        reading, writing = os.pipe()
        stderr = stack.enter_context(os.fdopen(writing, "w"))
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: self._stderr, os.fdopen(reading, "rb")
        )
        stack.callback(pipe.close)
        return stdio_client(server, errlog=stderr)

    async def _over_http(self, stack: AsyncExitStack) -> Any:
        assert self._config.url
        token = read_secret(self._config.token_env, None)
        http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"} if token else {},
            # How long a call may take is for the run's stall limit to say.
            timeout=httpx2.Timeout(limits.CONNECT_SECONDS, read=None),
            event_hooks={"response": [self._note_status]},
        )
        await stack.enter_async_context(http)
        return streamable_http_client(
            self._config.url, http_client=http, max_sse_event_size=limits.MAX_EVENT_BYTES
        )

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave the status out."""
        if response.request.method == "POST":
            self._status = response.status_code

    def _explain(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        subject, check = self._subject, "Check its entry in [tools], and that it runs."
        if isinstance(error, Failure):
            return error
        if self._status in (401, 403):
            remedy = f"Put a valid token in {self._config.token_env or 'a variable that token_env names'}."
            return Failure(f"{subject} refused access (HTTP {self._status}).", "signed_out", remedy=remedy)
        if self._status == 429 or self._status >= 500:
            cause = f"{subject} answered HTTP {self._status}."
            return Failure(cause, "rate_limit" if self._status == 429 else "transient", remedy=check)
        match error:
            case TimeoutError():
                return Failure(f"{subject} did not answer in time.", "transient", remedy=check)
            case ConnectionClosedError() | SessionNotFoundError() | ConnectionError() | httpx2.RequestError():
                said = last_line(self._stderr.kept.decode(errors="replace"))
                ending = f": {said}" if said else "."
                return Failure(f"{subject} stopped or cannot be reached{ending}", "transient", remedy=check)
            case OSError():
                return Failure(f"{subject} cannot be started: {error.strerror}.", remedy=check)
            case MCPError():
                return Failure(f"{subject} reported an error: {last_line(error.message)}", remedy=check)
        return Failure(f"{subject} gave an answer that is not valid MCP.", remedy=check)


class _Tail(asyncio.Protocol):
    """The end of a server's standard error, to say why it stopped."""

    kept = b""

    def data_received(self, data: bytes) -> None:
        self.kept = (self.kept + data)[-MAX_KEPT_STDERR_BYTES:]
