"""The criteria of an IMAP search. Text goes as a quoted string or a literal, and so stays text."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, timedelta

from imap_tools.query import AND

from watchbill.values import MailQuery


class Text(str):
    """A person's or a mail's own words, among the keywords."""

    __slots__ = ()


Criteria = Sequence[str]


def arrived_since(moment: float) -> str:
    """A day more than asked for, as the server compares dates in a zone of its own."""
    return str(AND(date_gte=_day(moment) - timedelta(days=1)))


def _day(moment: float) -> date:
    return datetime.fromtimestamp(min(max(moment, 0), 2**37), UTC).date()


def any_of(choices: Iterable[Criteria]) -> list[str]:
    *others, last = choices
    return [part for choice in others for part in ("OR", *choice)] + list(last)


def matching(query: MailQuery, *, ascii_only: bool) -> list[str]:
    """Word by word, as a line may break inside a phrase. What the server finds is checked again."""
    criteria = ["UNDELETED", *([arrived_since(query.after.timestamp())] if query.after else [])]
    for text, places in ((query.person, "FROM TO CC BCC"), (" ".join(query.words), "SUBJECT BODY")):
        for word in re.findall(r"[^\s\x00-\x1f\x7f]+", text):
            if word.isascii() or not ascii_only:
                criteria += any_of((place, Text(word)) for place in places.split())
    return criteria


class Command:
    """Its first line, and what follows each time the server asks for a literal."""

    def __init__(self, criteria: Criteria) -> None:
        pieces: list[list[bytes]] = [[]]
        for part in criteria:
            raw = part.encode(errors="replace")
            if not isinstance(part, Text):
                pieces[-1].append(raw)
            elif part.isascii() and part.isprintable():
                pieces[-1].append(b'"%b"' % re.sub(rb'["\\]', rb"\\\g<0>", raw))
            else:
                pieces[-1].append(b"{%d}" % len(raw))
                pieces.append([raw])
        line, *self.rest = (b" ".join(piece) for piece in pieces)
        self.line = b"CHARSET UTF-8 " + line if self.rest else line

    def go_on(self, _: bytes) -> bytes:
        return self.rest.pop(0) if self.rest else b""
