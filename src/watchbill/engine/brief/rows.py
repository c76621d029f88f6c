"""The brief's four sections, built by code from the state and from what memory has read back."""

from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from itertools import combinations

from watchbill.engine.context import BRIEF_READER, Context, digest
from watchbill.engine.requests import requests
from watchbill.engine.state import KeptMeeting, Routine
from watchbill.engine.watch.mail import shown_mail, usable_model
from watchbill.engine.watch.meetings import join_link
from watchbill.engine.watch.sources import sources_of
from watchbill.times import wording
from watchbill.times.parsing import on_day
from watchbill.values import Json

UNAVAILABLE = "(not readable just now)"
MAX_CLASHES = 10


@dataclass(slots=True)
class Rows:
    needs_you: list[Json] = field(default_factory=list)
    your_day: list[Json] = field(default_factory=list)
    important: list[Json] = field(default_factory=list)
    routines: list[Json] = field(default_factory=list)
    marks: list[object] = field(default_factory=list)
    """What the rows are made from that is stored, so a restart alone is no change."""
    to_announce: dict[str, str] = field(default_factory=dict)
    """Key → kind, for each need that no message of its own announces."""
    only_copies: bool = False

    def sections(self) -> Json:
        return {
            "needs_you": self.needs_you,
            "your_day": self.your_day,
            "important": self.important,
            "routines": self.routines,
        }

    def need(self, key: str, kind: str, text: str, *, announce: bool = True, **more: str) -> None:
        self.needs_you.append({"kind": kind, "text": text, **more})
        self.marks.append(key if kind in ("reply", "clash") else (key, text))
        if announce:
            self.to_announce[digest(key)] = kind


def build(context: Context, watch: Routine) -> Rows:
    rows, sources = Rows(), sources_of(context, watch)
    _add_waiting_runs(context, rows)
    _add_mail(context, rows, sources)
    _add_meetings(context, rows, sources)
    add_problems(context, rows)
    brief = context.tables.brief
    for routine, number in brief.unseen.items():
        text = f"{wording.count(number, 'earlier result')}. See `watchbill runs {routine}`."
        rows.routines.append(
            {"routine": routine, "at": _local(context, brief.unseen_at or context.now), "text": text}
        )
        rows.only_copies = True
    for entry in brief.results:
        if entry.kind == "row" or entry.at.astimezone(context.zone).date() == context.today:
            rows.routines.append(
                {"routine": entry.routine, "at": _local(context, entry.at), "text": entry.text}
            )
            rows.only_copies |= entry.kind == "row"
    rows.marks.append(rows.routines)
    return rows


def notes(context: Context, watch: Routine) -> list[str]:
    """What the brief says about how it was made."""
    if usable_model(context, watch):
        return []
    agent = context.config.model_for(context.owner_of(watch), context.specs[watch.id])
    why = f"{agent} is an agent whose tools cannot be confined" if agent else "no model is set up"
    by_rules = "" if context.config.helpers else "Mail is sorted by built-in rules and "
    return [f"{by_rules}{'no' if by_rules else 'No'} meeting is prepared, because {why}."]


def text_of(context: Context, item: str) -> str:
    """A shown mail's text, to open it. It is no part of a row, since rows go into the trace."""
    mail = context.memory.mail.get(shown_mail(context, item).id)
    return mail.text if mail else UNAVAILABLE


def _local(context: Context, instant: datetime) -> str:
    return instant.astimezone(context.zone).isoformat(timespec="seconds")


def _add_waiting_runs(context: Context, rows: Rows) -> None:
    for request in requests(context):
        asks = f"{request.run.routine or request.run.bot} asks: {request.text[:300]}"
        rows.need(request.ref, "approval", asks, announce=False, ref=request.ref)


def _add_mail(context: Context, rows: Rows, sources: list[str]) -> None:
    kept_mail = [
        kept
        for kept in context.tables.mail.values()
        if kept.reader == BRIEF_READER and kept.source in sources
    ]
    for kept in sorted(kept_mail, key=lambda kept: (not kept.needs_reply, -kept.number)):
        if not kept.shown_at:
            continue
        mail = context.memory.mail.get(kept.id)
        name = (mail.sender_name or mail.sender) if mail else "Someone"
        subject = (mail.subject or "(no subject)") if mail else UNAVAILABLE
        row = {"item": kept.item, "sender": mail.sender if mail else "", "name": name, "subject": subject}
        rows.important.append(row | {"reason": kept.reason, "drafted": kept.drafted})
        rows.marks.append((kept.item, kept.drafted, kept.reason))
        if kept.needs_reply:
            rows.need(f"reply/{kept.item}", "reply", f"{name} awaits your reply: {subject}", item=kept.item)


def _add_meetings(context: Context, rows: Rows, sources: list[str]) -> None:
    today = context.today
    start, end = (on_day(day, time(), context.zone) for day in (today, today + timedelta(days=1)))

    def is_today(kept: KeptMeeting) -> bool:
        if kept.first_day and kept.end_day:
            return kept.first_day == today or kept.first_day < today < kept.end_day
        return kept.start < end and (kept.end > start or kept.start >= start)

    def title(kept: KeptMeeting) -> str:
        meeting = context.memory.meetings.get(kept.id)
        return (meeting.title or "(no title)") if meeting else UNAVAILABLE

    listed = [
        kept
        for kept in context.tables.meetings.values()
        if kept.reader == BRIEF_READER and kept.source in sources
    ]
    meetings = sorted(filter(is_today, listed), key=lambda kept: (not kept.first_day, kept.start, kept.id))
    for kept in meetings:
        meeting = context.memory.meetings.get(kept.id)
        times = (
            (kept.first_day, kept.end_day)
            if kept.first_day
            else (_local(context, kept.start), _local(context, kept.end))
        )
        rows.your_day.append(
            {
                "item": kept.item,
                "title": title(kept),
                "start": str(times[0]),
                "end": str(times[1]),
                "all_day": bool(kept.first_day),
            }
            | {"location": meeting.location if meeting else "", "join": join_link(meeting)}
        )
        rows.marks.append((kept.item, *map(str, times)))
    ahead = [kept for kept in meetings if not kept.first_day and kept.end > context.now]
    clashes = [(a, b) for a, b in combinations(ahead, 2) if b.start < a.end and a.start < b.end]
    for first, second in clashes[:MAX_CLASHES]:
        at = f"{second.start.astimezone(context.zone):%H:%M}"
        rows.need(
            f"clash/{first.item}/{second.item}", "clash", f"{title(first)} and {title(second)} clash at {at}"
        )


def add_problems(context: Context, rows: Rows) -> None:
    problems = sorted(context.tables.problems.values(), key=lambda problem: (problem.since, problem.id))
    # A failure has sent a notice of its own, which also names a model's trouble if a run met it.
    any_failed = any(problem.kind == "failed" for problem in problems)
    for problem in problems:
        announce = problem.notice == "brief" and not (problem.kind == "model" and any_failed)
        rows.need(
            f"{problem.kind}/{problem.subject}",
            problem.kind,
            problem.text,
            announce=announce,
            problem=problem.id,
        )
