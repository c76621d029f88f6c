"""The actions of the `conversation` chart."""

from collections.abc import Iterable
from datetime import datetime

from watchbill.engine import events
from watchbill.engine.common import take_over
from watchbill.engine.conversations.linking import MAX_LINKS, join
from watchbill.engine.events import Event
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import threads
from watchbill.engine.state import Conversation, KeptMail
from watchbill.engine.view import View, digest
from watchbill.sorting.addresses import is_mine
from watchbill.times.days import working_days_after
from watchbill.times.parsing import on_day
from watchbill.values import Mail

MAX_UNANSWERED = 10


class Theirs(events.InAccount): ...


class Yours(events.InAccount):
    flagged: bool = False
    """`mail` is then the one that was answered."""


def is_answered(view: View, conversation: Conversation, mail: Mail, arrived_at: datetime) -> bool:
    """By its date only if it was there when the reply was read, since mail can be delivered late."""
    links = threads.links_of(mail)
    if links[-1] in conversation.replied:
        return True
    if not (conversation.replied_at and conversation.reply_read_at) or conversation.replied[-1] in links:
        return False
    return arrived_at <= conversation.reply_read_at and threads.date_of(view, mail) < conversation.replied_at


def answered_by(view: View, conversation: Conversation, mail: Mail) -> list[str]:
    """The person's own mails that it answers."""
    links, dated = threads.links_of(mail), threads.date_of(view, mail)
    return [id for id, at in conversation.unanswered.items() if digest(id) in links or at < dated]


def _take_newest(view: View, conversation: Conversation, source: str, mail: Mail, *, yours: bool) -> None:
    conversation.item, conversation.source, conversation.locator = mail.id, source, mail.locator
    conversation.dated, conversation.yours, conversation.content = threads.date_of(view, mail), yours, mail


def _release(view: View, conversation: Conversation, mails: Iterable[KeptMail]) -> Outputs:
    """They are hidden until they have gone, so that the conversation comes to rest without them."""
    mails = list(mails)
    still_kept = (item for item in conversation.hidden if f"{conversation.reader}/{item}" in view.tables.mail)
    conversation.hidden = list(dict.fromkeys([*still_kept, *(kept.item for kept in mails)]))
    return (events.Release(kept.id) for kept in mails)


# The inbox


def look_at_theirs(
    view: View, conversation: Conversation, came: events.MailKept | events.ReplyFound
) -> Outputs:
    if isinstance(came, events.ReplyFound):
        yield Theirs(came.reader, came.source, came.mail, came.past)
    else:
        yield Theirs(conversation.reader, came.document.source, came.mail)


def announce_answer(view: View, conversation: Conversation, theirs: Theirs) -> Outputs:
    answered = answered_by(view, conversation, theirs.mail)
    conversation.unanswered = {id: at for id, at in conversation.unanswered.items() if id not in answered}
    yield from (events.AnswerArrived(theirs.reader, theirs.source, theirs.mail, answered[-1]), theirs)


def take_theirs(view: View, conversation: Conversation, theirs: Theirs) -> None:
    conversation.unanswered, conversation.since = {}, view.now
    stop_expecting(view, conversation, theirs)
    if not is_older(view, conversation, theirs.mail) or conversation.yours:
        _take_newest(view, conversation, theirs.source, theirs.mail, yours=False)


def is_older(view: View, conversation: Conversation, mail: Mail) -> bool:
    """Than its newest mail."""
    if not (conversation.item and conversation.dated) or digest(conversation.item) in threads.links_of(mail):
        return False
    named = conversation.content is not None and mail.id in conversation.content.references
    return named or threads.date_of(view, mail) < conversation.dated


def take_pick(view: View, conversation: Conversation, _: events.MailShown) -> None:
    """Mails that came before it had a conversation are looked at now."""
    conversation.since = view.now
    for kept in threads.in_order(view, threads.mails_of(view, conversation)):
        mail = kept.content
        if mail and not is_mine(mail.sender, view.config.me) and not is_older(view, conversation, mail):
            _take_newest(view, conversation, kept.source, mail, yours=False)


def take_text(view: View, conversation: Conversation, recalled: events.NewestRecalled) -> None:
    conversation.content = recalled.mail


def drop_newest(view: View, conversation: Conversation, missing: events.NewestMissing) -> None:
    conversation.item, conversation.locator, conversation.content, conversation.yours = "", "", None, False
    stop_expecting(view, conversation, missing)


# What the person writes


def look_at_yours(view: View, conversation: Conversation, own: events.InAccount) -> Outputs:
    """The last of `replied` is the person's last word, which a later mail would name."""
    links, dated = threads.links_of(own.mail), threads.date_of(view, own.mail)
    latest = not conversation.replied_at or dated >= conversation.replied_at
    others = [link for link in conversation.replied if link not in links or not latest]
    conversation.replied = ([*others, *links] if latest else [*links, *others])[-MAX_LINKS:]
    conversation.replied_at = dated if latest else conversation.replied_at
    conversation.reply_read_at = view.now
    yield Yours(own.reader, own.source, own.mail, own.past, isinstance(own, events.MailFlagged))


def look_at_forward(view: View, conversation: Conversation, sent: events.MailSent) -> Outputs:
    yield Yours(sent.reader, sent.source, sent.mail, sent.past)


def release_answered(view: View, conversation: Conversation, _: Event) -> Outputs:
    def answered(kept: KeptMail) -> bool:
        if kept.content:
            return is_answered(view, conversation, kept.content, kept.arrived_at)
        return kept.links[-1] in conversation.replied

    yield from _release(view, conversation, filter(answered, threads.mails_of(view, conversation)))
    if not conversation.yours and digest(conversation.item) in conversation.replied:
        conversation.item, conversation.locator, conversation.content = "", "", None


def take_yours(view: View, conversation: Conversation, yours: Yours) -> None:
    earlier = list(conversation.unanswered.items())[1 - MAX_UNANSWERED :]
    conversation.unanswered = dict([*earlier, (yours.mail.id, threads.date_of(view, yours.mail))])
    conversation.since, conversation.snoozed_until = view.now, None
    stop_expecting(view, conversation, yours)
    _take_newest(view, conversation, yours.source, yours.mail, yours=True)
    conversation.content = None


def expect_answer(view: View, conversation: Conversation, yours: Yours) -> None:
    sent = threads.date_of(view, yours.mail).astimezone(view.zone)
    day = working_days_after(sent.date(), view.limits.follow_up_days)
    conversation.due, conversation.content = on_day(day, sent.time(), view.zone), yours.mail


def stop_expecting(view: View, conversation: Conversation, _: Event) -> None:
    conversation.due, conversation.overdue, conversation.given_up = None, False, False


def note_search(view: View, conversation: Conversation, _: Event) -> None:
    conversation.sought_at = view.now


def note_unanswered(view: View, conversation: Conversation, _: Event) -> None:
    conversation.overdue, conversation.since, conversation.sought_at = True, view.now, view.now


# The person's commands


def start_snooze(view: View, conversation: Conversation, snooze: events.Snooze) -> Outputs:
    """The person wants these mails back, whatever a model would yet make of them."""
    yield from (events.Hide(kept.id) for kept in threads.picked(view, conversation))
    conversation.snoozed_until, conversation.since = snooze.until, view.now
    conversation.turn = view.new_number()


def end_snooze(view: View, conversation: Conversation, _: Event) -> None:
    conversation.snoozed_until = None


def list_anew(view: View, conversation: Conversation, _: Event) -> Outputs:
    conversation.since = view.now
    yield events.RecallLater()


def hide_mails(view: View, conversation: Conversation, command: events.PutAway) -> Outputs:
    """Only the latest can be undone, so what was put away before goes."""
    mails, shown = threads.mails_of(view, conversation), threads.picked(view, conversation)
    yield from (events.Release(kept.id) for kept in mails if kept.item in conversation.hidden)
    conversation.hidden = [kept.item for kept in shown]
    yield from (events.Hide(kept.id) for kept in shown)
    conversation.given_up, conversation.since, conversation.turn = True, view.now, view.new_number()
    conversation.dismissed = shown[-1].id if command.dismissed and shown else ""
    yield from map(events.Dismiss, filter(None, [conversation.dismissed]))


def show_mails(view: View, conversation: Conversation, _: Event) -> Outputs:
    yield from map(events.Undismiss, filter(None, [conversation.dismissed]))
    conversation.hidden, conversation.given_up, conversation.dismissed = [], False, ""


# Ageing


def let_go(view: View, conversation: Conversation, _: Event) -> Outputs:
    return _release(view, conversation, (k for k in threads.mails_of(view, conversation) if k.shown_at))


def report_crowding(view: View, conversation: Conversation, _: Event) -> Outputs:
    yield events.Trouble(
        "crowded",
        "conversations",
        "The brief has dropped its oldest open conversations.",
        f"It follows at most {view.limits.max_conversations:,}.",
        "The mail is still in your mailbox. Mark some as done, or raise limits.max_conversations.",
        notice="brief",
        details=(conversation.item or conversation.name,),
    )


def take_theirs_over(view: View, conversation: Conversation, moved: events.MovedIn) -> Outputs:
    links = conversation.links
    take_over(view, conversation, moved)
    conversation.content, conversation.turn = None, 0
    return join(view, conversation, links)
