"""Language models, each behind the `Model` protocol."""

import asyncio
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from watchbill.adapters.protocols import Model
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, ModelReply, ModelRequest

on_activity: ContextVar[Callable[[], None] | None] = ContextVar("on_activity", default=None)
"""Set by the task that asks for a reply, to hear of each piece of output."""


def open_model(config: ModelConfig, folder: Path = Path()) -> Model:
    """Contacts nothing and reads no key until the first reply is asked for. A command runs in `folder`."""
    from watchbill.adapters.models.command import CommandModel
    from watchbill.adapters.models.served import ServedModel

    model = CommandModel(config, folder) if config.api == "command" else ServedModel(config)
    return TimedModel(model, config.timeout) if config.timeout else model


@dataclass(frozen=True, slots=True)
class TimedModel:
    """Times the whole reply, so a server that trickles cannot outlast it."""

    model: Model
    timeout: timedelta

    async def reply(self, request: ModelRequest) -> ModelReply:
        seconds = self.timeout.total_seconds()
        try:
            async with asyncio.timeout(seconds):
                return await self.model.reply(request)
        except TimeoutError:
            remedy = "Check that it is running, or raise its timeout."
            raise Failure(
                f"The model did not answer within {seconds:g} s.", "transient", remedy=remedy
            ) from None
