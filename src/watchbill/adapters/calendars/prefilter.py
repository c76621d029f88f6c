"""Skips event series far from the days asked for, by a scan of their text. Parsing costs far more."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

_LINES = re.MULTILINE | re.IGNORECASE
_UID = re.compile(r"^UID(?:;[^:\n]*)?:(.*)", _LINES)
_TIMING = re.compile(r"^(DTSTART|DTEND|RECURRENCE-ID|DURATION|RRULE|RDATE)\b(.*)", _LINES)
_DAY = re.compile(r":(\d{8})(?:T\d{6}Z?)?$")
_UNTIL = re.compile(r"[:;]UNTIL=(\d{8})", re.IGNORECASE)
_SHORT = re.compile(r":P(?:\dD)?(?:T(?:\d{1,2}H)?(?:\d{1,3}M)?(?:\d{1,4}S)?)?")
_LONGEST_SHORT = timedelta(days=15)
_MARGIN = timedelta(days=3)
"""Wide enough for any two zones."""


def uid_of(event: str) -> str:
    return "".join(_UID.findall(event)[:1])


def near(events: Iterable[str], first: date, last: date) -> list[str]:
    """The events of each series that could touch those days. Any doubt keeps a series."""
    named = [(uid_of(event) or event, event) for event in events]
    wanted = {uid for uid, event in named if not _is_far(event, first - _MARGIN, last + _MARGIN)}
    return [event for uid, event in named if uid in wanted]


def _is_far(event: str, first: date, last: date) -> bool:
    days, repeats_until, lasts = [], [], timedelta()
    try:
        for name, rest in _TIMING.findall(event):
            match name.upper():
                case "RRULE":
                    until = _UNTIL.search(rest)
                    repeats_until.append(date.fromisoformat(until[1]) if until else last)
                case "DURATION" if _SHORT.fullmatch(rest):
                    lasts = _LONGEST_SHORT
                case "DTSTART" | "DTEND" | "RECURRENCE-ID" if "RANGE=" not in rest.upper():
                    days.append(date.fromisoformat("".join(_DAY.findall(rest))))
                case _:
                    return False
        begins, ends = min(days), max(days)
        ends = max([ends, *(until + (ends - begins) for until in repeats_until)]) + lasts
    except (ValueError, OverflowError):
        return False
    return ends < first or begins > last
