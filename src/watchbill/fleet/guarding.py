"""Every effect of a home that is not trusted is held to the addresses that the operator allows."""

import io
import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from datetime import datetime

from watchbill.adapters import reach
from watchbill.adapters.addresses import Allowed
from watchbill.engine.effects import Effect
from watchbill.engine.inputs import Mode, Result
from watchbill.errors import InputError
from watchbill.fleet.settings import Settings
from watchbill.service.driver import Driver, wall_clock
from watchbill.store.base import Store

VARIABLE = "WATCHBILL_ALLOW_ADDRESSES"


def operator_allows() -> Allowed:
    try:
        return Allowed.parse(os.environ.get(VARIABLE, ""))
    except ValueError as error:
        raise InputError(
            f"${VARIABLE}: {error}. Give addresses or ranges, not names, like 10.1.0.0/16,127.0.0.1:11434."
        ) from None


class GuardedDriver(Driver):
    """For looking too, which reads mail and meetings back from the operator's own machine."""

    def __init__(
        self,
        name: str,
        settings: Settings,
        store: Store,
        mode: Mode,
        clock: Callable[[], datetime] = wall_clock,
    ) -> None:
        self._name, self._settings, self._allowed = name, settings, operator_allows()
        # A worker's output is the operator's, so people's messages stay out of it.
        super().__init__(settings.parsed(f"fleet:{name}"), store, mode, console=io.StringIO(), clock=clock)

    async def perform(self, effect: Effect) -> Result:
        with nullcontext() if self._settings.trusted else reach.guarded(self._allowed, self._name):
            result = await super().perform(effect)
            return replace(result, failure=reach.explained(result.failure)) if result.failure else result
