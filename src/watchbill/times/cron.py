"""Debian cron, plus `L`, `LW`, `#` and the `@` names."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import count, islice, takewhile

from cronsim import CronSim, CronSimError

from watchbill.times.clock_changes import stretches
from watchbill.times.cron_fields import REFERENCE, five_fields, tidy
from watchbill.times.parsing import in_utc, parse_period

NAMES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)
_SEARCHED_YEARS = 50


@lru_cache(maxsize=2_048)
def parse_cron(text: str) -> str:
    """The expression as five fields. Raises ValueError if it is malformed or never fires."""
    if (name := tidy(text).lower()).startswith("@"):
        if name not in NAMES:
            period = ', or a period such as every = "1h"' if name.startswith("@every") else ""
            raise ValueError(f"{text!r} is not a cron name. Use one of {', '.join(NAMES)}{period}.")
        return NAMES[name]
    expression = five_fields(text)
    try:
        next(CronSim(expression, REFERENCE))
    except (CronSimError, StopIteration):
        raise ValueError(
            f"{text!r} can never fire: no date matches it. Change the day or the month."
        ) from None
    return expression


def cron_times(expression: str, zone: tzinfo, after: datetime) -> Iterator[datetime]:
    """The instants later than `after`, each later in UTC than the one before."""
    for instant in _instants(expression, zone, after):
        if instant > after:
            after = instant
            yield instant


@lru_cache(maxsize=256)
def next_cron_time(expression: str, zone: tzinfo, after: datetime) -> datetime | None:
    """Cached, since routines that fall due together mostly share an expression."""
    return next(cron_times(expression, zone, after), None)


def _instants(expression: str, zone: tzinfo, near: datetime) -> Iterator[datetime]:
    """In order, from `near` or a little before it.

    cronsim gets wall-clock times only: given a zone, it can hang on a clock change of half an hour.
    """
    fixed = not any(field.startswith("*") for field in expression.split()[:2])
    start = min(
        (near + ahead).astimezone(zone).replace(tzinfo=None) - ahead
        for ahead in (timedelta(), _LONGEST_CLOCK_CHANGE)
    )
    repeats: list[datetime] = []
    for wall in CronSim(expression, start):
        first, second = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
        while repeats and repeats[0] < first:
            yield repeats.pop(0)
        removed = second < first
        if fixed or not removed:
            near = in_utc(wall, zone) if removed else first
            yield near
        elif wall.year > near.year + _SEARCHED_YEARS:
            return
        if second > first and not fixed:
            repeats.append(second)


def count_cron_times(expression: str, zone: tzinfo, after: datetime, through: datetime) -> int:
    """How many instants are later than `after` and no later than `through`. The cost follows the days."""
    return sum(len(offsets) for _, offsets in _groups(expression, zone, after, through))


def last_cron_times(
    expression: str, zone: tzinfo, after: datetime, through: datetime, number: int
) -> list[datetime]:
    """The newest `number` of the instants that `count_cron_times` counts, oldest first."""
    groups = _groups(expression, zone, after, through)
    newest = (origin + offset for origin, offsets in groups for offset in reversed(offsets))
    return list(islice(newest, number))[::-1]


def _groups(
    expression: str, zone: tzinfo, after: datetime, through: datetime
) -> Iterator[tuple[datetime, list[timedelta]]]:
    """The instants as an origin and rising offsets from it, the newest group first.

    A day on a steady clock is one group. Only the span that a clock change affects is walked.
    """
    pattern, times = _pattern(expression)
    for start, end, utc_offset in reversed(stretches(zone, after, through)):
        if utc_offset is None:
            walked = takewhile(end.__ge__, cron_times(expression, zone, start))
            yield start, [instant - start for instant in walked]
            continue
        first, last = ((instant + utc_offset).toordinal() for instant in (start, end))
        for ordinal in range(last, first - 1, -1):
            day = date.fromordinal(ordinal)
            if day.month in pattern.months and pattern.match_day(day):
                midnight = datetime.combine(day, time(), UTC) - utc_offset
                if first < ordinal < last:
                    yield midnight, times
                else:
                    since, until = (bisect_right(times, instant - midnight) for instant in (start, end))
                    yield midnight, times[since:until]


@lru_cache(maxsize=256)
def _pattern(expression: str) -> tuple[CronSim, list[timedelta]]:
    """The parsed expression, and its times on a day that matches."""
    pattern = CronSim(expression, REFERENCE)
    minutes = sorted(60 * hour + minute for hour in pattern.hours for minute in pattern.minutes)
    return pattern, [timedelta(minutes=minute) for minute in minutes]


def schedule_times(text: str, zone: tzinfo, after: datetime) -> Iterator[datetime]:
    """For a cron expression, or a period such as "90m" or "every 1h"."""
    period = re.fullmatch(r"(?i)\s*(?:@?every\s+)?((?:\d[\d.]*\s*[a-z]+\s*)+)", text)
    if period is None:
        return cron_times(parse_cron(text), zone, after)
    every = parse_period(period[1])
    if every < timedelta(seconds=60):
        raise ValueError(f"{text!r} is too short. Use 60s or more.")
    return (after + every * number for number in count(1))
