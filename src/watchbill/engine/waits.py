from datetime import datetime, timedelta

LONGEST_WAIT = timedelta(days=1)


def doubling(first: timedelta, failures: int, longest: timedelta) -> timedelta:
    """The wait after that many failures in a row."""
    return min(first * (1 << min(failures - 1, 20)), longest)


def earliest(*moments: datetime | None) -> datetime | None:
    first = None
    for moment in moments:
        if moment and (first is None or moment < first):
            first = moment
    return first
