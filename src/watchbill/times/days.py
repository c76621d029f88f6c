"""Arithmetic on calendar days.

pendulum is given dates only, since it resolves clock changes differently from `in_utc`. It is imported on
first use, so that a process that needs no calendar does not pay for it.
"""

from contextlib import suppress
from datetime import date, timedelta

_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_YEARS = range(1900, 3000)


def parse_day(text: str, today: date) -> date:
    """A weekday is the first such day from today on."""
    word = text.strip().lower().removesuffix(".")
    if word in _NEAR_DAYS:
        return today + timedelta(days=_NEAR_DAYS[word])
    for number, name in enumerate(_WEEKDAYS):
        if len(word) >= 2 and name.startswith(word):
            return today + timedelta(days=(number - today.weekday()) % 7)
    with suppress(ValueError):
        if (day := date.fromisoformat("-".join(part.zfill(2) for part in word.split("-")))).year in _YEARS:
            return day
    raise ValueError(
        f"{text[:40]!r} is not a day. Give today, tomorrow, a weekday, or a date like {today} "
        f"from the years {_YEARS[0]} to {_YEARS[-1]}."
    )


def months_after(day: date, months: int) -> date:
    """A month after 31 January is the end of February."""
    import pendulum

    return _plain(pendulum.instance(day).add(months=months))


def weekday_before(day: date, weekday: int) -> date:
    """The latest such weekday before `day`. Monday is 0."""
    import pendulum

    return _plain(pendulum.instance(day).previous(pendulum.WeekDay(weekday)))


def working_days_after(day: date, days: int) -> date:
    """Monday to Friday count. Three after a Thursday is Tuesday, and after a Saturday, Wednesday."""
    import pendulum

    later = pendulum.instance(day)
    while days:
        later = later.add(days=1)
        days -= later.day_of_week < pendulum.SATURDAY
    return _plain(later)


def days_from(first: date, last: date) -> list[date]:
    """Both ends are included."""
    import pendulum

    return [_plain(day) for day in pendulum.Interval(first, last).range("days")]


def _plain(day: date) -> date:
    return date(day.year, day.month, day.day)
