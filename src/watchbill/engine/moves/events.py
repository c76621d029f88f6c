"""The events of a move's commands, and those that it raises for itself."""

from watchbill.engine.events import Event, For
from watchbill.engine.moves.arrival import Plan
from watchbill.engine.moves.bundles import Bundle
from watchbill.engine.state import Move
from watchbill.errors import ConfigError


# fmt: off
class Freeze(Event): document: Move
class Export(For): destination: str
class Undo(For): receipt: Bundle | None; force: bool
class ImportMove(Event):
    document: Move
    bundle: Bundle
    plan: Plan
    misfit: ConfigError | None
    only_check: bool
class GiveBack(Event): document: Move
class TakenIn(Event): proactive_bot: str
class Released(Event): ...
# fmt: on
