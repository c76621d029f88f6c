"""Passes a routine to another bot. Its release and its arrival are one commit."""

from watchbill.charts.handover import HandoverChart
from watchbill.config import checks
from watchbill.engine import events, inputs
from watchbill.engine.common import found, must_exist
from watchbill.engine.events import Event
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs, Record, Reply, tags_of
from watchbill.engine.state import Handover, Routine
from watchbill.engine.view import BRIEF_READER, View
from watchbill.values import Json


class Arrived(Event):
    former: str


def assign(view: View, command: inputs.Assign) -> Reply:
    name, bot = command.routine, command.bot
    must_exist(name, "routine", view.specs)
    must_exist(bot, "bot", view.config.bots)
    checks.check_routine(view.config, name, view.specs[name].model_copy(update={"bot": bot}))
    yield events.Assign(name, bot)
    return {"routine": name, "bot": bot, "waits": name in view.tables.handovers}


def create(view: View, event: events.For) -> Handover:
    return Handover(id=event.to, to="")


def of_briefings(view: View, _: Event) -> list[Handover]:
    routines = found(view.tables.routines, *view.briefing)
    return [view.tables.handovers.get(each.id) or Handover(id=each.id, to="") for each in routines]


def of_arrived_briefings(view: View, arrived: events.RoutinesArrived) -> list[Handover]:
    return [handover for handover in of_briefings(view, arrived) if handover.id in arrived.routines]


def tags(view: View, handover: Handover) -> Json:
    return tags_of(handover.id, handover.to)


def _routine(view: View, handover: Handover) -> Routine:
    return view.tables.routines[handover.id]


# Guards


def owner_already(view: View, handover: Handover, assigned: events.Assign) -> bool:
    return view.owner_of(_routine(view, handover)) == assigned.bot


def with_former_lead(view: View, handover: Handover, appeared: events.AssistantAppeared) -> bool:
    name = _routine(view, handover).owner
    owner = view.config.bots.get(name or "")
    leads = owner is not None and (owner.chief or name == appeared.former)
    return leads and name != view.config.proactive_bot


def chosen_by_person(view: View, handover: Handover, _: Event) -> bool:
    return handover.by_person


def offered_before(view: View, handover: Handover, _: Event) -> bool:
    return view.config.proactive_bot in _routine(view, handover).assistants


def came_with_proactive_bot(view: View, handover: Handover, arrived: events.RoutinesArrived) -> bool:
    routine, bot = _routine(view, handover), view.config.proactive_bot
    came_with = routine.owner == arrived.proactive_bot != bot
    return came_with and view.config.bots[bot].assistant and view.watch_of(BRIEF_READER) in (routine, None)


def file_names_another(view: View, handover: Handover, _: Event) -> bool:
    spec, known = view.config.routines.get(handover.id), view.tables.routines.get(handover.id)
    return bool(spec and known and spec.bot not in (None, known.declared_bot, handover.to))


def still_wanted(view: View, handover: Handover, _: Event) -> bool:
    config = view.config
    there = handover.to in config.bots if handover.by_person else handover.to == config.proactive_bot
    return there and handover.id in view.specs


def run_unfinished(view: View, handover: Handover, _: Event) -> bool:
    # Parallel instances may overlap for ever, and only their steps belong to a bot.
    has_run = any(run.kind != "workflow" for run in view.tables.runs_of(handover.id))
    return has_run or _routine(view, handover).run is not None


def one_on_at_a_time(view: View, handover: Handover, _: Event) -> bool:
    lands_on_assistant = view.config.bots[handover.to].assistant and view.specs[handover.id].briefing
    return lands_on_assistant and bool(view.other_briefings_on(handover.id))


def replaced(view: View, handover: Handover, _: Event) -> bool:
    return handover.was_on and _routine(view, handover).paused_because == "replaced"


def gives_way(view: View, handover: Handover, event: Event) -> bool:
    came_along = any(
        other.id in view.tables.handovers or handover.to in other.assistants
        for other in view.other_briefings_on(handover.id)
    )
    was_paused = bool(_routine(view, handover).paused_because)
    return replaced(view, handover, event) or (was_paused and came_along and not handover.by_person)


# Actions


def pin_owner(view: View, handover: Handover, assigned: events.Assign) -> Outputs:
    yield events.OwnerPinned(handover.id, assigned.bot)


def aim_at_named_bot(view: View, handover: Handover, assigned: events.Assign) -> None:
    handover.to, handover.by_person, handover.was_on = assigned.bot, True, _routine(view, handover).is_on


def aim_at_assistant(view: View, handover: Handover, _: Event) -> None:
    handover.to, handover.was_on = view.config.proactive_bot, _routine(view, handover).is_on


def note_offer(view: View, handover: Handover, _: Event) -> Outputs:
    yield events.Offered(handover.id, handover.to)


def resume_routine(view: View, handover: Handover, _: Event) -> Outputs:
    yield events.Resume(handover.id)


def release_routine(view: View, handover: Handover, _: Event) -> Outputs:
    yield events.HandOver(handover.id)


def pause_other_briefings(view: View, handover: Handover, _: Event) -> Outputs:
    yield from (events.Pause(other.id, "replaced") for other in view.other_briefings_on(handover.id))


def land_routine(view: View, handover: Handover, _: Event) -> Outputs:
    yield events.Offered(handover.id, handover.to)
    yield events.Landed(handover.id, handover.to, handover.by_person)
    yield Arrived(view.owner_of(_routine(view, handover)))


def record_handover(view: View, handover: Handover, arrived: Arrived) -> Outputs:
    yield Record("handover", {"source": arrived.former, "by_person": handover.by_person})


machine = BuiltIn(HandoverChart, Handover, globals())
