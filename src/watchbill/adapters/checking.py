"""One check or search of a mail account, in one connection."""

from collections.abc import Sequence
from datetime import timedelta
from typing import cast

from watchbill.adapters.protocols import FollowingSource, MailSource, PartlySearched, SearchingSource
from watchbill.engine.effects import Follow, Followed, MailFound, MailRead, ReadMail, SearchMail
from watchbill.values import Failure, Mail

CLOCKS_DIFFER = timedelta(days=1)
"""A reply may be dated before the mail that it answers."""


def check_mail(inbox: MailSource, effect: ReadMail, *, follows: bool) -> MailRead:
    recalled = inbox.recall(effect.recall) if effect.recall else ()
    batch = inbox.read(effect.cursor, effect.since, effect.limit) if effect.limit else None
    read = MailRead(tuple(recalled), batch)
    if effect.follow and follows:
        read.followed = _follow(cast(FollowingSource, inbox), effect.follow, batch.mails if batch else ())
    elif effect.follow and effect.follow.inbox:
        # A source that cannot follow still shows what has left it.
        read.followed = Followed({mail.id: False for mail in inbox.recall(effect.follow.inbox)})
    return read


def _follow(source: FollowingSource, follow: Follow, new: Sequence[Mail]) -> Followed:
    locators = {mail.id: mail.locator for mail in new} | follow.inbox if new else follow.inbox
    answered = source.answered(locators) if locators else {}
    sent, sought = source.read_sent(follow.cursor, follow.since, follow.limit), follow.awaited
    if sent.mails:
        sought = sought | {
            it.id: it.received for it in sent.mails if it.received and it.received <= follow.old
        }
    replies = source.replies_to(list(sought), min(sought.values()) - CLOCKS_DIFFER) if sought else ()
    return Followed(answered, sent, sought, replies)


def search_mail(source: MailSource, effect: SearchMail) -> MailFound:
    if not isinstance(source, SearchingSource):
        raise Failure("Its adapter cannot search.", remedy="Give it a search method.")
    try:
        return MailFound(source.search(effect.query, effect.limit))
    except PartlySearched as partial:
        return MailFound(partial.mails, partial)
