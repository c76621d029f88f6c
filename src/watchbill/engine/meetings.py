"""Each occurrence that a calendar lists: its reminder and its prep."""

from datetime import datetime, timedelta

from watchbill.charts.watch import MeetingChart
from watchbill.engine import events
from watchbill.engine.common import take_over
from watchbill.engine.events import Event, MeetingListed
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Line, Outputs
from watchbill.engine.queries import meetings, watch
from watchbill.engine.queries.rows import brief_thread
from watchbill.engine.state import KeptMeeting
from watchbill.engine.view import BRIEF_READER, EPOCH, RECALL, View
from watchbill.values import Json, MessageKind

LATE = timedelta(minutes=1)


def create(view: View, listed: MeetingListed) -> KeptMeeting:
    reader, source, item = listed.source.reader, listed.source.source, listed.meeting.id
    return KeptMeeting(id=listed.to, reader=reader, source=source, item=item, start=EPOCH, end=EPOCH)


def overdue(view: View, _: Event) -> list[KeptMeeting]:
    return watch.awaiting_reminder(view)


def tags(view: View, kept: KeptMeeting) -> Json:
    return watch.watch_tags(view, kept.reader) | {"item": kept.item}


def reminder_time(view: View, kept: KeptMeeting) -> datetime:
    return (kept.start - view.limits.reminder).replace(second=0, microsecond=0)


def timer_at(view: View, kept: KeptMeeting) -> datetime | None:
    key, moment = f"{kept.reader}/{kept.source}", reminder_time(view, kept)
    awaits_check = ("sources", key) in view.pending and view.reached(moment + LATE)
    return None if awaits_check or (RECALL, key) in view.pending else moment


# Guards


def all_day(view: View, kept: KeptMeeting, _: Event) -> bool:
    return kept.first_day is not None


def started(view: View, kept: KeptMeeting, _: Event) -> bool:
    return view.reached(kept.start)


def watched(view: View, kept: KeptMeeting, _: Event) -> bool:
    return watch.is_watched(view, kept)


def copy_reminded(view: View, kept: KeptMeeting, _: Event) -> bool:
    return any(copy.state == "settled" for copy in meetings.copies_of(view, kept))


def moved(view: View, kept: KeptMeeting, listed: MeetingListed) -> bool:
    return watch.has_moved(view, kept, listed.meeting)


def details_changed(view: View, kept: KeptMeeting, listed: MeetingListed) -> bool:
    return kept.source != listed.source.source or meetings.differs_in_detail(view, kept, listed.meeting)


def worth_announcing(view: View, kept: KeptMeeting, listed: MeetingListed) -> bool:
    """Of copies in several calendars, the last to change speaks for all."""
    if kept.start == EPOCH or view.reached(max(kept.end, watch.instant_of(view, listed.meeting.end))):
        return False
    copies = meetings.copies_of(view, kept)
    if meetings.has_other_time_or_title(view, kept, listed.meeting):
        return not copies
    unchanged = any(copy.place_digest == kept.place_digest for copy in copies)
    return meetings.is_elsewhere(kept, listed.meeting) and not unchanged


def has_copy(view: View, kept: KeptMeeting, _: Event) -> bool:
    return bool(meetings.copies_of(view, kept))


def run_prepared(view: View, kept: KeptMeeting, prepared: events.Prepared) -> bool:
    return bool(prepared.prep)


def reminded_already(view: View, kept: KeptMeeting, arrival: events.MovedIn) -> bool:
    theirs: KeptMeeting = arrival.document
    return theirs.state == "settled" or (kept.state == "settled" and kept.start == theirs.start)


# Actions


def take_details(view: View, kept: KeptMeeting, listed: MeetingListed) -> None:
    meetings.take_details(view, kept, listed.meeting)
    kept.source = listed.source.source


def take_text(view: View, kept: KeptMeeting, listed: MeetingListed | events.MeetingRecalled) -> None:
    kept.content = listed.meeting


def remind(view: View, kept: KeptMeeting, _: Event) -> Outputs:
    return _tell(view, kept, "reminder", "")


def announce_start(view: View, kept: KeptMeeting, _: Event) -> Outputs:
    yield events.MeetingStarting(kept)


def announce_change(view: View, kept: KeptMeeting, _: Event) -> Outputs:
    yield events.MeetingChanged(kept)


def announce_loss(view: View, kept: KeptMeeting, _: Event) -> Outputs:
    yield events.MeetingChanged(kept, gone=True)


def settle_prep(view: View, kept: KeptMeeting, _: Event) -> None:
    kept.prep_settled = True


def deliver_prep(view: View, kept: KeptMeeting, prepared: events.Prepared) -> Outputs:
    yield events.WorkDone("prepared", BRIEF_READER)
    yield from _tell(view, kept, "prep", prepared.prep)


def merge_meeting(view: View, kept: KeptMeeting, arrival: events.MovedIn) -> None:
    prepared_here = kept.prep_settled and kept.start == arrival.document.start
    take_over(view, kept, arrival)
    kept.prep_settled |= prepared_here


def _tell(view: View, kept: KeptMeeting, kind: MessageKind, prep: str) -> Outputs:
    (title, text), whose = meetings.message(view, kept, kind, prep), watch.watch_tags(view, kept.reader)
    yield events.Tell(kind, title, text, meeting=kept.id, prep=prep, expires=kept.start, **whose)
    if kept.reader == BRIEF_READER and whose:
        card = {"role": "card", "card": kind, "item": kept.item, "text": text} | (
            {"prep": prep} if prep else {}
        )
        yield Line(brief_thread(whose["bot"]), card)


machine = BuiltIn(MeetingChart, KeptMeeting, globals())
