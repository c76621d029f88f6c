"""The tools of an MCP server. A listing may be asked for again; a call never is."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path

from mcp import Client, types
from mcp.shared.exceptions import MCPError

from watchbill.adapters.tools import limits
from watchbill.adapters.tools.session import Session
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure, Json, ToolSpec


class ServerToolset:
    def __init__(self, name: str, config: ToolConfig, folder: Path) -> None:
        self._name, self._config, self._folder = name, config, folder
        self._sessions: list[Session] = []
        """The current one last, after retired ones that have yet to end."""
        self._closed = False

    @property
    def _connected(self) -> bool:
        return bool(self._sessions) and not self._sessions[-1].retired

    def _session(self) -> Session:
        if self._closed:
            raise Failure(f"The tool server {self._name} was closed by a reload or a stop.", "transient")
        if not self._connected:
            ending = [session for session in self._sessions if not session.task.done()]
            self._sessions = [*ending, Session(self._name, self._config, self._folder)]
        return self._sessions[-1]

    async def tools(self) -> Sequence[ToolSpec]:
        may_have_died_unnoticed = self._connected
        try:
            return await self._list()
        except Failure as failure:
            if not may_have_died_unnoticed or failure.kind == "rate_limit":
                raise
        return await self._list()

    async def _list(self) -> list[ToolSpec]:
        async with self._session().client() as client, asyncio.timeout(limits.CONNECT_SECONDS):
            return [_spec(tool) for tool in await self._read_pages(client)]

    async def _read_pages(self, client: Client) -> list[types.Tool]:
        tools, cursor = [], None
        for _ in range(limits.MAX_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            cursor = page.next_cursor
            if not cursor or len(tools) > limits.MAX_TOOLS:
                return tools
        raise Failure(f"The tool list of {self._name} goes on for over {limits.MAX_PAGES} pages.")

    async def call(self, name: str, arguments: Json) -> str:
        async with self._session().client() as client:
            try:
                # `client.call_tool` would send the call again after some answers.
                result = await client.session.call_tool(name, arguments)
            except MCPError as error:
                if error.code != types.INVALID_PARAMS:
                    raise
                return f"Error: {error.message}"
        text = "\n".join(map(_text, result.content))
        if not text and result.structured_content is not None:
            text = json.dumps(result.structured_content, ensure_ascii=False)
        return f"Error: {text}" if result.is_error else text

    async def close(self) -> None:
        self._closed = True
        for session in self._sessions:
            session.end()
        if self._sessions:
            await asyncio.wait([session.task for session in self._sessions])


def _spec(tool: types.Tool) -> ToolSpec:
    hints_read_only = tool.annotations is not None and tool.annotations.read_only_hint
    return ToolSpec(tool.name, tool.description or "", tool.input_schema, writes=not hints_read_only)


def _text(block: types.ContentBlock) -> str:
    match block:
        case (
            types.TextContent(text=text)
            | types.EmbeddedResource(resource=types.TextResourceContents(text=text))
        ):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"({block.type} left out)"
