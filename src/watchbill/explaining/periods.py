"""Parses `why --at`: the minute or the day that a person asks about."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from watchbill.errors import InputError
from watchbill.times.days import weekday_before
from watchbill.times.parsing import in_utc, on_day, parse_duration, parse_moment, parse_time_of_day

MINUTE = timedelta(minutes=1)
_LONGEST = 80
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_CLOCK = re.compile(r"\b\d{1,2}(?:(?:[:.h]\d{2}(?::\d{2})?)? ?[ap]\.?m\b\.?|[:.h]\d{2}(?::\d{2})?\b)")
_DAY_OF_MONTH = re.compile(r"(?:[a-z]+ )??(?:(\d{1,2}) ([a-z]+)|([a-z]+) (\d{1,2}))(?: (\d{4}))?")


@dataclass(frozen=True, slots=True)
class Period:
    """A minute, or a whole day."""

    start: datetime
    end: datetime

    @property
    def is_day(self) -> bool:
        return self.end - self.start > MINUTE


def parse_asked(text: str, zone: tzinfo, now: datetime) -> Period:
    """A time of day or a weekday alone means the latest one."""
    words = " ".join(re.sub(r",|\b(?:at|on)\b", " ", text.lower()).split())
    try:
        if len(words) > _LONGEST:
            raise ValueError
        return _parse(words, zone, now)
    except (ValueError, OverflowError):
        raise InputError(
            f"{text[:_LONGEST]!r} is not a time. "
            'Write it like "09:00", "yesterday 9pm", "2h ago", "1 Mar 09:00" or "2027-03-01 09:00".'
        ) from None


def _parse(words: str, zone: tzinfo, now: datetime) -> Period:
    if words == "now":
        return _minute(now)
    if words.endswith(" ago"):
        return _minute(now - parse_duration(words.removesuffix(" ago")))
    if words.startswith("in "):
        return _minute(now + parse_duration(words.removeprefix("in ")))
    if re.fullmatch(r"\d{4}-\d\d-\d\d[t ]\d\d:[\d:.]+(?:z|[+-][\d:]+)?", words):
        return _minute(in_utc(parse_moment(words), zone))
    words = words.replace("noon", "12:00").replace("midnight", "00:00")
    today = now.astimezone(zone).date()
    found = _CLOCK.search(words) or re.fullmatch(r"\d{1,2}", words)
    if not found:
        day = _day(words, today)
        return Period(on_day(day, time(), zone), on_day(day + timedelta(days=1), time(), zone))
    clock, day_words = parse_time_of_day(found[0]), " ".join(words.replace(found[0], " ", 1).split())
    moment = on_day(_day(day_words or "today", today), clock, zone)
    if moment > now and not day_words:
        moment = on_day(_day("yesterday", today), clock, zone)
    return _minute(moment)


def _minute(moment: datetime) -> Period:
    start = moment.replace(second=0, microsecond=0)
    return Period(start, start + MINUTE)


def _day(words: str, today: date) -> date:
    if words in _NEAR_DAYS:
        return today + timedelta(days=_NEAR_DAYS[words])
    if re.fullmatch(r"(?:last )?[a-z]+", words):
        weekday = _position(words.removeprefix("last "), _WEEKDAYS)
        is_today = weekday == today.weekday() and not words.startswith("last ")
        return today if is_today else weekday_before(today, weekday)
    if found := _DAY_OF_MONTH.fullmatch(words):
        month, number = _position(found[2] or found[3], _MONTHS) + 1, int(found[1] or found[4])
        # Without a year, it is the nearer one: an answer names coming slots in this form too.
        years = [int(found[5])] if found[5] else [today.year - 1, today.year, today.year + 1]
        year = min(years, key=lambda year: abs(date(year, month, 1) + timedelta(number - 1) - today))
        words = f"{year}-{month:02}-{number:02}"
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", words):
        raise ValueError
    return parse_moment(words).date()


def _position(word: str, names: tuple[str, ...]) -> int:
    return [len(word) >= 3 and name.startswith(word) for name in names].index(True)
