"""What a class's guard or action gets as `chart`."""

from collections.abc import Collection
from copy import deepcopy
from typing import Any

from watchbill.workflows import sending
from watchbill.workflows.naming import label_of
from watchbill.workflows.scope import ChartError, Scope
from watchbill.workflows.steps import When


class ChartHandle:
    """The running instance. A guard may use only `event` and `is_in`."""

    def __init__(self, scope: Scope, acts: bool, endings: Collection[str]) -> None:
        self._scope, self._acts, self._endings = scope, acts, endings

    @property
    def event(self) -> dict[str, Any] | None:
        """`_event`: its `name`, `type`, `data` and the rest."""
        event: dict[str, Any] | None = deepcopy(self._scope.read("_event"))
        return event

    def is_in(self, state: str) -> bool:
        return label_of(state) in self._scope.active

    def raise_(self, event: str, data: Any = None) -> None:
        """The chart takes it before it rests."""
        sending.send(
            self._acting(), sending.checked_name(event, self._endings), data, target=sending.INTERNAL
        )

    def send(self, event: str, data: Any = None, *, delay: When | None = None, id: str = "") -> None:
        """The chart takes it once it has rested, and the delay is over."""
        sending.send(
            self._acting(), sending.checked_name(event, self._endings), data, delay=delay, id=str(id)
        )

    def cancel(self, id: str) -> None:
        sending.cancel(self._acting(), id)

    def log(self, value: Any, label: str = "") -> None:
        sending.log(self._acting(), str(label), value)

    def _acting(self) -> Scope:
        if not self._acts:
            raise ChartError("A guard cannot raise, send, cancel or log.")
        self._scope.spend(100)
        return self._scope
