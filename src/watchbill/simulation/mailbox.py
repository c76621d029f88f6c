"""A simulated mail account: an inbox with flags, sent mail and an archive."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from watchbill.values import Json, Mail, MailBatch, MailQuery

_ARCHIVE = "archive"


class Mailbox:
    def __init__(self, delivered: list[Mail]) -> None:
        self.delivered = delivered
        """All that ever came, in order."""
        self.sent: list[Mail] = []
        self.flagged: set[str] = set()
        self.archived: set[str] = set()
        self.deleted: set[str] = set()

    def probe(self) -> None: ...

    def read(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        batch = _read(self.delivered, cursor, since, limit)
        return MailBatch(tuple(filter(self._in_inbox, batch.mails)), batch.cursor) if batch.mails else batch

    def recall(self, locators: Mapping[str, str]) -> Sequence[Mail]:
        sent = (mail for mail in self.sent if mail.id not in self.deleted)
        inbox = (mail for mail in self.delivered if self._in_inbox(mail) or self._sought(mail, locators))
        return [mail for mail in (*inbox, *sent) if mail.id in locators]

    def answered(self, locators: Mapping[str, str]) -> Mapping[str, bool]:
        asked = (mail for mail in self.delivered if mail.id in locators)
        return {mail.id: mail.id in self.flagged for mail in asked if self._in_inbox(mail)}

    def read_sent(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        return _read(self.sent, cursor, since, limit)

    def replies_to(self, ids: Collection[str], since: datetime) -> Sequence[Mail]:
        kept = (mail for mail in self.delivered if mail.id not in self.deleted)
        return [mail for mail in kept if any(id in ids for id in mail.references)]

    def search(self, query: MailQuery, limit: int) -> Sequence[Mail]:
        kept = (mail for mail in (*self.delivered, *self.sent) if mail.id not in self.deleted)
        placed = (replace(mail, locator=_ARCHIVE) if mail.id in self.archived else mail for mail in kept)
        found = [mail for mail in placed if _matches(mail, query)]
        return sorted(found, key=lambda mail: mail.received.timestamp() if mail.received else 0)[::-1][:limit]

    def _sought(self, mail: Mail, locators: Mapping[str, str]) -> bool:
        """In the archive, where a search found it."""
        return locators.get(mail.id) == _ARCHIVE and mail.id not in self.deleted

    def _in_inbox(self, mail: Mail) -> bool:
        return mail.id not in self.archived and mail.id not in self.deleted


def _matches(mail: Mail, query: MailQuery) -> bool:
    text, people = (
        f"{mail.subject} {mail.text}",
        " ".join((mail.sender_name, mail.sender, *mail.to, *mail.cc)),
    )
    at = mail.received
    return (
        all(word.casefold() in text.casefold() for word in query.words)
        and query.person.casefold() in people.casefold()
        and not (at and ((query.after and at < query.after) or (query.before and at >= query.before)))
    )


_NOTHING_YET = MailBatch((), {"read": 0})


def _read(folder: list[Mail], cursor: Json | None, since: datetime, limit: int) -> MailBatch:
    if not folder:
        return _NOTHING_YET
    if cursor:
        start = cursor["read"]
    else:
        start = sum(mail.received is not None and mail.received < since for mail in folder)
    new = tuple(folder[start : start + limit])
    return MailBatch(new, {"read": start + len(new)})
