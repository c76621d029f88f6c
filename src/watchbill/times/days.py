"""Arithmetic on calendar days.

pendulum is given dates only, since it resolves clock changes differently from `in_utc`. It is imported on
first use, so that a process that needs no calendar does not pay for it.
"""

from datetime import date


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
