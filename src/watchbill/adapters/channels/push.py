"""Sends plain text to any service that Apprise knows.

Apprise loads all of its services to send to one, which would add a quarter to the service's memory for good.
So it runs in a child process, which lasts only while messages come. The URL is a secret, and goes by stdin.
"""

import asyncio
import json
from contextlib import AsyncExitStack
from pathlib import Path
from typing import cast

from watchbill.adapters import reach
from watchbill.adapters.children import Child, child_environment, running
from watchbill.adapters.secrets import harmless_variables, read_secret
from watchbill.config.channels import ChannelConfig
from watchbill.values import Failure, Json, Message

SENDER = "watchbill.adapters.channels.push_sender"
PROXY_VARIABLES = ("*_PROXY", "*_proxy")
"""Passed on even with a password in them."""
IDLE_SECONDS = 1.0
MAX_UNFINISHED = 1_000


class AppriseChannel:
    """Takes one message at a time."""

    def __init__(self, config: ChannelConfig) -> None:
        self._config = config
        self._sender: Child | None = None
        self._holding = AsyncExitStack()
        self._idle: asyncio.Task[None] | None = None
        self._parts_sent: dict[str, int] = {}
        """By the key of a message that has arrived in part."""

    async def send(self, message: Message) -> None:
        url = self._config.url or read_secret(self._config.url_env, None)
        request = {"url": url, "title": message.title, "text": message.text, "link": message.link}
        self._stay()
        try:
            failure = await self._ask(message.key, request)
        except BaseException as error:
            await self.close()  # Or its late answer would pass for the next message's.
            if isinstance(error, OSError | ValueError):
                remedy = "Run `watchbill doctor`, and check that the machine has memory to spare."
                raise Failure("Apprise's process gave no answer.", "transient", remedy=remedy) from None
            raise
        self._idle = asyncio.create_task(self._close_when_idle())
        if failure:
            raise Failure(**failure)
        self._parts_sent.pop(message.key, None)

    async def _ask(self, key: str, request: Json) -> Json | None:
        self._sender = sender = self._sender or await self._holding.enter_async_context(
            running(
                reach.python_module(SENDER),
                Path(),
                # It is our own code, which must find the same Python, network and desktop as the service.
                harmless_variables() | child_environment(also=PROXY_VARIABLES),
                max_output=65_536,
                hold=False,
            )
        )
        sender.stdin.write(json.dumps(request | {"skip": self._parts_sent.get(key, 0)}).encode() + b"\n")
        while isinstance(answer := json.loads(await sender.read_line() or ""), int):
            self._parts_sent[key] = answer
            if len(self._parts_sent) > MAX_UNFINISHED:
                del self._parts_sent[next(iter(self._parts_sent))]
        return cast(Json | None, answer)

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(IDLE_SECONDS)
        self._idle = None
        await self.close()

    def _stay(self) -> None:
        if self._idle:
            self._idle.cancel()

    async def close(self) -> None:
        self._stay()
        self._sender = None
        await self._holding.pop_all().aclose()
