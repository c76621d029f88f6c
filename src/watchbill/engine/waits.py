from datetime import datetime, timedelta

LONGEST_WAIT = timedelta(days=1)


def doubling(first: timedelta, failures: int, longest: timedelta) -> timedelta:
    """The wait after that many failures in a row."""
    return min(first * (1 << min(failures - 1, 20)), longest)


def earliest(*moments: datetime | None) -> datetime | None:
    return min(filter(None, moments), default=None)
