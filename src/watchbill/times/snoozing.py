"""Until when, as a person says it."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from watchbill.times.days import weekday_before
from watchbill.times.parsing import (
    after_duration,
    in_utc,
    next_time_of_day,
    on_day,
    parse_moment,
    parse_time_of_day,
)

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def parse_until(text: str, now: datetime, zone: tzinfo, morning: time) -> datetime:
    """A span, a time of day, or a day with or without one. A day alone means its `morning`."""
    said = re.sub(r"^(?:for|until|in) ", "", " ".join(text.lower().split()))
    first, _, rest = said.partition(" ")
    with suppress(ValueError, OverflowError):
        if day := _day(first, now.astimezone(zone).date()):
            return on_day(day, parse_time_of_day(rest.removeprefix("at ")) if rest else morning, zone)
    with suppress(ValueError):
        return next_time_of_day(parse_time_of_day(said), zone, now)
    with suppress(ValueError, OverflowError):
        return after_duration(said, now, zone)
    with suppress(ValueError, OverflowError):
        return in_utc(parse_moment(said), zone)
    raise ValueError(
        f"{text[:80]!r} does not say until when. "
        'Write it like "3h", "2d", "14:00", "tomorrow", "monday 9:00" or "2027-03-01 09:00".'
    )


def _day(word: str, today: date) -> date | None:
    if word in ("today", "tomorrow"):
        return today + timedelta(days=word == "tomorrow")
    for number, name in enumerate(_WEEKDAYS):
        if word in (name, name[:3]):
            return weekday_before(today + timedelta(days=8), number)
    return date.fromisoformat(word) if re.fullmatch(r"\d{4}-\d\d-\d\d", word) else None
