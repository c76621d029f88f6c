"""Where a zone's clocks change."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

_SECOND, _DAY = timedelta(seconds=1), timedelta(days=1)


class Stretch(NamedTuple):
    """The time after `start`, through `end`, in UTC."""

    start: datetime
    end: datetime
    utc_offset: timedelta | None
    """None from just before a clock change until the times that it may repeat have passed."""


def stretches(zone: tzinfo, after: datetime, through: datetime) -> list[Stretch]:
    """That span, cut at each clock change, oldest first."""
    start, through = after.astimezone(UTC), through.astimezone(UTC)
    found = []
    for year in range((start - 2 * _DAY).year, through.year + 1):
        for change, shift in _changes(zone, year):
            for end, steady in ((change - _SECOND, True), (change + shift, False)):
                if (end := min(end, through)) > start:
                    found.append(Stretch(start, end, _utc_offset(zone, end) if steady else None))
                    start = end
    if through > start:
        found.append(Stretch(start, through, _utc_offset(zone, through)))
    return found


@lru_cache(maxsize=256)
def _changes(zone: tzinfo, year: int) -> list[tuple[datetime, timedelta]]:
    """When the clocks change, and by how much. `tzinfo` does not list them, so each day is tried."""
    changes, day = [], datetime(year, 1, 1, tzinfo=UTC) - _SECOND
    while (day + _DAY).year == year:
        if shift := _utc_offset(zone, day + _DAY) - _utc_offset(zone, day):
            changes.append((_change_after(day, zone), abs(shift)))
        day += _DAY
    return changes


def _change_after(start: datetime, zone: tzinfo) -> datetime:
    before = _utc_offset(zone, start)
    seconds = range(_DAY // _SECOND)
    return start + _SECOND * bisect_left(
        seconds, True, key=lambda second: _utc_offset(zone, start + second * _SECOND) != before
    )


def _utc_offset(zone: tzinfo, instant: datetime) -> timedelta:
    return instant.astimezone(zone).utcoffset() or timedelta()
