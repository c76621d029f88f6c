"""One day's meetings and clashes, as rows of the brief."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import combinations, islice

from watchbill.engine.queries.meetings import place_and_link, with_copies
from watchbill.engine.state import KeptMeeting
from watchbill.engine.view import View
from watchbill.times.parsing import on_day
from watchbill.values import Json

UNAVAILABLE = "(not readable just now)"
MAX_CLASHES = 10
_DAY = timedelta(days=1)

Copies = list[KeptMeeting]


def on(view: View, day: date, meetings: Iterable[KeptMeeting]) -> list[Copies]:
    """All-day events first, then by start."""
    start, end = (on_day(each, time(), view.zone) for each in (day, day + _DAY))

    def is_on(kept: KeptMeeting) -> bool:
        if kept.first_day and kept.end_day:
            return kept.first_day == day or kept.first_day < day < kept.end_day
        return kept.start < end and (kept.end > start or kept.start >= start)

    found = with_copies(filter(is_on, meetings))
    return sorted(found, key=lambda copies: (not copies[0].first_day, copies[0].start, copies[0].id))


def row(view: View, copies: Copies) -> Json:
    kept, (place, link) = copies[0], place_and_link(copies)
    start, end = (
        (str(kept.first_day), str(kept.end_day))
        if kept.first_day
        else (each.astimezone(view.zone).isoformat(timespec="seconds") for each in (kept.start, kept.end))
    )
    shown: Json = {"item": kept.item, "title": _title(kept), "start": start, "end": end}
    return shown | {"all_day": bool(kept.first_day), "location": place, "join": link}


def clashes(view: View, day: date, meetings: list[Copies]) -> Iterator[tuple[str, str]]:
    """The key and the text of each. Today's are left out once a meeting of the two is over."""
    midnight: datetime = on_day(day, time(), view.zone)
    over = view.now if day == view.today else midnight
    busy = [copies[0] for copies in meetings if any(map(_takes_time, copies)) and copies[0].end > over]
    pairs = ((a, b) for a, b in combinations(busy, 2) if b.start < a.end)
    for first, second in islice(pairs, MAX_CLASHES):
        at = f"{max(second.start, midnight).astimezone(view.zone):%H:%M}"
        yield f"clash/{first.item}/{second.item}", f"{_title(first)} and {_title(second)} clash at {at}"


def _takes_time(kept: KeptMeeting) -> bool:
    """A visit or a trip of several days is like an all-day event: the day's meetings go on within it."""
    return not (kept.free or kept.first_day) and timedelta() < kept.end - kept.start < _DAY


def _title(kept: KeptMeeting) -> str:
    return (kept.content.title or "(no title)") if kept.content else UNAVAILABLE
