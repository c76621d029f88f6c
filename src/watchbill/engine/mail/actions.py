"""The actions of the `mail` chart."""

from typing import Literal

from watchbill.engine import events
from watchbill.engine.effects import CallModel
from watchbill.engine.events import Errored, Event
from watchbill.engine.mail import helpers
from watchbill.engine.outputs import Outputs, Record
from watchbill.engine.queries import bots, models, sorting, threads, watch
from watchbill.engine.records import without_quotations
from watchbill.engine.state import KeptMail
from watchbill.engine.view import View
from watchbill.engine.waits import doubling
from watchbill.sorting.sorter import Verdict
from watchbill.values import Json, Turn


class Sort(Event): ...


class AccountsRead(Event): ...


class Replied(Event):
    answer: helpers.Extract | helpers.Decision | None


def by_rules(view: View, kept: KeptMail) -> Verdict:
    assert kept.content
    return sorting.verdict_on(view, kept.content)


def take_text(view: View, kept: KeptMail, read: events.MailRecalled | events.MailArrived) -> None:
    kept.content, kept.links = read.mail, threads.links_of(read.mail)


def take_text_in(view: View, kept: KeptMail, arrived: events.MailArrived) -> Outputs:
    """Its conversation hears of it only now, since it can let go only of a mail that is kept."""
    take_text(view, kept, arrived)
    yield from (events.MailKept(kept, arrived.mail), events.MailReceived(kept, arrived.mail))


def note_copy(view: View, kept: KeptMail, copy: events.CopyFound) -> Outputs:
    kept.copies[copy.source] = copy.locator
    yield AccountsRead()


def turn_to_copy(view: View, kept: KeptMail, _: Event) -> None:
    account = next(account for account in kept.copies if account in view.config.mail)
    if kept.source not in view.config.mail:
        kept.copies[kept.source] = kept.locator  # That account may come back.
    kept.source, kept.locator = account, kept.copies.pop(account)


# The helper models


def extract(view: View, kept: KeptMail, _: Event) -> Outputs:
    assert kept.content
    kept.extract = None
    return _ask(view, kept, "extract", helpers.extract_turns(kept.content), helpers.EXTRACT_SCHEMA)


def decide(view: View, kept: KeptMail, replied: Replied) -> Outputs:
    assert kept.content
    kept.extract = replied.answer
    turns = helpers.decision_turns(kept.content, kept.extract, watch.lately_dismissed(view))
    return _ask(view, kept, "decide", turns, helpers.DECISION_SCHEMA)


def _ask(
    view: View, kept: KeptMail, purpose: Literal["extract", "decide"], turns: tuple[Turn, ...], schema: Json
) -> Outputs:
    model = getattr(view.config.helpers, purpose)
    whose: Json = {"routine": None, "bot": None, **watch.watch_tags(view, kept.reader)}
    kept.retry_at = view.now + view.limits.stall
    yield Record("model_call", {"model": model})
    yield CallModel(model=model, purpose=purpose, items=(kept.item,), turns=turns, schema=schema, **whose)


def postpone(view: View, kept: KeptMail, event: Errored | Replied) -> Outputs:
    kept.failures += 1
    kept.retry_at = view.now + doubling(view.limits.source_wait, kept.failures, view.limits.max_backoff)
    misread = "A helper's answer was not the JSON that was asked for."
    yield Record("helper_failed", {"cause": event.failure.cause if isinstance(event, Errored) else misread})


def report_model(view: View, kept: KeptMail, errored: Errored) -> Outputs:
    model = getattr(view.config.helpers, "decide" if kept.extract else "extract")
    yield models.model_trouble(model, errored.failure)


def sort_again(view: View, kept: KeptMail, _: Event) -> Outputs:
    yield Sort()


def sort_next(view: View, kept: KeptMail, _: Event) -> Outputs:
    yield events.SortMail(kept.reader)


# Showing it


def show(view: View, kept: KeptMail, verdict: events.Judged | Verdict) -> Outputs:
    if not kept.shown_at:
        sender = kept.content.sender if kept.content else "A sender"
        yield events.MailFound(kept.reader, f"{sender}: {verdict.reason}")
    kept.shown_at, kept.reason, kept.needs_reply = view.now, verdict.reason, verdict.needs_reply
    kept.by_rules = False
    yield events.MailShown(kept)


def show_by_rules(view: View, kept: KeptMail, _: Event) -> Outputs:
    yield from show(view, kept, by_rules(view, kept))
    kept.by_rules = True


def show_by_helpers(view: View, kept: KeptMail, replied: Replied) -> Outputs:
    assert kept.content and isinstance(replied.answer, helpers.Decision)
    reason = without_quotations(helpers.reason_from(kept.extract), [kept.content]) or "Worth a look"
    return show(view, kept, Verdict(True, replied.answer.verdict == "needs_reply", reason))


def show_in_doubt(view: View, kept: KeptMail, _: Event) -> Outputs:
    asks = kept.content is not None and by_rules(view, kept).needs_reply
    return show(view, kept, Verdict(True, asks, "The model picked a mail by a wrong id. It may be this one."))


def count(view: View, kept: KeptMail, _: Event) -> Outputs:
    yield events.WorkDone("sorted", kept.reader)


def leave_conversation(view: View, kept: KeptMail, _: Event) -> Outputs:
    if kept.shown_at:
        yield events.MailLeft(kept)


def remember_sender(view: View, kept: KeptMail, _: Event) -> Outputs:
    if kept.content:
        kept.dismissed_as = kept.content.sender
        yield events.SenderDismissed(kept.content.sender)
        yield events.MailDismissed(kept.content)


def forgive_sender(view: View, kept: KeptMail, _: Event) -> Outputs:
    sender, kept.dismissed_as = kept.dismissed_as, ""
    yield events.SenderRestored(sender)
    yield events.DismissalUndone(kept.item)


# Waiting for a model


def gather(view: View, kept: KeptMail, _: Event) -> None:
    kept.gather_until = view.now + view.limits.gather
    kept.rules_at = kept.gather_until + view.limits.mail_wait


def gather_bulk(view: View, kept: KeptMail, _: Event) -> None:
    kept.gather_until = view.now + view.limits.gather_bulk
    kept.rules_at = kept.gather_until + view.limits.mail_wait


def skip_wait(view: View, kept: KeptMail, _: Event) -> None:
    kept.rules_at = view.now


def report_wait(view: View, kept: KeptMail, _: Event) -> Outputs:
    kept.sorted_meanwhile = True
    what = "Mail waits for a model, and is sorted by the built-in rules meanwhile."
    yield events.Trouble("unsorted", "mail", what, *_why_it_waits(view, kept))


def _why_it_waits(view: View, kept: KeptMail) -> tuple[str, str]:
    """The cause, and the fix."""
    routine = view.watch_of(kept.reader)
    assert routine
    if bots.cap_reached(view):
        return "The home has spent its daily cap.", "Raise daily_cost, or wait until tomorrow."
    if view.config.helpers or routine.state == "backed-off":
        return "Its model fails, or is slow.", "Check it with `watchbill doctor --ask-models`."
    if routine.state == "idle" and sorting.runs_in_a_day(view, routine) >= view.limits.runs_per_day:
        return f"{routine.id} has had its model runs for the day.", "Wait, or raise limits.runs_per_day."
    return "Its bot is busy.", "The model sorts it as soon as the bot is free."


def end_wait(view: View, kept: KeptMail, _: Event) -> Outputs:
    waited, kept.sorted_meanwhile = kept.sorted_meanwhile, False
    if waited and not any(other.sorted_meanwhile for other in view.tables.mail.values()):
        yield events.Mended("mail", ("unsorted",))
