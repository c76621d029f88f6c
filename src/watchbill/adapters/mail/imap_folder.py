"""One IMAP folder, opened with EXAMINE and read with PEEK, so that no flag can change."""

import imaplib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.parser import BytesHeaderParser
from email.utils import mktime_tz, parsedate_tz

from imap_tools.errors import MailboxFetchError, MailboxFolderSelectError
from imap_tools.mailbox import BaseMailBox
from imap_tools.query import AND
from imap_tools.utils import check_command_status

from watchbill.adapters.mail.batches import Stored, Withheld, digest
from watchbill.adapters.mail.imap_refusals import is_temporary, is_throttled
from watchbill.values import Failure

MAX_FETCHED_BYTES = 2**20
"""Of one message. Its text comes before its attachments."""
MAX_REFUSALS_IN_A_ROW = 10
"""Past this it is the server that fails, and not single messages."""
_UIDS_AT_ONCE = 500
WITHHELD = "the server cannot read it"
_SUMMARY = "(UID FLAGS INTERNALDATE BODY.PEEK[HEADER.FIELDS (MESSAGE-ID DATE FROM SUBJECT)]<0.8192>)"


@dataclass(frozen=True, slots=True)
class Summary:
    uid: int
    key: str
    """A digest of its main headers, which a rebuild leaves alone."""
    arrived: int
    received: int
    """Its Date header, or `arrived` if that is missing or later."""
    unread: bool


class Folder:
    def __init__(self, connect: Callable[[], BaseMailBox], name: str) -> None:
        self._connect, self._name = connect, name
        self.withheld: set[int] = set()
        """The UIDs of messages that are there, and that the server would not give."""
        self.said_to_be_passing = False
        """Whether it called any of those refusals temporary."""
        self._refusals_in_a_row = 0
        self.validity = self._open()

    def _open(self) -> int:
        self.mailbox, name = self._connect(), self._name
        try:
            self._count = int(self.mailbox.folder.set(name, readonly=True)[1][-1] or 0)
        except MailboxFolderSelectError as error:
            if is_temporary(error):
                raise
            raise Failure(f"The folder {name} cannot be opened.", remedy="Check its name.") from None
        self._next_uid = int(self.mailbox.client.response("UIDNEXT")[1][-1] or 0)
        return int(self.mailbox.client.response("UIDVALIDITY")[1][-1] or b"")

    def last_uid(self) -> int:
        """Raises ValueError if the server counts messages and lists none, as 0 would make them all new."""
        return max(self._search("UID *")) if self._count else 0

    def went_back_before(self, uid: int) -> bool:
        """A server restored from a backup can give out UIDs again under the same UIDVALIDITY."""
        return 0 < self._next_uid <= uid and self.last_uid() < uid

    def after(self, uid: int) -> list[int]:
        # The range n:* holds the last message even if its UID is below n.
        return [found for found in self._search(f"UID {uid + 1}:*") if found > uid]

    def since(self, moment: float) -> list[int]:
        """A day more than asked for, as the server compares dates in a zone of its own."""
        day = datetime.fromtimestamp(moment, UTC).date() - timedelta(days=1)
        return self._search(str(AND(date_gte=day)))

    def summaries(self, uids: Sequence[int]) -> Iterator[Summary]:
        """In the order of their UIDs. A message that is gone is left out."""
        for start in range(0, len(uids), _UIDS_AT_ONCE):
            asked = uids[start : start + _UIDS_AT_ONCE]
            answers = self._fetch_around_damage(asked)
            found = [_summary(*answer) for answer in answers if b"INTERNALDATE" in answer[0]]
            if missing := set(asked) - {summary.uid for summary in found}:
                self.withheld.update(missing & set(self._search(f"UID {','.join(map(str, missing))}")))
            yield from sorted(found, key=lambda summary: summary.uid)

    def stored(self, summary: Summary) -> Stored:
        locator = f"{self.validity}:{summary.uid}:{summary.arrived}:{summary.key}"
        name = f"UID {summary.uid}"
        return Stored(locator, name, summary.arrived, summary.unread, lambda: self._content(summary.uid))

    def find(self, locators: Sequence[str]) -> list[Stored]:
        """A locator from before a rebuild is found by its key. A rebuild never makes an arrival earlier."""
        places = [parts for locator in locators if len(parts := locator.split(":")) == 4]
        uids = {int(uid) for validity, uid, _, _ in places if int(validity) == self.validity}
        if moved := [int(arrived) for validity, _, arrived, _ in places if int(validity) != self.validity]:
            uids.update(self.since(min(moved)))
        keys = {key for *_, key in places}
        found = [summary for summary in self.summaries(sorted(uids)) if summary.key in keys]
        if self.withheld & uids and len(found) < len(keys):  # They would pass for deleted.
            raise self.refusal()
        return [self.stored(summary) for summary in found]

    def refusal(self) -> Failure:
        remedy = "This usually passes by itself. If it lasts, check the inbox in a mail client."
        return Failure("The server lists mail that it will not hand over.", "transient", remedy=remedy)

    def _search(self, criteria: str) -> list[int]:
        return sorted(map(int, self.mailbox.uids(criteria, charset=None))) if self._count else []

    def _content(self, uid: int) -> bytes:
        try:
            answers = self._fetch([uid], f"(BODY.PEEK[]<0.{MAX_FETCHED_BYTES}>)")
        except Withheld:
            answers = []
        if not (content := b"".join(content for _, content in answers)):
            self._note_refusal(uid)
            raise Withheld(WITHHELD)
        self._refusals_in_a_row = 0
        return content

    def _note_refusal(self, uid: int) -> None:
        self.withheld.add(uid)
        self._refusals_in_a_row += 1
        if self._refusals_in_a_row >= MAX_REFUSALS_IN_A_ROW:
            raise self.refusal()

    def _fetch_around_damage(self, uids: Sequence[int]) -> list[tuple[bytes, bytes]]:
        try:
            answers = self._fetch(uids, _SUMMARY)
        except Withheld:
            if half := len(uids) // 2:
                return self._fetch_around_damage(uids[:half]) + self._fetch_around_damage(uids[half:])
            self._note_refusal(uids[0])
            return []
        self._refusals_in_a_row = 0
        return answers

    def _fetch(self, uids: Sequence[int], items: str) -> list[tuple[bytes, bytes]]:
        """Each message's attributes and content. The library's own fetch cannot ask for a part."""
        try:
            result = self.mailbox.client.uid("FETCH", ",".join(map(str, uids)), items)
            check_command_status(result, MailboxFetchError)
        except (MailboxFetchError, imaplib.IMAP4.abort) as error:
            # Dovecot answers a damaged message by saying so and hanging up.
            hung_up = isinstance(error, imaplib.IMAP4.abort)
            if is_throttled(error) or (hung_up and "FETCH failed" not in str(error)):
                raise
            if hung_up and self._open() != self.validity:
                raise
            self.said_to_be_passing |= not hung_up and is_temporary(error)
            raise Withheld(WITHHELD) from None
        answers: list[tuple[bytes, bytes]] = []
        for part in filter(None, result[1]):
            if isinstance(part, tuple):
                answers.append(part)
            elif part[:1].isdigit() or not answers:
                answers.append((part, b""))
            else:  # Attributes may also follow the content.
                answers[-1] = answers[-1][0] + part, answers[-1][1]
        return answers


def _summary(attributes: bytes, headers: bytes) -> Summary:
    uid, date = re.search(rb"\bUID (\d+)", attributes), re.search(rb'INTERNALDATE "([^"]+)"', attributes)
    arrived = date and _seconds(date[1].decode())
    if uid is None or arrived is None:
        raise ValueError("A message has no UID or no arrival time.")
    sent = _seconds(str(BytesHeaderParser().parsebytes(headers).get("Date", "")))
    flags = {flag.lower() for flag in imaplib.ParseFlags(attributes)}
    return Summary(
        uid=int(uid[1]),
        key=digest(b" ".join(sorted(headers.split()))),
        arrived=arrived,
        received=arrived if sent is None else min(sent, arrived),
        unread=not flags & {rb"\seen", rb"\deleted"},
    )


def _seconds(date: str) -> int | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
