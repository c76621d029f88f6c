"""MCP over a child's standard input and output.

The SDK's own transport starts a process that the guardian does not know, and reads lines of any length.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from mcp import types
from mcp.shared.message import SessionMessage

from watchbill.adapters.children import Child

EXIT_SECONDS = 2.0
"""For a server to end by itself once its input is closed, and as long again after SIGTERM."""


@asynccontextmanager
async def over_pipes(server: Child) -> AsyncIterator[Any]:
    heard, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, said = anyio.create_memory_object_stream[SessionMessage]()

    async def listen() -> None:
        with heard, suppress(anyio.BrokenResourceError):
            while (line := await server.read_line()) is not None:
                await heard.send(_parsed(line))

    async def speak() -> None:
        async for each in said:
            if not server.stdin.is_closing():
                text = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                server.stdin.write(text.encode() + b"\n")

    with heard, incoming, outgoing, said:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(listen)
            tasks.start_soon(speak)
            try:
                yield incoming, outgoing
            finally:
                tasks.cancel_scope.cancel()
                await _ask_to_exit(server)


def _parsed(line: bytes) -> SessionMessage | Exception:
    try:
        text = line.decode(errors="replace")
        return SessionMessage(types.jsonrpc_message_adapter.validate_json(text, by_name=False))
    except ValueError as error:
        return error


async def _ask_to_exit(server: Child) -> None:
    for ask in (server.stdin.close, server.terminate):
        ask()
        with anyio.move_on_after(EXIT_SECONDS, shield=True):
            await server.until(lambda: server.exited)
            return
