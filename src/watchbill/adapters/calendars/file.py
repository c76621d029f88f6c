"""An .ics file on disk."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from pathlib import Path

from watchbill.adapters.calendars.agendas import Agendas
from watchbill.adapters.calendars.parsing import MAX_FEED_BYTES
from watchbill.values import Agenda, Failure


class CalendarFile:
    def __init__(self, path: Path) -> None:
        self._path, self._agendas = path, Agendas()

    def probe(self) -> None:
        self._content(1)

    def read(self, start: datetime, end: datetime, zone: tzinfo, me: Sequence[str]) -> Agenda:
        with self._agendas.check(start, end, zone, me) as parse:
            return parse(self._content(MAX_FEED_BYTES + 1))

    def _content(self, length: int) -> bytes:
        try:
            with self._path.open("rb") as file:
                return file.read(length)
        except OSError as error:
            raise Failure(
                f"The calendar {self._path} cannot be read: {error.strerror}.",
                remedy="Give the path of a readable .ics file.",
            ) from None
