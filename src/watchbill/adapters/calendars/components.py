"""Cuts a feed into components and parses each alone, so that a broken one spoils no other."""

import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from watchbill.adapters.calendars.prefilter import near, uid_of
from watchbill.adapters.calendars.zones import with_known_zones
from watchbill.adapters.deadlines import Deadline
from watchbill.values import Failure

_LINES = re.MULTILINE | re.IGNORECASE
# A component that lacks its END line stops where the next one begins.
_BOUNDARY = re.compile(r"^(?=BEGIN:V(?:EVENT|TIMEZONE|TODO|JOURNAL)$)", _LINES)
_ALARM = re.compile(r"^BEGIN:VALARM\n(?:(?!BEGIN:|END:).*\n)*END:VALARM\n", _LINES)
_EMPTY_REPEAT = re.compile(r"(?:RRULE|RDATE|EXDATE)(?:;[^:]*)?:", re.IGNORECASE)
# Clocks change yearly. Any faster rule would be walked through for every time in that zone.
_RUNAWAY_ZONE = re.compile(r"^RRULE.*(?:FREQ=(?!YEARLY)|BY(?:HOUR|MINUTE|SECOND)=\d+,)", _LINES)


def decoded(raw: bytes) -> tuple[str, list[str]]:
    """A feed's text, and what was lost of it. A stray byte is not worth the day's meetings."""
    # A fold may split a character in two, so lines are joined before they are decoded.
    joined = re.sub(rb"(?<![\r\n])[\r\n]+[ \t]", b"", raw)
    try:
        return joined.decode("utf-8-sig"), []
    except UnicodeDecodeError:
        lost = "characters that are not UTF-8: save or export the calendar as UTF-8"
        return joined.decode("utf-8-sig", errors="replace"), [lost]


def calendar_texts(text: str) -> list[str]:
    """Each calendar of a feed, one tidy property a line."""
    text = "".join(map(_tidy, re.split(r"[\r\n]+", text.strip())))
    before, *calendars = re.split(r"^\ufeff?BEGIN:VCALENDAR\n", text, flags=_LINES)
    if before or not calendars or not all(re.search("^END:VCALENDAR", it, _LINES) for it in calendars):
        remedy = "Export it again as an .ics file in UTF-8."
        raise Failure("The calendar is not complete iCalendar data.", remedy=remedy)
    return calendars


def _tidy(line: str) -> str:
    line = line.replace(" ", "") if line.upper().startswith("RRULE") else line.rstrip()
    return "" if _EMPTY_REPEAT.fullmatch(line) else f"{line}\n"


def pieces_of(calendar: str, first: date, last: date) -> tuple[list[str], list[str]]:
    """The texts of its zones, and of the events that could touch those days."""
    pieces = _BOUNDARY.split(_ALARM.sub("", with_known_zones(calendar)))
    return list(_named("VTIMEZONE", pieces)), near(_named("VEVENT", pieces), first, last)


def parsed(zones: list[str], events: list[str], deadline: Deadline) -> list[Any]:
    """Replaces the custom zones that icalendar keeps for the whole process with these."""
    import icalendar

    icalendar.timezone.tzp.use_zoneinfo()
    found = []
    with warnings.catch_warnings(action="ignore", category=icalendar.error.GloballyUniqueTZIDGuessed):
        for zone in zones:
            deadline.check("The calendar")
            if not _RUNAWAY_ZONE.search(zone):
                with suppress(Exception):  # The events in a broken zone are named when they are checked.
                    icalendar.Timezone.from_ical(zone)
        for text in events:
            deadline.check("The calendar")
            found.append(_event(text))
    return found


def _named(name: str, pieces: list[str]) -> Iterator[str]:
    for piece in pieces:
        if piece.upper().startswith(f"BEGIN:{name}\n"):
            yield "".join(re.split(f"^(END:{name}\n)", piece, flags=_LINES)[:2])


def _event(text: str) -> Any:
    import icalendar

    try:
        return icalendar.Event.from_ical(text)
    except Exception:  # The library fails in many ways on malformed input.
        event = icalendar.Event()
        event["UID"] = uid_of(text)
        event.errors.append(("VEVENT", ""))
        return event
