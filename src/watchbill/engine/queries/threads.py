"""Which mails belong together, and what their conversation shows and follows."""

from collections.abc import Iterable
from datetime import datetime

from watchbill.engine.queries.watch import in_ledger
from watchbill.engine.state import Conversation, KeptMail
from watchbill.engine.view import BRIEF_READER, View, digest
from watchbill.errors import NotFound
from watchbill.values import Mail

LINKS_OF_A_MAIL = 12
LISTED = ("waiting-on-you", "important", "waiting-on-them", "snoozed")
DRAFT_TRIED, DRAFT_SAVED = "drafted", "draft-saved"
"""The ledgers of the mails that a draft answers."""


def links_of(mail: Mail) -> list[str]:
    """Some clients name only the mail that they answer, so any shared id ties two mails together.

    An auto-reply stands alone, so it neither answers nor reopens anything.
    """
    earlier = () if mail.auto_reply else (mail.conversation, *mail.references[-LINKS_OF_A_MAIL:])
    return [*(digest(id) for id in dict.fromkeys(earlier) if id and id != mail.id), digest(mail.id)]


def conversations_with(view: View, links: Iterable[str]) -> list[Conversation]:
    found = {each.id: each for link in links for each in view.tables.members("conversation_linked", link)}
    return [found[id] for id in sorted(found)]


def mails_with(view: View, reader: str, links: Iterable[str]) -> list[KeptMail]:
    """Oldest first."""
    found = {each.id: each for link in links for each in view.tables.members("mail_linked", link)}
    return sorted((kept for kept in found.values() if kept.reader == reader), key=lambda kept: kept.number)


def mails_of(view: View, conversation: Conversation) -> list[KeptMail]:
    return mails_with(view, conversation.reader, conversation.links)


def picked(view: View, conversation: Conversation) -> list[KeptMail]:
    """Its important mails that are not put away, oldest first."""
    hidden = set(conversation.hidden)
    return [kept for kept in mails_of(view, conversation) if kept.shown_at and kept.item not in hidden]


def has_put_away(view: View, conversation: Conversation) -> bool:
    """Whether something that the person put away is still there to bring back."""
    kept = (f"{conversation.reader}/{item}" in view.tables.mail for item in conversation.hidden)
    return any(kept) or (conversation.given_up and conversation.due is not None)


def can_be_undone(view: View, conversation: Conversation) -> bool:
    return conversation.state == "snoozed" or has_put_away(view, conversation)


def open_conversations(view: View, reader: str = BRIEF_READER) -> list[Conversation]:
    return sorted(view.tables.members("open_conversations", reader), key=lambda each: each.id)


def is_hidden(view: View, kept: KeptMail) -> bool:
    if kept.reader != BRIEF_READER or kept.state != "shown":
        return False
    listing = view.tables.members("conversation_linked", kept.links[-1]) if kept.links else ()
    return any(kept.item in each.hidden for each in listing)


def newest(view: View, conversation: Conversation) -> Conversation | KeptMail | None:
    """What holds the id, the place and the text of its newest mail."""
    if kept := view.tables.mail.get(f"{conversation.reader}/{conversation.item}"):
        return kept
    if conversation.item and conversation.source in view.config.mail:
        return conversation
    return next(reversed(picked(view, conversation)), None)


def at_hand(view: View, reader: str, item: str) -> Conversation | KeptMail | None:
    if kept := view.tables.mail.get(f"{reader}/{item}"):
        return kept
    known = conversations_with(view, [digest(item)])
    return next((each for each in known if (each.reader, each.item) == (reader, item)), None)


def is_newest(view: View, held: Conversation | KeptMail) -> bool:
    if isinstance(held, Conversation):
        return True
    for conversation in conversations_with(view, held.links) if held.reader == BRIEF_READER else ():
        return newest(view, conversation) in (held, None)
    return in_order(view, mails_with(view, held.reader, held.links) or [held])[-1] is held


def date_of(view: View, mail: Mail) -> datetime:
    return min(mail.received or view.now, view.now)


def in_order(view: View, mails: Iterable[KeptMail]) -> list[KeptMail]:
    """A mail comes after those that it names, whatever their dates say."""
    mails = list(mails)
    named = {link for kept in mails for link in kept.links[:-1]}

    def place(kept: KeptMail) -> tuple[bool, datetime, int]:
        dated = date_of(view, kept.content) if kept.content else kept.arrived_at
        return named.isdisjoint(kept.links[-1:]), dated, kept.number

    return sorted(mails, key=place)


def conversation_of(view: View, item: str) -> Conversation | None:
    """By the id of any of its mails, as a person would paste it."""
    link = digest(item.strip().removeprefix("<").removesuffix(">"))
    return next(iter(conversations_with(view, [link])), None)


def listed(view: View, item: str) -> Conversation:
    conversation = conversation_of(view, item)
    if conversation is None or conversation.state not in LISTED:
        raise NotFound(f"The brief shows no mail {item[:120]!r}. `watchbill brief --json` lists the ids.")
    return conversation


def need_of(conversation: Conversation) -> str:
    """Its key under Needs you."""
    return f"reply/{conversation.name}"


def drafted(view: View, items: Iterable[str]) -> set[str]:
    return in_ledger(view, DRAFT_SAVED, items)


def being_drafted(view: View) -> set[str]:
    runs = view.tables.members("runs_for", BRIEF_READER)
    return {item for run in runs if run.kind == "draft" for item in run.work.items}
