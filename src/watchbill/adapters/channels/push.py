"""Sends plain text to any service that Apprise knows.

Apprise loads all of its services to send to one, which would add a quarter to the service's memory for good.
So it runs in a child process, which lasts only while messages wait. The URL is a secret, and goes by stdin.
"""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress

from watchbill.adapters.secrets import read_secret
from watchbill.config.channels import ChannelConfig
from watchbill.values import Failure, Json, Message

# -P keeps modules in the working folder from being imported.
SENDER = (sys.executable, "-P", "-m", "watchbill.adapters.channels.push_sender")


class AppriseChannel:
    def __init__(self, config: ChannelConfig) -> None:
        self._config = config
        self._in_order = asyncio.Lock()
        self._unsent = 0
        self._sender: Process | None = None

    async def send(self, message: Message) -> None:
        url = self._config.url or read_secret(self._config.url_env, None)
        request = {"url": url, "title": message.title, "text": message.text, "link": message.link}
        self._unsent += 1
        try:
            async with self._in_order:
                failure = await self._ask(request)
        finally:
            self._unsent -= 1
            if not self._unsent:
                await self._end_sender()
        if failure:
            raise Failure(**failure)

    async def _ask(self, request: Json) -> Json | None:
        try:
            # In a session of its own, so that Ctrl-C leaves a message under way its time to finish.
            self._sender = sender = self._sender or await asyncio.create_subprocess_exec(
                *SENDER, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True
            )
            assert sender.stdin and sender.stdout
            sender.stdin.write(json.dumps(request).encode() + b"\n")
            failure: Json | None = json.loads(await sender.stdout.readline())
        except BaseException as error:
            await self._end_sender()  # Or its late answer would pass for the next message's.
            if isinstance(error, OSError | ValueError):
                remedy = "Run `watchbill doctor`, and check that the machine has memory to spare."
                raise Failure("Apprise's process gave no answer.", "transient", remedy=remedy) from None
            raise
        return failure

    async def _end_sender(self) -> None:
        sender, self._sender = self._sender, None
        if sender:
            with suppress(ProcessLookupError):
                sender.kill()
            await sender.wait()
