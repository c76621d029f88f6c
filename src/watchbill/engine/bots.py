"""The `bot` chart: which waiting work gets a bot once it is free, and the bot's memory."""

from datetime import datetime, timedelta

from watchbill.charts.home import BotChart
from watchbill.engine import events, inputs
from watchbill.engine.common import found, must_exist
from watchbill.engine.events import Event
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs, Reply
from watchbill.engine.queries.bots import joined
from watchbill.engine.queries.runs import newest_places
from watchbill.engine.state import Bot
from watchbill.engine.view import View
from watchbill.errors import InputError
from watchbill.values import Json

LONGEST_BUSY_SIGNAL = timedelta(hours=24)
MAX_TOLD, MAX_TOLD_LENGTH = 10, 600


def set_busy(view: View, signal: inputs.SetBusy) -> Reply:
    must_exist(signal.bot, "bot", view.config.bots)
    if signal.span > LONGEST_BUSY_SIGNAL:
        raise InputError("A busy signal lasts at most 24h. Send a shorter one, and renew it.")
    yield events.BusySignal(signal.bot, until := view.now + signal.span)
    return {"bot": signal.bot, "busy_until": until.isoformat()}


def create(view: View, event: events.For) -> Bot:
    return Bot(id=event.to)


def of_run(view: View, ended: events.Ended) -> list[Bot]:
    return found(view.tables.bots, ended.run.bot)


def tags(view: View, bot: Bot) -> Json:
    return {"bot": bot.id}


def timer_at(view: View, bot: Bot) -> datetime | None:
    return bot.busy_until


# Guards


def turn_recovered(view: View, bot: Bot, ended: events.Ended) -> bool:
    return ended.run.kind == "report" and ended.run.succeeded and bool(bot.failure_told)


def still_needed(view: View, bot: Bot, _: Event) -> bool:
    return any(bot.id in (spec.bot, spec.gate) for spec in view.specs.values())


def orphaned(view: View, bot: Bot, _: Event) -> bool:
    return bot.id not in view.config.bots


# Actions


def hold(view: View, bot: Bot, signal: events.BusySignal) -> None:
    bot.busy_until = signal.until


def release(view: View, bot: Bot, _: Event) -> Outputs:
    bot.busy_until = None
    yield events.BotFreed(bot.id)


def offer_itself(view: View, bot: Bot, _: Event) -> Outputs:
    yield from (events.OfferToRuns(bot.id), events.OfferToIncidents(bot.id), events.OfferToSlots(bot.id))


def note_conversation(view: View, bot: Bot, _: Event) -> None:
    bot.spoken_to = True


def note_look(view: View, bot: Bot, looked: events.ChatLooked) -> None:
    bot.looked_at, bot.places = view.now, newest_places(bot.places, looked.places)


def note_message(view: View, bot: Bot, told: events.Told) -> None:
    line = {"routine": told.routine, "text": told.text[:MAX_TOLD_LENGTH], "confined": told.confined}
    bot.told = [*bot.told, {"at": view.stamp, **line}][-MAX_TOLD:]


def remember(view: View, bot: Bot, note: events.NoteAdmitted) -> None:
    bot.notes = joined(bot.notes, [note.text])[-view.limits.memory_notes :]


def note_failure(view: View, bot: Bot, told: events.TurnFailureTold) -> None:
    bot.failure_told = told.cause


def forget_failure(view: View, bot: Bot, _: Event) -> None:
    bot.failure_told = ""


def merge_memory(view: View, bot: Bot, moved: events.MovedIn) -> None:
    theirs: Bot = moved.document
    bot.notes = joined(bot.notes, theirs.notes)[-view.limits.memory_notes :]
    bot.told = [*(line for line in bot.told if line not in theirs.told), *theirs.told][-MAX_TOLD:]
    bot.spoken_to |= theirs.spoken_to


def take_declaration(view: View, bot: Bot, declared: events.BotDeclared) -> None:
    bot.declared, bot.rank = declared.declared, declared.rank


def drop_declaration(view: View, bot: Bot, _: Event) -> None:
    bot.declared = None


machine = BuiltIn(BotChart, Bot, globals())
