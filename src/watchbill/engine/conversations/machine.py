"""The `conversation` chart's guards and timer."""

from datetime import datetime

from watchbill.charts.conversation import ConversationChart
from watchbill.engine import events
from watchbill.engine.common import is_reader
from watchbill.engine.conversations import actions, linking
from watchbill.engine.conversations.actions import Theirs, Yours
from watchbill.engine.events import Event
from watchbill.engine.machine import BuiltIn
from watchbill.engine.queries import threads, watch
from watchbill.engine.state import Conversation
from watchbill.engine.view import View
from watchbill.sorting.addresses import is_mine
from watchbill.sorting.quoting import is_forward, is_reply
from watchbill.sorting.sorter import request_in
from watchbill.values import Json


def tags(view: View, conversation: Conversation) -> Json:
    return watch.watch_tags(view, conversation.reader) | {"conversation": conversation.name}


def wake_at(view: View, conversation: Conversation) -> datetime | None:
    return conversation.snoozed_until


# Where it comes to rest


def snoozing(view: View, conversation: Conversation, _: Event) -> bool:
    return conversation.snoozed_until is not None


def has_open_end(view: View, conversation: Conversation, event: Event) -> bool:
    return has_picked_mail(view, conversation, event) or you_asked(view, conversation, event)


def asked_of_you(view: View, conversation: Conversation, _: Event) -> bool:
    return any(kept.needs_reply for kept in threads.picked(view, conversation))


def has_picked_mail(view: View, conversation: Conversation, _: Event) -> bool:
    return bool(threads.picked(view, conversation))


def you_asked(view: View, conversation: Conversation, _: Event) -> bool:
    return conversation.due is not None and not conversation.given_up


def found_unanswered(view: View, conversation: Conversation, _: Event) -> bool:
    return conversation.overdue


# What others write


def own_copy(view: View, conversation: Conversation, came: events.MailKept | events.ReplyFound) -> bool:
    return came.mail.id in conversation.unanswered or is_mine(came.mail.sender, view.config.me)


def answers_you(view: View, conversation: Conversation, theirs: Theirs) -> bool:
    return bool(actions.answered_by(view, conversation, theirs.mail))


def old_news(view: View, conversation: Conversation, event: events.InAccount) -> bool:
    return event.past


def answered_already(view: View, conversation: Conversation, theirs: Theirs) -> bool:
    """A reply that a search turns up may have been there for long."""
    kept = view.tables.mail.get(f"{conversation.reader}/{theirs.mail.id}")
    arrived_at = kept.arrived_at if kept else threads.date_of(view, theirs.mail)
    return actions.is_answered(view, conversation, theirs.mail, arrived_at)


def joins_another(view: View, conversation: Conversation, recalled: events.MailRecalled) -> bool:
    return not set(linking.links_in(recalled)) <= set(conversation.links)


# What the person writes


def _writers(view: View, conversation: Conversation) -> set[str]:
    mails = filter(None, (kept.content for kept in threads.mails_of(view, conversation)))
    return {address for mail in mails for address in (mail.sender, mail.reply_to)}


def passed_on(view: View, conversation: Conversation, sent: events.MailSent) -> bool:
    askers, recipients = _writers(view, conversation), (*sent.mail.to, *sent.mail.cc)
    return bool(askers and recipients) and askers.isdisjoint(recipients) and not is_reply(sent.mail.subject)


def forwarded(view: View, conversation: Conversation, sent: events.MailSent) -> bool:
    """Sent is read before the inbox, so the mail that it passes on may not be known yet."""
    mail = sent.mail
    return is_forward(mail.subject) and _writers(view, conversation).isdisjoint((*mail.to, *mail.cc))


def only_flagged(view: View, conversation: Conversation, yours: Yours) -> bool:
    return yours.flagged


def overtaken(view: View, conversation: Conversation, yours: Yours) -> bool:
    return actions.is_older(view, conversation, yours.mail)


def you_ask(view: View, conversation: Conversation, yours: Yours) -> bool:
    mail = yours.mail
    recipients = (*mail.to, *mail.cc)
    to_self = bool(recipients) and all(is_mine(each, (*view.config.me, mail.sender)) for each in recipients)
    return not (to_self or mail.automated) and (
        you_asked(view, conversation, yours) or bool(request_in(mail))
    )


def answer_overdue(view: View, conversation: Conversation, _: Event) -> bool:
    return view.reached(conversation.due)


# Commands and ageing


def was_put_away(view: View, conversation: Conversation, _: Event) -> bool:
    return threads.has_put_away(view, conversation)


def too_old(view: View, conversation: Conversation, _: Event) -> bool:
    return view.reached(conversation.since + view.limits.keep_in_brief)


def seen_by_owner(view: View, conversation: Conversation, _: Event) -> bool:
    visit = view.tables.home.brief_seen_at
    return visit is not None and visit >= conversation.since


def waited_long(view: View, conversation: Conversation, _: Event) -> bool:
    return view.reached(conversation.since + view.limits.keep_waiting)


def you_wrote_last(view: View, conversation: Conversation, _: Event) -> bool:
    return bool(conversation.unanswered)


def long_over(view: View, conversation: Conversation, _: Event) -> bool:
    return view.reached(conversation.since + view.limits.keep_conversations)


def has_mail(view: View, conversation: Conversation, _: Event) -> bool:
    mails = threads.mails_of(view, conversation)
    return is_reader(view, conversation.reader) and any(kept.source in view.config.mail for kept in mails)


def newer_here(view: View, conversation: Conversation, moved: events.MovedIn) -> bool:
    return view.tables.holds(conversation) and conversation.since > moved.document.since


machine = BuiltIn(ConversationChart, Conversation, globals(), vars(linking), vars(actions))
