"""Which routines hear an event, and their timers."""

from collections.abc import Iterator
from datetime import datetime

from watchbill.charts.routine import RoutineChart
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.inputs import Result
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries.bots import is_busy
from watchbill.engine.routines import check_actions, guards, run_actions, slot_actions, switch_actions
from watchbill.engine.routines.events import Checked, Slot
from watchbill.engine.routines.guards import awaited_bot, events_due, expiry_of, is_withdrawn, schedule_of
from watchbill.engine.state import Routine
from watchbill.engine.view import View
from watchbill.values import Json


def create(view: View, event: events.For) -> Routine:
    return Routine(id=event.to, created=view.now)


def stored_or_declared(view: View, _: Event) -> Iterator[Routine]:
    routines = view.tables.routines
    yield from [routine for routine in routines.values() if is_withdrawn(view, routine.id)]
    for name in view.specs:
        if not is_withdrawn(view, name):
            yield routines.get(name) or Routine(id=name, created=view.now)


def declared(view: View, _: Event) -> list[Routine]:
    return found(view.tables.routines, *view.specs)


def with_workflow(view: View, _: Event) -> list[Routine]:
    return found(view.tables.routines, *view.workflows)


def idle_triggered(view: View, _: Event) -> list[Routine]:
    return found(view.tables.routines, *view.idlers)


def of_run(view: View, ended: events.Ended) -> list[Routine]:
    return found(view.tables.routines, ended.run.routine)


def reader(view: View, event: events.OfReader) -> list[Routine]:
    watch = view.watch_of(event.reader)
    return [watch] if watch else []


def all_waiting(view: View, _: Event) -> list[Routine]:
    return view.tables.group("waiting_slots")


def waiting_for_bot(view: View, offer: events.For) -> Iterator[Routine]:
    """In the order in which they came, until one has taken the bot."""
    for routine in view.tables.group("waiting_slots"):
        if is_busy(view, offer.to):
            return
        if awaited_bot(view, routine) == offer.to:
            yield routine


def to_review(view: View) -> list[Routine]:
    return view.tables.group("has_findings")


def tags(view: View, routine: Routine) -> Json:
    return {"routine": routine.id, "bot": view.owner_of(routine)}


expiry_at = expiry_of


def retry_at(view: View, routine: Routine) -> datetime | None:
    return routine.retry_at


def dequeue_at(view: View, routine: Routine) -> datetime | None:
    return (routine.dequeue_at or view.now) if routine.queued else None


def slot_at(view: View, routine: Routine) -> datetime | None:
    """Under a single command, no timed slot comes due."""
    if view.specs[routine.id].on:
        return events_due(view, routine)
    return routine.next_slot if view.attending else None


def slot_event(view: View, routine: Routine) -> Slot:
    due = schedule_of(view, routine).due(routine.next_slot or view.now, view.now, view.limits.max_catch_up)
    return Slot(due, by_hand=view.mode == "tick")


def receive(view: View, routine: Routine, result: Result) -> Outputs:
    yield Checked(result.value, result.failure)


_MODULES = (guards, slot_actions, check_actions, run_actions, switch_actions)
machine = BuiltIn(RoutineChart, Routine, globals(), *map(vars, _MODULES))
