"""Prints messages. It is the channel of a home that declares none."""

import asyncio
import re
from typing import TextIO

from watchbill.adapters.spool import print_surely
from watchbill.terminal import without_controls
from watchbill.values import Failure, Message


class ConsoleChannel:
    """Takes one message at a time."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._writes: dict[str, asyncio.Task[bool]] = {}
        """By key. A write cannot be taken back, so a retry waits for it instead of printing again."""

    async def send(self, message: Message) -> None:
        if message.key not in self._writes:
            if blocked := [write for write in self._writes.values() if not write.done()]:
                await asyncio.wait(blocked)
            self._writes[message.key] = asyncio.create_task(self._print(_text_of(message)))
        await asyncio.wait([self._writes[message.key]])
        if not self._writes.pop(message.key).result():
            raise Failure("The console cannot be written to.", "transient")

    async def _print(self, text: str) -> bool:
        try:
            await print_surely(text, self._stream)
        except (OSError, ValueError):
            return False
        return True


def _text_of(message: Message) -> str:
    title, lines = (
        " ".join(without_controls(message.title).split()),
        without_controls(message.text).splitlines(),
    )
    if lines and re.match(rf"{re.escape(title)}(?!\w)", lines[0]):
        title = lines.pop(0)
    return f"[{message.kind}] {title}\n" + "".join(f"  {line}\n" for line in lines)
