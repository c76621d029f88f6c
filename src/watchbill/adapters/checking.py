"""One check or search of a mail account, in one connection."""

from collections.abc import Mapping
from datetime import timedelta
from typing import cast

from watchbill.adapters.protocols import FollowingSource, MailSource, PartlySearched, SearchingSource
from watchbill.engine.effects import Follow, Followed, MailFound, MailRead, ReadMail, SearchMail
from watchbill.values import Failure

CLOCKS_DIFFER = timedelta(days=1)
"""A reply may be dated before the mail that it answers."""


def check_mail(inbox: MailSource, effect: ReadMail, *, follows: bool) -> MailRead:
    read = _recall(inbox, effect)
    read.batch = inbox.read(effect.cursor, effect.since, effect.limit) if effect.limit else None
    if effect.follow and follows:
        _follow(cast(FollowingSource, inbox), effect.follow, read)
    elif effect.follow and effect.follow.inbox:
        # A source that cannot follow still shows what has left it.
        read.followed = Followed({mail.id: False for mail in inbox.recall(effect.follow.inbox)})
    return read


def _recall(source: MailSource, effect: ReadMail) -> MailRead:
    theirs = {id: locator for id, locator in effect.recall.items() if id not in effect.yours}
    yours = {id: locator for id, locator in effect.recall.items() if id in effect.yours}
    read = MailRead(tuple(source.recall(theirs)) if theirs else (), None)
    try:
        read.recalled += tuple(source.recall(yours)) if yours else ()
    except Failure as failure:
        read.sent_trouble, read.out_of_reach = failure, yours.keys()
    return read


def _follow(source: FollowingSource, follow: Follow, read: MailRead) -> None:
    new = read.batch.mails if read.batch else ()
    locators = {mail.id: mail.locator for mail in new} | follow.inbox if new else follow.inbox
    answered = source.answered(locators) if locators else {}
    try:
        read.followed = _with_sent(source, follow, answered)
    except Failure as failure:
        read.followed, read.sent_trouble = Followed(answered), failure


def _with_sent(source: FollowingSource, follow: Follow, answered: Mapping[str, bool]) -> Followed:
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
