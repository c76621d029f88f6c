"""Caches parsed calendars, so that a check of unchanged ones parses nothing."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, time, timedelta, tzinfo

from watchbill.adapters.calendars.parsing import overlaps, parse_agenda
from watchbill.values import Agenda

# Some servers stamp every event with the time of the download.
_STAMP = re.compile(rb"\nDTSTAMP:\d{8}T\d{6}Z")


class Agendas:
    def __init__(self) -> None:
        self._kept: dict[tuple[object, ...], Agenda] = {}
        self._runaways: set[str] = set()

    @contextmanager
    def check(
        self, start: datetime, end: datetime, zone: tzinfo, me: Sequence[str]
    ) -> Iterator[Callable[[bytes], Agenda]]:
        """Gives the parser for one check. What that check does not meet is forgotten."""
        # The end moves with each check, so the expansion reaches to the end of its day.
        reach = datetime.combine(end.astimezone(UTC).date() + timedelta(days=1), time(), UTC)
        met: dict[tuple[object, ...], Agenda] = {}

        def parse(raw: bytes) -> Agenda:
            key = (hashlib.sha256(_STAMP.sub(b"", raw)).digest(), start, reach, zone, *me)
            agenda = met[key] = self._kept.get(key) or parse_agenda(
                raw, start, reach, zone, me, self._runaways
            )
            meetings = tuple(it for it in agenda.meetings if overlaps(it, start, end, zone))
            return Agenda(meetings, agenda.unreadable)

        try:
            yield parse
        finally:
            self._kept = met or self._kept
