"""An mbox file. The standard library's reader opens it for writing, so it is split here.

Mail clients rewrite the file to set flags or to delete, so the cursor holds no offset. Its sketch tells which
messages are new. When too much has changed for that, those that follow the latest known ones are.
"""

import fcntl
import re
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from email.parser import BytesHeaderParser
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from pathlib import Path

from watchbill.adapters.deadlines import current_deadline
from watchbill.adapters.mail.batches import REMEMBERED, Batch, Stored, digest, reading
from watchbill.adapters.mail.key_sketch import KeySketch
from watchbill.adapters.mail.parsing import MAX_MESSAGE_BYTES
from watchbill.adapters.mail.searching import Search, referring_to
from watchbill.adapters.mail.skimming import HEAD_BYTES, head_of
from watchbill.values import Failure, Json

_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S* +(.*\d:\d\d.*)")
_ESCAPED_SEPARATOR = re.compile(rb"^>(>*From )", re.MULTILINE)
_STALE_LOCK_SECONDS = 300
# The bits of Thunderbird's X-Mozilla-Status.
_READ, _REPLIED, _EXPUNGED = 1, 2, 8
_IMAP_DELETED = 0x200000
"""Of its X-Mozilla-Status2."""
# A separator's time is in an unnamed zone. Reading it as late as it can be never hides recent mail.
_WESTERNMOST_OFFSET = 12 * 3600


class Memory:
    """What outlasts a visit, so that a file that has not changed is not scanned."""

    def __init__(self, path: Path) -> None:
        self.sketch = KeySketch(path)
        self.flags: tuple[str, dict[str, bool | None]] = "", {}
        """A version, and for the keys last asked about whether they were answered. None if gone."""


def is_mbox(path: Path) -> bool:
    try:
        MboxFile(path, Memory(path)).probe()
    except Failure:
        return False
    return True


class MboxFile:
    def __init__(self, path: Path, memory: Memory) -> None:
        self._path, self._memory, self._sketch = path, memory, memory.sketch
        self._scanned: tuple[str, list[Stored]] = "", []

    def probe(self) -> None:
        remedy = 'Give a file whose messages each start with a "From " line.'
        with reading(self._path):
            if not self._path.is_file():
                problem = "is not a file" if self._path.exists() else "does not exist"
                raise Failure(f"The mailbox {self._path} {problem}.", remedy=remedy)
            with self._path.open("rb") as file:
                head = file.read(1024).lstrip()
        if head and not _SEPARATOR.match(head):
            raise Failure(f"The mailbox {self._path} is not an mbox file.", remedy=remedy)

    def messages(self) -> list[Stored]:
        """Everything in it, in the order of the file."""
        self.probe()
        with reading(self._path):
            if self._scanned[0] != self._version():
                deadline, messages = current_deadline(), []
                with self._undisturbed() as version:
                    for number, span in enumerate(self._spans(), 1):
                        deadline.check(f"The mailbox {self._path}")
                        messages.append(self._stored(number, version, *span))
                self._scanned = version, messages
        return self._scanned[1]

    def read(self, cursor: Json | None, since: datetime, batch: Batch) -> Json:
        self.probe()
        with reading(self._path):
            if cursor and "census" in cursor and cursor.get("version") == self._version():
                return cursor
            with self._undisturbed() as version:
                return self._read(batch, cursor, since, version)

    def find(self, locators: Collection[str]) -> list[Stored]:
        copies = self._copies()
        return [copies[key] for key in locators if key in copies]

    def answered(self, locators: Mapping[str, str]) -> Mapping[str, bool]:
        version, flags = self._memory.flags
        if version != self._version() or not flags.keys() >= set(locators.values()):
            flags = dict.fromkeys(locators.values())
            for message in self.messages():
                if message.key in flags and not message.deleted:
                    flags[message.key] = flags[message.key] or message.answered
            self._memory.flags = self._scanned[0], flags
        return {id: flag for id, key in locators.items() if (flag := flags[key]) is not None}

    def referring_to(self, ids: Collection[str], since: datetime) -> Iterable[Stored]:
        return referring_to(self.messages(), ids, since)

    def candidates(self, search: Search) -> Iterable[tuple[float, Stored]]:
        return search.by_headers(reversed(self.messages()))

    def _copies(self) -> dict[str, Stored]:
        """Of each message, the first copy that is not deleted, if there is one."""
        copies: dict[str, Stored] = {}
        for message in self.messages():
            if message.key not in copies or copies[message.key].deleted:
                copies[message.key] = message
        return copies

    def _read(self, batch: Batch, cursor: Json | None, since: datetime, version: str) -> Json:
        copies = self._copies()
        messages, keys = list(copies.values()), set(copies)
        start: datetime | None = since
        if cursor and "settled" in cursor:
            start = self._sketch.start_afresh(cursor, keys, [key for key, _ in cursor["latest"]])
        if start or not cursor:
            blank = {"latest": [], "settled": 0, "backlog": {"since": (start or since).timestamp()}}
            cursor = _also_knowing(messages, blank) | self._sketch.taken(keys)
        guess, doubted = _best_guess(messages, cursor)
        new = self._sketch.arrivals(cursor, keys, [guess])
        if new is None:
            new = guess
            batch.note_doubt(doubted)
        arrivals, backlog = [it for it in messages if it.key in new], cursor["backlog"]
        if backlog:
            backlog = batch.take_backlog((it for it in messages if it.key not in new), backlog)
        done = 0 if backlog else batch.take(arrivals)
        left = {it.key for it in arrivals[done:]}
        progress = {"backlog": backlog, "version": None if left or backlog else version}
        return _also_knowing(arrivals[:done], cursor) | self._sketch.taken(keys - left) | progress

    @contextmanager
    def _undisturbed(self) -> Iterator[str]:
        """Gives the file's version. In a half-written file, mail would seem to go and then to come back."""
        version = self._version()
        if self._is_locked():
            raise self._disturbance()
        yield version
        if self._version() != version:
            raise self._disturbance()

    def _disturbance(self) -> Failure:
        remedy = "Wait until the mail program has finished writing."
        return Failure(f"The mailbox {self._path} changed as it was read.", "transient", remedy=remedy)

    def _is_locked(self) -> bool:
        with suppress(FileNotFoundError):
            if time.time() - Path(f"{self._path}.lock").stat().st_mtime < _STALE_LOCK_SECONDS:
                return True
        with self._path.open("rb") as file:
            try:
                fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError as error:  # Any other error means that the file system has no locks.
                return isinstance(error, BlockingIOError | PermissionError)
        return False

    def _version(self) -> str:
        status = self._path.stat()
        return f"{status.st_size}/{status.st_ctime_ns}"

    def _spans(self) -> Iterator[tuple[bytes, int, int]]:
        """For each message, the time on its separator line and where it starts and ends."""
        stamp, start, offset = b"", 0, 0
        with self._path.open("rb") as file:
            for line in iter(partial(file.readline, 4096), b""):
                if separator := _SEPARATOR.match(line):
                    if stamp:
                        yield stamp, start, offset
                    stamp, start = separator[1], offset + len(line)
                offset += len(line)
        if stamp:
            yield stamp, start, offset

    def _content(self, start: int, length: int) -> bytes:
        with self._path.open("rb") as file:
            file.seek(start)
            return _ESCAPED_SEPARATOR.sub(rb"\1", file.read(min(length, MAX_MESSAGE_BYTES)))

    def _content_in(self, version: str, start: int, length: int) -> bytes:
        content = self._content(start, length)
        if self._version() != version:
            raise self._disturbance()
        return content

    def _stored(self, number: int, version: str, stamp: bytes, start: int, end: int) -> Stored:
        length = min(end - start, HEAD_BYTES)
        top = self._content(start, length)
        head = BytesHeaderParser().parsebytes(top[: len(head_of(top)) + 1])
        identity = [head.get(name, "") for name in ("Message-ID", "Date", "From", "Subject")]
        if not identity[0]:
            identity.append(str(BytesHeaderParser().parsebytes(top).get_payload())[:1000])
        letters = f"{head.get('Status', '')}{head.get('X-Status', '')}"
        bits, more_bits = _bits(head["X-Mozilla-Status"]), _bits(head["X-Mozilla-Status2"])
        return Stored(
            digest(ascii([str(part).split() for part in identity]).encode()),
            f"message {number}",
            _arrival(stamp),
            unread=not ("R" in letters or bits & _READ),
            content=partial(self._content_in, version, start, end - start),
            start=partial(self._content_in, version, start, length),
            answered=bool("A" in letters or bits & _REPLIED),
            deleted=bool("D" in letters or bits & _EXPUNGED or more_bits & _IMAP_DELETED),
        )


def _bits(header: object) -> int:
    return int(text, 16) if re.fullmatch("[0-9A-Fa-f]{1,8}", text := str(header).strip()) else 0


def _arrival(stamp: bytes) -> float | None:
    parts = parsedate_tz(stamp.decode(errors="replace"))
    return mktime_tz(parts) + _WESTERNMOST_OFFSET if parts and 1970 <= parts[0] < 9000 else None


def _also_knowing(messages: list[Stored], cursor: Json) -> Json:
    """`settled` is the latest arrival among the messages that are no longer remembered one by one."""
    known = cursor["latest"] + [[message.key, message.arrived or 1] for message in messages]
    settled = max([cursor["settled"], *(arrived for _, arrived in known[:-REMEMBERED])])
    return cursor | {"latest": known[-REMEMBERED:], "settled": settled}


def _best_guess(messages: list[Stored], cursor: Json) -> tuple[set[str], int]:
    """The keys that are new by their place or their time, and the number of others that may be."""
    known = {key for key, _ in cursor["latest"]}
    anchor = max((place for place, message in enumerate(messages) if message.key in known), default=None)

    def is_new(place: int, message: Stored) -> bool:
        if not cursor["settled"] or (anchor is not None and place > anchor):
            return True
        return message.arrived > cursor["settled"] if message.arrived else anchor is None

    new = {it.key for place, it in enumerate(messages) if it.key not in known and is_new(place, it)}
    return new, len(messages) - len(new) if anchor is None else 0
