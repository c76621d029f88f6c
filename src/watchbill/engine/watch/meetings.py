"""Each occurrence that a calendar lists: its reminder and its prep, by the `meeting` chart."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from watchbill.charts.watch import MeetingChart
from watchbill.engine.brief import entries
from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.delivery import tell
from watchbill.engine.machine import Concern
from watchbill.engine.signals import Switched
from watchbill.engine.state import KeptMeeting, Source
from watchbill.engine.watch.reading import ReadMachine
from watchbill.times.parsing import on_day
from watchbill.values import Json, Meeting, MessageKind

LATE, LOOK_AGAIN = timedelta(minutes=1), timedelta(seconds=5)


def join_link(meeting: Meeting | None) -> str:
    return meeting.link if meeting and meeting.link.lower().startswith("https://") else ""


def _with_others(meeting: Meeting) -> bool:
    return bool(meeting.others) or meeting.online


def take(context: Context, source: Source, meetings: Sequence[Meeting]) -> bool:
    """Follows what the calendar lists now, and says whether anything changed."""
    tables, changed = context.tables, False
    if not (meetings or tables.meetings):
        return False
    listed = {f"{source.reader}/{meeting.id}": meeting for meeting in meetings[: context.limits.max_meetings]}
    for kept in _kept_from(context, source):
        if kept.id not in listed:
            changed |= MeetingMachine(context, kept).send("vanished")
    for key, meeting in listed.items():
        known = tables.meetings.get(key)
        if known and known.source != source.source and known.source in context.config.calendars:
            continue  # the same event in a second calendar
        machine = MeetingMachine(
            context,
            known
            or KeptMeeting(
                id=key,
                reader=source.reader,
                source=source.source,
                item=meeting.id,
                start=context.now,
                end=context.now,
            ),
        )
        machine.listed, machine.document.source = meeting, source.source
        if known is None:
            machine.take_times()
        changed |= machine.send("seen" if known else None)
        changed |= context.memory.meetings.get(key, meeting) != meeting
        context.memory.brief_stale |= key not in context.memory.meetings
        context.memory.meetings[key] = meeting
        tables.to_retime[KeptMeeting.table, key] = None
    context.memory.brief_stale |= changed
    return changed


def take_back(context: Context, source: Source, meetings: Sequence[Meeting] | None) -> None:
    """`meetings` is None if the calendar could not be read."""
    by_id = {meeting.id: meeting for meeting in meetings or ()}
    for kept in _kept_from(context, source):
        if kept.item in by_id:
            machine = MeetingMachine(context, kept)
            machine.listed = context.memory.meetings.setdefault(kept.id, by_id[kept.item])
            if context.attending:  # It may have moved while the service was down.
                context.memory.brief_stale |= machine.send("seen")
        elif meetings is not None and context.attending:
            context.memory.brief_stale |= MeetingMachine(context, kept).send("vanished")
        context.tables.to_retime[kept.table, kept.id] = None


def _kept_from(context: Context, source: Source) -> list[KeptMeeting]:
    return [
        kept
        for kept in context.tables.meetings.values()
        if (kept.reader, kept.source) == (source.reader, source.source)
    ]


class MeetingMachine(ReadMachine[KeptMeeting]):
    chart = MeetingChart
    listed: Meeting
    prep = ""

    def tags(self) -> Json:
        return self.whose() | {"item": self.document.item}

    def moment(self) -> datetime | None:
        kept = self.document
        # Just after a start, its title is still being read back.
        if kept.state != "ahead" or ("recall", f"{kept.reader}/{kept.source}") in self.context.pending:
            return None
        return self.now + LOOK_AGAIN if self._awaits_calendar() else self._reminder_time()

    def wake(self) -> None:
        if self._awaits_calendar():
            self.context.tables.to_retime[KeptMeeting.table, self.document.id] = None
        else:
            self.send("timer")

    def _reminder_time(self) -> datetime:
        return (self.document.start - self.limits.reminder).replace(second=0, microsecond=0)

    def _awaits_calendar(self) -> bool:
        """A reminder that was slept through waits for the check under way: the meeting may be off."""
        source = self.context.tables.sources.get(f"{self.document.reader}/{self.document.source}")
        return source is not None and source.state == "reading" and self.reached(self._reminder_time() + LATE)

    def finish(self) -> None:
        self.context.memory.meetings.pop(self.document.id, None)

    def _instant(self, moment: datetime | date) -> datetime:
        return moment if isinstance(moment, datetime) else on_day(moment, time(), self.context.zone)

    def all_day(self) -> bool:
        return self.document.first_day is not None

    def started(self) -> bool:
        return self.reached(self.document.start)

    def watched(self) -> bool:
        watch = self.watch
        return watch is not None and self.document.source in self.context.config.sources_of(
            self.context.owner_of(watch), self.context.specs[watch.id].checks
        )

    def moved(self) -> bool:
        return (
            self._instant(self.listed.start) != self.document.start or self.listed.all_day != self.all_day()
        )

    def details_changed(self) -> bool:
        kept = self.document
        return _with_others(self.listed) != kept.with_others or self._instant(self.listed.end) != kept.end

    def run_prepared(self) -> bool:
        return bool(self.prep)

    def take_times(self) -> None:
        kept, listed = self.document, self.listed
        kept.start, kept.end = self._instant(listed.start), self._instant(listed.end)
        kept.first_day, kept.end_day = (listed.start, listed.end) if listed.all_day else (None, None)
        kept.with_others = _with_others(listed)

    def _tell(self, kind: MessageKind, detail: str) -> None:
        kept, context = self.document, self.context
        meeting = context.memory.meetings.get(kept.id)
        title = f"{meeting.title if meeting else 'A meeting'} at {kept.start.astimezone(context.zone):%H:%M}"
        lines = [title, detail, meeting.location if meeting else "", join_link(meeting)]
        text = "\n".join(dict.fromkeys(filter(None, lines)))
        tell(
            context,
            kind,
            f"{kind.capitalize()}: {title}",
            text,
            meeting=kept.id,
            expires=kept.start,
            **self.whose(),
        )
        if kept.reader == BRIEF_READER and self.watch:
            context.write(
                entries.thread_of(context.owner_of(self.watch)),
                role="card",
                card=kind,
                item=kept.item,
                text=text,
            )

    def remind(self) -> None:
        self._tell("reminder", "")

    def settle_prep(self) -> None:
        self.document.prep_settled = True

    def deliver_prep(self) -> None:
        self.settle_prep()
        entries.count_done(self.context, "prepared")
        self._tell("prep", self.prep)


concern = Concern({KeptMeeting.table: MeetingMachine})


@concern.on(Switched)
def _wind_reminders(context: Context, _: Switched) -> None:
    context.tables.to_retime.update(
        dict.fromkeys((KeptMeeting.table, key) for key in context.tables.meetings)
    )
