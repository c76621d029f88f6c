"""Which conversation hears of a mail, and how two of them become one."""

from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import threads
from watchbill.engine.state import Conversation, KeptMail
from watchbill.engine.view import BRIEF_READER, View, digest

MAX_LINKS = 200
"""Of one conversation, besides those of its kept mails."""

OfMail = events.MailKept | events.MailShown | events.InAccount | events.MailRecalled


def links_in(event: OfMail) -> list[str]:
    return event.document.links if isinstance(event, events.MailShown) else threads.links_of(event.mail)


def _place(event: events.MailKept | events.MailShown | events.InAccount) -> KeptMail | events.InAccount:
    return event if isinstance(event, events.InAccount) else event.document


def _latest(conversations: list[Conversation]) -> list[Conversation]:
    return sorted(conversations, key=lambda each: each.dated or each.since)[-1:]


def of_thread(view: View, event: events.MailKept | events.MailShown | events.InAccount) -> list[Conversation]:
    """If the mail ties several together, the one with the newest mail goes on."""
    if _place(event).reader != BRIEF_READER:
        return []
    return _latest(threads.conversations_with(view, links_in(event)))


def of_thread_or_new(view: View, event: events.MailShown | events.InAccount) -> list[Conversation]:
    place = _place(event)
    if place.reader != BRIEF_READER or (isinstance(event, events.MailSent) and event.mail.auto_reply):
        return []
    item = event.document.item if isinstance(event, events.MailShown) else event.mail.id
    id = f"{place.reader}/{item}"
    return (
        of_thread(view, event)
        or found(view.tables.conversations, id)
        or [Conversation(id=id, reader=place.reader, source=place.source, since=view.now)]
    )


def of_recalled(view: View, recalled: events.MailRecalled) -> list[Conversation]:
    ours = recalled.to.startswith(f"{BRIEF_READER}/")
    return threads.conversations_with(view, [digest(recalled.mail.id)]) if ours else []


def listing(view: View, left: events.MailLeft) -> list[Conversation]:
    kept = left.document
    sharing = threads.conversations_with(view, kept.links[-1:]) if kept.reader == BRIEF_READER else ()
    return [each for each in sharing if each.state in threads.LISTED]


def still_headed_by(view: View, missing: events.NewestMissing) -> list[Conversation]:
    """A kept mail may have a copy in another account."""
    held = threads.at_hand(view, missing.reader, missing.item)
    return [held] if isinstance(held, Conversation) else []


def awaiting(view: View, sought: events.RepliesSought) -> list[Conversation]:
    """Those whose newest mail was among the ones sought."""
    ids = set(sought.ids)
    return [each for each in threads.conversations_with(view, map(digest, ids)) if each.item in ids]


def oldest_past_limit(view: View, _: Event) -> list[Conversation]:
    """Those that are done go first, and those that wait on the person last."""
    conversations = view.tables.conversations
    if (surplus := len(conversations) - view.limits.max_conversations) <= 0:
        return []
    ranked = sorted(
        conversations.values(),
        key=lambda each: (
            each.state != "done",
            each.state in ("waiting-on-you", "snoozed"),
            each.since,
            each.id,
        ),
    )
    return ranked[:surplus]


def link(view: View, conversation: Conversation, event: OfMail) -> Outputs:
    return join(view, conversation, links_in(event))


def add_links(view: View, conversation: Conversation, sent: events.MailSent) -> None:
    conversation.links = _bounded(view, [*conversation.links, *links_in(sent)])


def join(view: View, conversation: Conversation, links: list[str]) -> Outputs:
    """Kept mails are followed from link to link, since each may name only the one before it."""
    reached, fresh = dict.fromkeys([*conversation.links, *links]), links
    while fresh:
        mails = threads.mails_with(view, conversation.reader, fresh)
        fresh = list(dict.fromkeys(link for kept in mails for link in kept.links if link not in reached))
        reached |= dict.fromkeys(fresh)
    for other in threads.conversations_with(view, reached):
        if other is not conversation:
            reached |= dict.fromkeys(other.links)
            _take_in(conversation, other)
            yield events.Absorbed(other.id)
    conversation.links = _bounded(view, list(reached))
    if not view.tables.holds(conversation):
        yield events.ConversationsGrew()


def _take_in(conversation: Conversation, other: Conversation) -> None:
    conversation.hidden = [*conversation.hidden, *other.hidden]
    conversation.replied = [*other.replied, *conversation.replied][-MAX_LINKS:]
    conversation.since = max(conversation.since, other.since)
    conversation.unanswered = other.unanswered | conversation.unanswered
    if other.replied_at and (not conversation.replied_at or other.replied_at > conversation.replied_at):
        conversation.replied_at, conversation.reply_read_at = other.replied_at, other.reply_read_at
    if other.snoozed_until:
        conversation.snoozed_until = min(
            other.snoozed_until, conversation.snoozed_until or other.snoozed_until
        )
        conversation.turn = max(conversation.turn, other.turn)
    # Where someone else wrote last, the request has its answer.
    if other.due and conversation.yours and (not conversation.due or other.due < conversation.due):
        conversation.due, conversation.overdue, conversation.given_up = (
            other.due,
            other.overdue,
            other.given_up,
        )


def _bounded(view: View, links: list[str]) -> list[str]:
    """The first stays, since most clients name it."""
    links = list(dict.fromkeys(links))
    older = (link for link in links[1:-MAX_LINKS] if view.tables.size("mail_linked", link))
    return list(dict.fromkeys([*links[:1], *older, *links[-MAX_LINKS:]]))
