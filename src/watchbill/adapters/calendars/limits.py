"""Refuses an event whose recurrence would give wrong times, and stops an expansion that takes too long."""

import sys
from calendar import monthrange
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from math import prod
from time import thread_time
from traceback import walk_stack
from types import FrameType
from typing import Any

from watchbill.adapters.deadlines import Deadline

MAX_REPEATS_A_DAY = 48
MAX_REPEATS = 100_000
"""From the start of a series to the end of the window: expansion walks through all of them."""
MAX_SERIES_SECONDS = 5
"""Of processor time."""

_CALLS_BETWEEN_LOOKS = 500
_TIME_PROPERTIES = {"DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"}
_PERIODS_A_DAY = {"SECONDLY": 86_400, "MINUTELY": 1_440, "HOURLY": 24}
_FILTERING_PARTS = {"HOURLY": 1, "MINUTELY": 2, "SECONDLY": 3}
_LEAP_YEAR = 2000


class UnreadableEvent(Exception):
    """Its message never quotes the event."""


class Overrun(BaseException):
    """Not an `Exception`, which the libraries would catch."""


@contextmanager
def time_bound(deadline: Deadline) -> Iterator[None]:
    """Raises Overrun inside the block once it has worked too long.

    dateutil looks for a rule's next occurrence in a loop that ends only in the year 9999. No check of the
    rule finds all those that never match, and the loop can be entered only through a trace function.
    """
    until, calls = thread_time() + min(MAX_SERIES_SECONDS, deadline.seconds / 4), 0

    def on_call(frame: FrameType, *_: object) -> None:
        nonlocal calls
        calls += 1
        if calls % _CALLS_BETWEEN_LOOKS == 0 and (
            deadline.is_over() or (thread_time() > until and not _is_in_a_zone(frame))
        ):
            raise Overrun

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def _is_in_a_zone(frame: FrameType) -> bool:
    """Other events share a zone's rules, and would find them locked."""
    return any(each.f_globals.get("__name__") == "dateutil.tz.tz" for each, _ in walk_stack(frame))


def values_of(event: Any, name: str) -> list[Any]:
    """A property may be absent, single or repeated."""
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]


def check_event(event: Any, until: date) -> None:
    for name, _ in event.errors:
        if name in _TIME_PROPERTIES:
            raise UnreadableEvent(f"its {name} is malformed")
    if "DTSTART" not in event:
        raise UnreadableEvent("it has no start")
    start = event["DTSTART"].dt
    if isinstance(start, datetime) and not start.tzinfo and "TZID" in event["DTSTART"].params:
        raise UnreadableEvent("its time zone is neither known nor defined in the calendar")
    for rule in values_of(event, "RRULE"):
        _check_rule(rule, days=until.toordinal() - start.toordinal())


def _check_rule(rule: Any, days: int) -> None:
    interval = rule.get("INTERVAL", [1])[0]
    if interval < 1:
        raise UnreadableEvent("it repeats at an interval below 1")
    periods = _PERIODS_A_DAY.get(rule["FREQ"][0], 1)
    # A part that is no finer than the period only filters periods, and adds nothing within one.
    finer = ("BYHOUR", "BYMINUTE", "BYSECOND")[_FILTERING_PARTS.get(rule["FREQ"][0], 0) :]
    within_period = prod(len(rule.get(part, [0])) for part in finer)
    a_day = max(periods / interval, 1) * within_period
    if a_day > MAX_REPEATS_A_DAY:
        raise UnreadableEvent(f"it repeats more than {MAX_REPEATS_A_DAY} times a day")
    if a_day > 1 and min(a_day * days, rule.get("COUNT", [a_day * days])[0]) > MAX_REPEATS:
        raise UnreadableEvent(f"it repeats more than {MAX_REPEATS:,} times")
    if periods > 1 and rule.keys() & {"BYYEARDAY", "BYWEEKNO", "BYMONTHDAY"}:
        raise UnreadableEvent("it repeats within a day on chosen dates")
    # The search for a day that never comes would go on until the year 9999.
    longest_month = max(monthrange(_LEAP_YEAR, int(month))[1] for month in rule.get("BYMONTH", [1]))
    no_such_day = min(abs(day) for day in rule.get("BYMONTHDAY", [1])) > longest_month
    short_period = periods > 1 or rule["FREQ"][0] == "DAILY"
    no_such_position = short_period and min(abs(it) for it in rule.get("BYSETPOS", [1])) > within_period
    if no_such_day or no_such_position:
        raise UnreadableEvent("it repeats on a day that never comes")
