"""What the person can do with a conversation."""

from datetime import time, timedelta

from watchbill.engine import events, inputs
from watchbill.engine.outputs import Reply
from watchbill.engine.queries import threads
from watchbill.engine.state import Conversation
from watchbill.engine.view import View
from watchbill.errors import InputError, NotFound
from watchbill.times.snoozing import parse_until

MORNING = time(8)
LONGEST_SNOOZE = timedelta(days=366)


def _item(view: View, conversation: Conversation) -> str:
    return (threads.newest(view, conversation) or conversation).item


def _put_away(view: View, item: str, *, dismissed: bool) -> Reply:
    conversation = threads.listed(view, item)
    item = _item(view, conversation)
    yield events.PutAway(conversation.id, dismissed)
    yield events.PersonActive()
    return {"dismissed" if dismissed else "done": item}


def dismiss(view: View, command: inputs.Dismiss) -> Reply:
    return _put_away(view, command.item, dismissed=True)


def mark_done(view: View, command: inputs.MarkDone) -> Reply:
    return _put_away(view, command.item, dismissed=False)


def snooze(view: View, command: inputs.Snooze) -> Reply:
    conversation = threads.listed(view, command.item)
    try:
        until = parse_until(command.until, view.now, view.zone, view.config.morning or MORNING)
    except ValueError as error:
        raise InputError(str(error)) from None
    local = until.astimezone(view.zone)
    if not view.now < until <= view.now + LONGEST_SNOOZE:
        raise InputError(f"{local:%Y-%m-%d %H:%M} is not within the coming year. Choose a time that is.")
    yield events.Snooze(conversation.id, until)
    yield events.PersonActive()
    return {"snoozed": _item(view, conversation), "until": local.isoformat(timespec="seconds")}


def bring_back(view: View, command: inputs.BringBack) -> Reply:
    if command.item:
        conversation = threads.conversation_of(view, command.item)
    else:
        aside = (each for each in view.tables.conversations.values() if threads.can_be_undone(view, each))
        conversation = max(aside, key=lambda each: (each.turn, each.id), default=None)
    if not (conversation and (yield events.BringBack(conversation.id))):
        which = f" for {command.item[:120]!r}" if command.item else ""
        raise NotFound(f"There is no snooze, done or dismissal to undo{which}.")
    yield events.NeedKnown(threads.need_of(conversation))
    yield events.PersonActive()
    return {"undone": _item(view, conversation), "state": conversation.state}
