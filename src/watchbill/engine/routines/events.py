"""Named events, on their way to the routines and instances that listen. One with an id counts once."""

import json
from datetime import datetime

from watchbill.config.fields import parse_event_name
from watchbill.engine.context import Context, digest
from watchbill.engine.inputs import Emit
from watchbill.engine.machine import Concern, Keeper
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.signals import Heard
from watchbill.engine.state import SeenEvent
from watchbill.errors import InputError
from watchbill.values import Json

MAX_EVENT_DATA = 64_000


class SeenEventKeeper(Keeper[SeenEvent]):
    def moment(self) -> datetime:
        return self.document.at + self.limits.keep_event_ids

    def wake(self) -> None:
        self.context.tables.drop(self.document)


concern = Concern({SeenEvent.table: SeenEventKeeper})


@concern.on(Emit)
def emit(context: Context, command: Emit) -> Json:
    try:
        parse_event_name(command.event)
    except ValueError as error:
        raise InputError(str(error)) from None
    if len(json.dumps(command.data, ensure_ascii=False)) > MAX_EVENT_DATA:
        raise InputError(f"The event's data is over {MAX_EVENT_DATA:,} characters. Send a reference instead.")
    seen, key = context.tables.seen_events, digest(command.event, command.id)
    if command.id and key in seen:
        return {"event": command.event, "routines": [], "instances": [], "duplicate": True}
    triggered = []
    for name in context.memory.listeners.get(command.event, ()):
        machine = RoutineMachine(context, context.tables.routines[name])
        machine.emitted = command
        if machine.send("triggered"):
            triggered.append(name)
    moved = context.dispatch(Heard(command))
    if command.id and (triggered or moved):
        if len(seen) >= context.limits.max_event_ids:
            context.tables.drop(next(iter(seen.values())))
        context.tables.save(SeenEvent(id=key, at=context.now))
    return {"event": command.event, "routines": triggered, "instances": moved, "duplicate": False}
