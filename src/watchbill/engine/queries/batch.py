"""What a watch hands to its one batched run."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from watchbill.engine.common import found
from watchbill.engine.queries.meetings import with_copies
from watchbill.engine.queries.sorting import is_instructed
from watchbill.engine.queries.watch import mail_at_hand, usable_model, with_runs
from watchbill.engine.records import gist_record, mail_record, meeting_record
from watchbill.engine.state import KeptMail, KeptMeeting, Routine, Run
from watchbill.engine.view import View
from watchbill.engine.waits import LONGEST_WAIT


@dataclass(frozen=True, slots=True)
class Batch:
    meetings: list[KeptMeeting]
    mails: list[KeptMail]

    @property
    def ids(self) -> list[str]:
        return [kept.item for kept in self.mails] + [kept.item for kept in self.meetings]

    def records(self, view: View, watch: Routine) -> Iterable[str]:
        yield from (meeting_record(kept.content, view.zone) for kept in self.meetings if kept.content)
        whole = is_instructed(view, watch)
        for mail in (kept.content for kept in self.mails if kept.content):
            yield mail_record(mail) if whole else gist_record(mail, view.config.me)


def any_waiting(view: View, watch: Routine) -> bool:
    return bool(view.tables.mail or view.tables.meetings) and bool(waiting(view, watch).ids)


def can_wait(view: View, watch: Routine) -> bool:
    """A full batch cannot: newer mail would wait behind it."""
    items = waiting(view, watch)
    if items.meetings or len(items.mails) < sum(kept.state == "queued" for kept in mail_at_hand(view, watch)):
        return False
    return not any(view.wait_over(kept.gather_until) for kept in items.mails)


def waiting(view: View, watch: Routine) -> Batch:
    """The next batch. Meetings go first, since their preps cannot wait."""
    if not usable_model(view, watch):
        return Batch([], [])
    reader, now, limits = view.reader_of(watch.id), view.now, view.limits
    allowed = view.sources_of(watch)
    held = with_runs(view, reader)
    near = (
        kept
        for kept in view.tables.meetings.values()
        if now < kept.start <= now + limits.prep and kept.reader == reader and kept.source in allowed
    )
    unheld = (copies[0] for copies in with_copies(near) if held.isdisjoint(kept.item for kept in copies))
    due = [
        kept
        for kept in unheld
        if kept.with_others and kept.content and not (kept.prep_settled or kept.first_day)
    ]
    meetings = sorted(due, key=lambda kept: (kept.start, kept.id))[: limits.batch]
    mails = [kept for kept in mail_at_hand(view, watch) if kept.state == "queued"]
    whole = Batch(meetings, mails[: limits.batch - len(meetings)])
    if watch.batch_room is None or now - watch.batch_room[1] > LONGEST_WAIT:
        return whole
    lengths = accumulate(map(len, whole.records(view, watch)))
    size = max(1, sum(length <= watch.batch_room[0] for length in lengths))
    return Batch(meetings[:size], whole.mails[: max(0, size - len(meetings))])


def handed_to(view: View, run: Run) -> Batch:
    keys = [f"{run.work.reader}/{item}" for item in run.work.items]
    return Batch(found(view.tables.meetings, *keys), found(view.tables.mail, *keys))
