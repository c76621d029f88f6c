"""Wraps any toolset: applies the config's settings for each tool, and limits its results."""

import asyncio
import json
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

from pydantic import TypeAdapter

from watchbill.adapters.protocols import Toolset
from watchbill.adapters.secrets import redact
from watchbill.adapters.tools import limits
from watchbill.config.tools import ToolConfig
from watchbill.values import Failure, Json, ToolSpec

log = logging.getLogger("watchbill")
_LISTING = TypeAdapter(list[ToolSpec])


class CheckedToolset:
    def __init__(self, name: str, config: ToolConfig, origin: Toolset) -> None:
        self._entry, self._config, self._origin = f"[tools.{name}]", config, origin
        self._own_names: dict[str, str] = {}
        """A tool's name for the model → its name at its origin."""

    async def tools(self) -> Sequence[ToolSpec]:
        specs = self._readable(await self._origin.tools())
        self._require_named_tools([spec.name for spec in specs])
        offered: dict[str, ToolSpec] = {}
        for spec in specs:
            # MCP allows names, such as "files.read", that make a provider refuse the whole request.
            offered.setdefault(re.sub(r"[^A-Za-z0-9_-]", "_", spec.name)[: limits.MAX_NAME_CHARACTERS], spec)
        self._own_names = {name: spec.name for name, spec in offered.items()}
        return [
            replace(self._config.mark(spec), name=name, description=redact(spec.description))
            for name, spec in offered.items()
        ]

    def _readable(self, listed: Sequence[ToolSpec]) -> list[ToolSpec]:
        try:
            listing = _LISTING.dump_json(list(listed), warnings="error").decode()
            specs = _LISTING.validate_python(json.loads(listing))
        except (TypeError, ValueError):
            raise Failure(f"{self._entry} listed something other than tools.") from None
        if len(specs) > limits.MAX_TOOLS or len(listing) > limits.MAX_LISTING_CHARACTERS:
            raise Failure(
                f"{self._entry} lists over {limits.MAX_TOOLS} tools, "
                f"or over {limits.MAX_LISTING_CHARACTERS:,} characters about them.",
                remedy="Make it offer fewer.",
            )
        return specs

    def _require_named_tools(self, present: list[str]) -> None:
        """A typo in `needs_approval` would otherwise let the real tool run unasked."""
        for key, name in self._config.named_tools():
            if name not in present:
                close = get_close_matches(name, present, n=1)
                raise Failure(
                    f"{self._entry} has no tool {name!r}, which its {key} names.",
                    remedy=f"Did you mean {close[0]!r}?" if close else "Correct the name, or take it out.",
                )

    async def call(self, name: str, arguments: Json) -> str:
        result: object = await self._origin.call(self._own_names.get(name, name), arguments)
        if not isinstance(result, str):
            raise Failure(f"The tool {name} returned {type(result).__name__}, not text.")
        if len(result) > limits.MAX_RESULT_CHARACTERS:
            raise Failure(
                f"The tool {name} returned over {limits.MAX_RESULT_CHARACTERS:,} characters.",
                remedy="Make it return less.",
            )
        # Half a surrogate pair could be neither stored nor sent.
        return result.encode(errors="replace").decode()

    async def close(self) -> None:
        """Never raises, so that a reload or a stop goes on."""
        try:
            async with asyncio.timeout(limits.CLOSE_SECONDS):
                await self._origin.close()
        except (Failure, TimeoutError):
            log.warning("%s did not close properly.", self._entry)
