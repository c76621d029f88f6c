"""Sorts the events of one UID into series, and mends the rules that programs write against RFC 5545."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from watchbill.adapters.calendars.limits import values_of

_SECOND = timedelta(seconds=1)
_FARTHEST_EAST = timedelta(hours=13)
"""A midnight in UTC is read as that of a zone from Hawaii to New Zealand."""


def split(uid: str, events: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    """Each series with its name. Some feeds give one UID to events that are no revisions of each other."""
    changes = [it for it in events if "RECURRENCE-ID" in it]
    mains = _latest([it for it in events if "RECURRENCE-ID" not in it])
    if len(mains) < 2:
        yield uid, events
        return
    repeating = sorted((it for it in mains if "RRULE" in it or "RDATE" in it), key=_start) or mains[:1]
    changes_of = defaultdict(list)
    for change in changes:
        begun = (it for it in reversed(repeating) if _start(it) <= _start(change, "RECURRENCE-ID"))
        changes_of[id(next(begun, repeating[0]))].append(change)
    for main in mains:
        mark = hashlib.sha256(repr((_start(main), _title(main))).encode()).hexdigest()[:8]
        yield f"{uid}/{mark}", [main, *changes_of[id(main)]]


def _latest(events: list[Any]) -> list[Any]:
    """A higher SEQUENCE replaces the events with its title or its start."""
    of_title: dict[str, int] = defaultdict(int)
    of_start: dict[str, int] = defaultdict(int)
    for it in events:
        of_title[_title(it)] = max(of_title[_title(it)], _sequence(it))
        of_start[_start(it)] = max(of_start[_start(it)], _sequence(it))
    current = (it for it in events if _sequence(it) >= max(of_title[_title(it)], of_start[_start(it)]))
    return list({(_start(it), _title(it)): it for it in current}.values())


def _title(event: Any) -> str:
    return str(event.get("SUMMARY", ""))


def _start(event: Any, name: str = "DTSTART") -> str:
    return "".join(str(it.to_ical()) for it in values_of(event, name)[:1])


def _sequence(event: Any) -> int:
    number = event.get("SEQUENCE")
    return number if isinstance(number, int) else 0


def mend_rules(events: list[Any], zone: tzinfo) -> None:
    """UNTIL, EXDATE and RECURRENCE-ID must be dates if the series starts on one, and else times."""
    for main in events:
        if "RRULE" not in main or "RECURRENCE-ID" in main:
            continue
        start = main["DTSTART"].dt
        ends = [rule["UNTIL"] for rule in values_of(main, "RRULE") if "UNTIL" in rule]
        if isinstance(start, datetime):
            for until in ends:
                until[0] = _as_time(until[0], start.tzinfo)
            continue
        by_outlook = any(name.startswith("X-MICROSOFT-") for name in main)
        for until in ends:
            until[0] = _as_day(until[0], zone, by_outlook)
        excluded = [each for listed in values_of(main, "EXDATE") for each in listed.dts]
        for each in (*excluded, *(it["RECURRENCE-ID"] for it in events if "RECURRENCE-ID" in it)):
            each.dt = _as_day(each.dt, zone, by_outlook)


def _as_time(until: date, zone: tzinfo | None) -> date:
    if isinstance(until, datetime) or until.year == date.max.year:
        return until
    last = datetime.combine(until, time(23, 59, 59), zone)
    return last.astimezone(UTC) if zone else last


def _as_day(moment: date, zone: tzinfo, by_outlook: bool) -> date:
    """A day may be given in UTC, as its first or its last second in a zone that is not named."""
    if not isinstance(moment, datetime):
        return moment
    if moment.utcoffset() != timedelta() or moment.year == date.max.year:
        return moment.date()
    local = moment.astimezone(zone)
    if time() in (local.time(), (local + _SECOND).time()):
        return local.date()
    if by_outlook and moment.second == moment.minute % 15 == 0:
        return (moment + _FARTHEST_EAST).date()
    return moment.date()
