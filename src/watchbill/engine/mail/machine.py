"""The `mail` chart's guards and timers, and which mails hear each event."""

from datetime import datetime

from watchbill.charts.mail import MailChart
from watchbill.engine import events, inputs
from watchbill.engine.answers import read_json
from watchbill.engine.events import Errored, Event
from watchbill.engine.machine import BuiltIn
from watchbill.engine.mail import actions, helpers
from watchbill.engine.mail.actions import Replied, by_rules
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import models, sorting, watch
from watchbill.engine.state import KeptMail
from watchbill.engine.view import BRIEF_READER, View, digest
from watchbill.values import Failure, Json

AT_HELPERS = 4
"""Mails at the helper models at once."""


def of_reader(view: View, event: events.OfReader) -> list[KeptMail]:
    return [kept for kept in view.tables.mail.values() if kept.reader == event.reader]


def at_hand(view: View, event: events.OfReader) -> list[KeptMail]:
    routine = view.watch_of(event.reader) if view.tables.mail else None
    return watch.mail_at_hand(view, routine) if routine else []


def oldest_past_limit(view: View, grew: events.BacklogGrew) -> list[KeptMail]:
    """A backlog must not keep newer mail unread, so its oldest mail keeps the rules' verdict."""
    waiting = sum(kept.source == grew.source and kept.state != "shown" for kept in of_reader(view, grew))
    oldest = [kept for kept in at_hand(view, grew) if kept.source == grew.source and kept.sorted_meanwhile]
    return oldest[: max(0, waiting - view.limits.max_waiting_mail)]


def tags(view: View, kept: KeptMail) -> Json:
    return watch.watch_tags(view, kept.reader) | {"item": kept.item}


def stall_at(view: View, kept: KeptMail) -> datetime | None:
    return kept.retry_at


def stall_event(view: View, kept: KeptMail) -> Errored:
    return Errored(Failure("A helper model stalled.", "transient"))


def timer_at(view: View, kept: KeptMail) -> datetime | None:
    waits = not kept.sorted_meanwhile and view.attending and kept.content and view.watch_of(kept.reader)
    return (kept.rules_at or min(kept.arrived_at, view.now) + view.limits.mail_wait) if waits else None


def receive(view: View, kept: KeptMail, result: inputs.Result) -> Outputs:
    news, reply = models.read_result(result)
    yield from news
    if isinstance(reply, Failure):
        yield Errored(reply)
    elif kept.state == "extracting":
        yield Replied(read_json(reply.text, helpers.Extract))
    else:
        yield Replied(read_json(reply.text, helpers.Decision))


# Guards


def has_helpers(view: View, kept: KeptMail, _: Event) -> bool:
    return view.config.helpers is not None


def helpers_busy(view: View, kept: KeptMail, _: Event) -> bool:
    return view.tables.size("at_helpers", kept.reader) >= AT_HELPERS


def has_model(view: View, kept: KeptMail, _: Event) -> bool:
    routine = view.watch_of(kept.reader)
    return routine is not None and watch.usable_model(view, routine) is not None


def for_brief(view: View, kept: KeptMail, _: Event) -> bool:
    return kept.reader == BRIEF_READER


def rules_pick(view: View, kept: KeptMail, _: Event) -> bool:
    return by_rules(view, kept).important


def plain_bulk(view: View, kept: KeptMail, _: Event) -> bool:
    return by_rules(view, kept).haste == "never"


def bulk(view: View, kept: KeptMail, _: Event) -> bool:
    return by_rules(view, kept).haste in ("bulk", "never")


def can_wait(view: View, kept: KeptMail, _: Event) -> bool:
    return by_rules(view, kept).haste == "later"


def instructed(view: View, kept: KeptMail, _: Event) -> bool:
    routine = view.watch_of(kept.reader)
    return routine is not None and sorting.is_instructed(view, routine)


def many_runs(view: View, kept: KeptMail, _: Event) -> bool:
    return _runs(view, kept) >= view.limits.gather_after


def no_run_left(view: View, kept: KeptMail, _: Event) -> bool:
    return _runs(view, kept) >= view.limits.runs_per_day


def _runs(view: View, kept: KeptMail) -> int:
    routine = view.watch_of(kept.reader)
    return sorting.runs_in_a_day(view, routine) if routine else 0


def reply_readable(view: View, kept: KeptMail, replied: Replied) -> bool:
    if isinstance(replied.answer, helpers.Decision):
        return replied.answer.verdict in helpers.VERDICTS
    return replied.answer is not None and view.config.helpers is not None


def helper_picks(view: View, kept: KeptMail, replied: Replied) -> bool:
    return isinstance(replied.answer, helpers.Decision) and replied.answer.verdict != "skip"


def model_down(view: View, kept: KeptMail, errored: Errored) -> bool:
    return models.is_transient(errored.failure) and view.config.helpers is not None


def run_picks(view: View, kept: KeptMail, judged: events.Judged) -> bool:
    return judged.important


def may_be_meant(view: View, kept: KeptMail, judged: events.Judged) -> bool:
    return judged.in_doubt


def retry_due(view: View, kept: KeptMail, _: Event) -> bool:
    return view.wait_over(kept.retry_at)


def has_copy(view: View, kept: KeptMail, _: Event) -> bool:
    return any(account in view.config.mail for account in kept.copies)


def account_removed(view: View, kept: KeptMail, _: Event) -> bool:
    return kept.source not in view.config.mail


def with_run(view: View, kept: KeptMail, _: Event) -> bool:
    return kept.item in watch.with_runs(view, kept.reader)


def settled_elsewhere(view: View, kept: KeptMail, arrived: events.ReadingArrived) -> bool:
    theirs, seen = arrived.theirs, arrived.theirs.ledgers.get(f"seen/{kept.reader}")
    read_there = f"{kept.reader}/{kept.source}" in theirs.sources and kept.source in view.config.mail
    seen_there = seen is not None and digest(kept.item) in seen.digests
    return read_there and seen_there and kept.id not in theirs.mail


def shown_elsewhere(view: View, kept: KeptMail, moved: events.MovedIn) -> bool:
    return bool(moved.document.state == "shown")


def sorted_here(view: View, kept: KeptMail, _: Event) -> bool:
    if view.tables.holds(kept):
        return kept.state == "shown"
    return bool(watch.in_ledger(view, f"seen/{kept.reader}", [kept.item]))


machine = BuiltIn(MailChart, KeptMail, globals(), vars(actions))
