"""Durations, times of day, windows and zones, as people type them. Each parser raises ValueError."""

import difflib
import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

import pytimeparse2

from watchbill.times.days import months_after

LONGEST_DURATION = timedelta(days=36_500)
_CALENDAR_UNIT = re.compile(r"([\d.]+)\s*(y|mo|mth)", re.IGNORECASE)
# pendulum also reads an empty "PT" as zero, and wraps a number of ten digits around.
_ISO_DURATION = re.compile(r"P(T?\d{1,9}([.,]\d{1,9})?[YMWDHS])+", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(\d{1,2})(?:[:.h](\d{2})(?::(\d{2}))?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)


def parse_duration(value: object) -> timedelta:
    """A length of time, in which a month is 30 days and a year 365."""
    if isinstance(value, timedelta):
        return value
    text = " ".join(str(value).split())
    if text == "0":
        return timedelta()
    # "30" could be seconds or minutes, and "1:30" ninety of either.
    seconds = pytimeparse2.parse(_spelled_out(text)) if re.search(r"[A-Za-z]", text) else None
    if not isinstance(seconds, int | float):
        raise ValueError(f'{text!r} is not a duration with a unit. Write it like "90s", "15 min" or "1h30m".')
    if not 0 <= seconds <= LONGEST_DURATION.total_seconds():
        raise ValueError(f"{text!r} is out of range. Use a duration from zero to 100 years.")
    return timedelta(seconds=seconds)


def _spelled_out(text: str) -> str:
    """An ISO 8601 duration in the usual units, so "P1MT1M" is "0y 1mo 60s". Other text stays as it is."""
    if not _ISO_DURATION.fullmatch(text):
        return text
    import pendulum

    try:
        span = pendulum.parse(text.upper())
    except (ValueError, OverflowError):
        return text
    assert isinstance(span, pendulum.Duration)
    years, months = span.years, span.months
    rest = span.total_seconds() - pendulum.duration(years=years, months=months).total_seconds()
    return f"{years}y {months}mo {rest:f}s" if years or months else f"{rest:f}s"


def parse_period(value: object) -> timedelta:
    """The duration between two slots. Months and years differ in length, so slots would drift."""
    period, text = parse_duration(value), str(value).strip()
    if _CALENDAR_UNIT.search(_spelled_out(text)):
        raise ValueError(
            f'{text!r} has no fixed length. Use cron, such as "0 9 1 * *" for each month or '
            '"0 9 1 1 *" for each year, or give days, such as "30d".'
        )
    if re.fullmatch(r"([1-9]|1[0-2]) ?M", text):
        raise ValueError(f'{text!r} could be minutes or months. Write "{text[:-1]}min", or use cron.')
    return period


def after_duration(text: str, start: datetime, zone: tzinfo) -> datetime:
    """Whole months and years follow the calendar: a month after 31 January is the end of February."""
    span, months = parse_duration(text), 0
    for number, unit in _CALENDAR_UNIT.findall(_spelled_out(text.strip())):
        if number.isdigit():
            months += int(number) * (12 if unit[0] in "yY" else 1)
            span -= parse_duration(number + unit)
    if not months:
        return start + span
    wall = start.astimezone(zone)
    return in_utc(datetime.combine(months_after(wall.date(), months), wall.time()), zone) + span


def parse_time_of_day(value: object) -> time:
    if isinstance(value, time):
        return value
    if match := _TIME_OF_DAY.fullmatch(str(value).strip()):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        half = (match[4] or "").lower()
        if (hour, minute, second, half) == (24, 0, 0, ""):
            return time()
        if minute < 60 and second < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute, second)
    raise ValueError(f'{str(value)!r} is not a time of day. Write it like "08:00" or "8:30 pm".')


def parse_moment(value: object) -> datetime:
    """A date and time. Without an offset it is naive, and `in_utc` places it in a zone later."""
    if isinstance(value, datetime):
        moment = value
    else:
        try:
            moment = datetime.fromisoformat(str(value).strip().upper())
        except ValueError:
            raise ValueError(
                f'{str(value)!r} is not a date and time. Write it like "2027-03-01 09:00", year first.'
            ) from None
    if not 1970 <= moment.year < 9000:
        raise ValueError(f"the year {moment.year} is out of range. Use one from 1970 on.")
    return moment


@cache
def _zones() -> dict[str, str]:
    # "localtime" is the machine's zone, which never decides a schedule.
    return {name.lower(): name for name in sorted(available_timezones()) if name != "localtime"}


def parse_zone(value: object) -> str:
    """The IANA name, in its own letter case."""
    wanted = str(value).strip().replace(" ", "_").lower()
    if wanted in _zones():
        return _zones()[wanted]
    near = [name for name in _zones() if name.endswith(f"/{wanted}")]
    near = near or difflib.get_close_matches(wanted, _zones(), 1)
    fix = f"Did you mean {_zones()[near[0]]!r}?" if near else 'Use a name like "Europe/Berlin".'
    raise ValueError(f"{str(value)!r} is not a time zone. {fix}")


def in_utc(moment: datetime, zone: tzinfo) -> datetime:
    """A wall-clock time that a clock change removes becomes the gap's end; a repeated one, the first."""
    if moment.tzinfo:
        return moment.astimezone(UTC)
    while (instant := moment.replace(tzinfo=zone).astimezone(UTC)).astimezone(zone).replace(
        tzinfo=None
    ) != moment:
        moment = moment.replace(second=0, microsecond=0) + timedelta(minutes=1)
    return instant


@lru_cache(maxsize=64)
def on_day(day: date, time_of_day: time, zone: tzinfo) -> datetime:
    return in_utc(datetime.combine(day, time_of_day), zone)


def next_time_of_day(time_of_day: time, zone: tzinfo, after: datetime) -> datetime:
    today = after.astimezone(zone).date()
    instants = (on_day(today + timedelta(days=days), time_of_day, zone) for days in range(3))
    return next(instant for instant in instants if instant > after)


@dataclass(frozen=True, slots=True)
class Window:
    """Wall-clock hours from `start` up to but not including `end`. It may cross midnight."""

    start: time
    end: time

    @classmethod
    def parse(cls, value: object) -> "Window":
        if isinstance(value, Window):
            return value
        parts = re.split(r"\s*(?:[-–—]|\bto\b)\s*", str(value).strip())
        if len(parts) != 2:
            raise ValueError(f'{str(value)!r} is not a range of hours. Write it like "08:00-23:00".')
        start, end = map(parse_time_of_day, parts)
        if start == end and not parts[1].startswith("24"):
            raise ValueError(f"{str(value)!r} starts as it ends. Give two different times.")
        return cls(start, end)

    def holds(self, instant: datetime, zone: tzinfo) -> bool:
        now = instant.astimezone(zone).time()
        if self.start < self.end:
            return self.start <= now < self.end
        return now >= self.start or now < self.end

    def closes_after(self, instant: datetime, zone: tzinfo) -> datetime:
        # In a repeated hour the end may come again today.
        again = datetime.combine(instant.astimezone(zone).date(), self.end.replace(fold=1), zone)
        closes = next_time_of_day(self.end, zone, instant)
        return min(closes, again.astimezone(UTC)) if again.astimezone(UTC) > instant else closes

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{'24:00' if self.end == time() else format(self.end, '%H:%M')}"


def zone_named(name: str | None) -> tzinfo:
    return ZoneInfo(name) if name else UTC
