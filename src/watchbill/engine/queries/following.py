"""What a check asks a mail account for the brief's conversations, and what its answer means."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from watchbill.engine import events
from watchbill.engine.effects import Follow, Followed
from watchbill.engine.events import Event
from watchbill.engine.queries import threads, watch
from watchbill.engine.state import Conversation, KeptMail, Source
from watchbill.engine.view import View, digest
from watchbill.values import Mail

DAY = timedelta(days=1)


def mail_in_view(view: View, source: Source) -> list[KeptMail | Conversation]:
    """What holds each mail of the account that waits to be sorted, is listed, or is being answered."""
    tables, reader = view.tables, source.reader
    if not (tables.mail or tables.conversations):
        return []
    held = watch.with_runs(view, reader) | threads.being_drafted(view)
    kept = (each for each in tables.mail.values() if each.source == source.source and each.reader == reader)
    heads = [
        *threads.open_conversations(view, reader),
        *(each for each in threads.conversations_with(view, map(digest, held)) if each.state == "done"),
    ]
    return [
        *(each for each in kept if each.item in held or not threads.is_hidden(view, each)),
        *(
            each
            for each in heads
            if each.item and each.reader == reader and each.source == source.source
            if f"{reader}/{each.item}" not in tables.mail
        ),
    ]


def to_follow(
    view: View, source: Source, in_view: Sequence[KeptMail | Conversation], by_hand: bool
) -> Follow:
    limits, inbox = view.limits, {}
    awaited: dict[str, datetime] = {}
    for each in in_view:
        if isinstance(each, KeptMail) or not each.yours:
            inbox[each.item] = each.locator
    for each in threads.open_conversations(view) if view.tables.conversations else ():
        lately = each.sought_at and timedelta() <= view.now - each.sought_at < limits.seek_replies
        pressing = by_hand or each.state == "expecting"
        if each.source == source.source and view.reached(each.due) and (pressing or not lately):
            awaited |= each.unanswered
    since = (source.followed_from or view.now) - limits.first_sent
    old = view.now - DAY * (limits.follow_up_days - 1)
    return Follow(inbox, source.sent_cursor, since, limits.max_waiting_mail, awaited, old)


def is_quiet(source: Source, asked: Follow, followed: Followed) -> bool:
    sent, flags = followed.sent, followed.answered
    if followed.sought or (sent and (sent.mails or sent.unreadable or sent.cursor != source.sent_cursor)):
        return False
    return not asked.inbox or (asked.inbox.keys() <= flags.keys() and not any(flags.values()))


def sent_mail(view: View, source: Source, mails: Sequence[Mail]) -> Iterator[Event]:
    """Oldest first, and each once, though two accounts or a rebuilt folder may list it again."""
    ledger, by_id = f"sent/{source.reader}", {mail.id: mail for mail in mails}
    seen = watch.in_ledger(view, ledger, by_id)
    new = [mail for mail in by_id.values() if mail.id not in seen]
    for mail in sorted(new, key=lambda mail: threads.date_of(view, mail)):
        yield events.MailSent(source.reader, source.source, mail, _is_past(view, source, mail))
    if new:
        yield events.EnterInLedger(ledger, [mail.id for mail in new])


def changes(
    view: View, source: Source, asked: Follow, followed: Followed, read: Sequence[Mail]
) -> Iterator[Event]:
    """`read` is what the same check has read, or read back."""
    reader, account, texts = source.reader, source.source, {mail.id: mail for mail in read}
    for item, flagged in followed.answered.items():
        held = threads.at_hand(view, reader, item)
        if flagged and (mail := texts.get(item) or (held and held.content)):
            yield events.MailFlagged(reader, account, mail)
    yield from missing(view, source, [item for item in asked.inbox if item not in followed.answered])
    for mail in sorted(followed.replies, key=lambda mail: threads.date_of(view, mail)):
        if mail.id not in texts:
            yield events.ReplyFound(reader, account, mail, _is_past(view, source, mail))
    if followed.sought:
        yield events.RepliesSought(reader, list(followed.sought))


def missing(view: View, source: Source, items: Sequence[str]) -> Iterator[Event]:
    for item in items:
        kept = view.tables.mail.get(f"{source.reader}/{item}")
        if kept and kept.source == source.source:
            yield events.MailMissing(kept.id)
        yield events.NewestMissing(source.reader, item)


def _is_past(view: View, source: Source, mail: Mail) -> bool:
    return threads.date_of(view, mail) < (source.followed_from or view.now)
