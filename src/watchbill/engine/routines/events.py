"""The events that a routine raises for itself."""

from datetime import datetime

from watchbill.engine.effects import ChecklistRead
from watchbill.engine.events import Event, OfRun
from watchbill.engine.routines.slots import Due
from watchbill.values import Failure


# fmt: off
class Slot(Event): due: Due; by_hand: bool
class Fire(Event): slot: datetime; by_hand: bool = False; queued: bool = False
class Checked(Event): read: ChecklistRead | None = None; failure: Failure | None = None
class Retry(Event): ...
class RunEnded(OfRun): ...
class InstanceEnded(OfRun): ...
class Outcome(OfRun): ...
class Failed(Event): failure: Failure; confined: bool = False; key: str = ""
class Rescheduled(Event): ...
class Claim(Event): as_new: bool = False; by_config: bool = False
class FollowSchedule(Event): ...
class Drop(Event): ...
# fmt: on
