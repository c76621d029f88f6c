"""The user's own guards and actions are called through here, so that a driver can bound their time."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from watchbill.values import Json
from watchbill.workflows.scope import Unhandled

Supervisor = Callable[[Callable[..., Any], Json], Any]


class Overran(Unhandled):
    """A guard or an action was stopped. It fails its instance, whatever it had read."""


def _unbounded(function: Callable[..., Any], arguments: Json) -> Any:
    return function(**arguments)


supervisor = ContextVar[Supervisor]("supervisor", default=_unbounded)
