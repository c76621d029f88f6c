"""Any days of the calendars, read for the asking. Nothing of them is kept, reminded or prepared."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, time, timedelta

from watchbill.engine.effects import ReadCalendar
from watchbill.engine.inputs import Result
from watchbill.engine.queries import meetings, watch
from watchbill.engine.state import KeptMeeting
from watchbill.engine.view import EPOCH, View
from watchbill.times.parsing import on_day
from watchbill.values import Agenda


@dataclass(slots=True)
class Found:
    meetings: list[KeptMeeting] = field(default_factory=list)
    """In no table. `meetings.with_copies` groups those that are one."""
    problems: list[tuple[str, str]] = field(default_factory=list)
    """The kind and the text of each reason why some may be missing."""


def readings(view: View, calendars: Iterable[str], first: date, last: date) -> list[ReadCalendar]:
    """Both days are included."""
    start, end = (on_day(day, time(), view.zone) for day in (first, last + timedelta(days=1)))
    return [ReadCalendar(name, start, end, view.zone) for name in calendars]


def gathered(view: View, results: Iterable[Result]) -> Found:
    found, most = Found(), view.limits.max_meetings
    earlier: dict[str, KeptMeeting] = {}
    for result in results:
        assert isinstance(result.effect, ReadCalendar)
        name = result.effect.source
        if result.failure:
            trouble = watch.source_trouble(name, result.failure, "none")
            found.problems.append(("source", f"{trouble.what} {trouble.cause} {trouble.fix}"))
            continue
        agenda: Agenda = result.value
        left_out = [*agenda.unreadable]
        left_out += [f"all events past the first {most} (limits.max_meetings)"] * (
            len(agenda.meetings) > most
        )
        if left_out:
            text = f"Part of {name} was left out. Skipped {left_out[-1].rstrip('.')}."
            found.problems.append(("unreadable", text))
        for meeting in agenda.meetings[:most]:
            kept = KeptMeeting(id=meeting.id, reader="", source=name, item=meeting.id, start=EPOCH, end=EPOCH)
            meetings.take_details(view, kept, meeting)
            first = earlier.setdefault(meeting.id, kept)
            if first is kept or not meetings.is_same(first, kept.title_digest, kept.start):
                found.meetings.append(kept)
    return found
