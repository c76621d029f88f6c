"""One connection to an MCP server. The SDK must be entered and left by one task, so it has its own."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from watchbill.adapters.children import Child, child_environment, running
from watchbill.adapters.programs import last_line
from watchbill.adapters.secrets import read_secret
from watchbill.adapters.tools import limits
from watchbill.adapters.tools.pipes import over_pipes
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure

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
        self._server: Child | None = None
        self._body: _Bounded | None = None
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
        # Unlike `Task.cancel`, this leaves the server's process its time to exit.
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
        environment = child_environment(self._config.pass_env)
        self._server = await stack.enter_async_context(
            running(self._config.command, self._folder, environment, max_output=limits.MAX_MESSAGE_BYTES)
        )
        return over_pipes(self._server)

    async def _over_http(self, stack: AsyncExitStack) -> Any:
        assert self._config.url
        token = read_secret(self._config.token_env, None)
        http = httpx2.AsyncClient(
            # Uncompressed, so that the bound on what is received is one on memory.
            headers={"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {}),
            # How long a call may take is for the run's stall limit to say.
            timeout=httpx2.Timeout(limits.CONNECT_SECONDS, read=None),
            event_hooks={"response": [self._note_status, self._bound]},
        )
        await stack.enter_async_context(http)
        return streamable_http_client(
            self._config.url, http_client=http, max_sse_event_size=limits.MAX_MESSAGE_BYTES
        )

    async def _note_status(self, response: httpx2.Response) -> None:
        """The SDK's errors leave the status out."""
        if response.request.method == "POST":
            self._status = response.status_code

    async def _bound(self, response: httpx2.Response) -> None:
        """The SDK bounds the events of a stream, but reads any other answer whole."""
        if not (response.is_success and "text/event-stream" in response.headers.get("content-type", "")):
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = self._body = _Bounded(response.stream)

    def _explain(self, error: BaseException) -> Failure:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        subject, check = self._subject, "Check its entry in [tools], and that it runs."
        if isinstance(error, Failure):
            return error
        if any(read and read.overflowed for read in (self._server, self._body)):
            return Failure(f"{subject} sent a message of over 16 MB.", remedy="Make it send less.")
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
                said = self._server and last_line(self._server.stderr.decode(errors="replace"))
                ending = f": {said}" if said else "."
                return Failure(f"{subject} stopped or cannot be reached{ending}", "transient", remedy=check)
            case OSError():
                return Failure(f"{subject} cannot be started: {error.strerror}.", remedy=check)
            case MCPError():
                return Failure(f"{subject} reported an error: {last_line(error.message)}", remedy=check)
        return Failure(f"{subject} gave an answer that is not valid MCP.", remedy=check)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream, self.overflowed = stream, False

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > limits.MAX_MESSAGE_BYTES:
                self.overflowed = True
                raise httpx2.ReadError("The answer is too long.")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
