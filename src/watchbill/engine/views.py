"""What the state looks like from outside, as JSON. Looking changes nothing."""

from collections.abc import Iterator
from datetime import datetime

from watchbill.config.routines import RoutineConfig
from watchbill.engine import bots
from watchbill.engine.brief import card, rows
from watchbill.engine.brief.entries import thread_of
from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.moves.commands import FROZEN
from watchbill.engine.requests import requests
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.state import Routine, Run
from watchbill.engine.watch.meetings import MeetingMachine
from watchbill.times import wording
from watchbill.values import Json
from watchbill.workflows.wording import standing


def iso(instant: datetime | None) -> str | None:
    return instant.isoformat(timespec="seconds") if instant else None


def schedule_in_words(spec: RoutineConfig) -> str:
    if spec.cron:
        return f"cron {spec.cron}"
    if spec.every:
        return f"every {wording.duration(spec.every)}"
    if spec.idle:
        return f"after {wording.duration(spec.idle)} idle"
    return f"on {spec.on}" if spec.on else f"at {spec.at:%Y-%m-%d %H:%M}"


def routine(context: Context, name: str) -> Json:
    bots.must_exist(name, "routine", context.specs)
    spec = context.specs[name]
    machine = RoutineMachine(context, context.tables.routines[name])
    kept = machine.document
    reader = context.reader_of(name)
    return {
        "id": name,
        "title": spec.title,
        "kind": spec.kind,
        "state": kept.state,
        "paused_because": kept.paused_because,
        "bot": machine.owner,
        "schedule": schedule_in_words(spec),
        "zone": str(machine.schedule.zone),
        "next_slot": iso(machine.schedule.first_active(kept.next_slot))
        if kept.state != "handed-over"
        else None,
        "retry_at": iso(kept.retry_at),
        "run": kept.run,
        "grant": spec.grant,
        "access": "read-and-draft" if spec.read_and_draft else "grant",
        "declared_in": "file" if name in context.config.routines else "store",
        "last_outcome": kept.last_outcome,
        "trouble": kept.trouble,
        "last_ended": iso(kept.last_ended),
        "checked_at": iso(kept.checked_at),
        "waiting_items": sum(
            mail.reader == reader and mail.state != "shown" for mail in context.tables.mail.values()
        )
        if spec.checks
        else 0,
        "counts": _counts(kept, spec),
        "line": _status_line(context, kept, spec),
    }


def _counts(kept: Routine, spec: RoutineConfig) -> Json:
    counts: Json = {"runs": 0, "failures": 0, "deferrals": 0, "outcomes": {}, "skips": {}, "silences": {}}
    for key, number in kept.counts.items():
        group, _, reason = key.partition(":")
        if reason:
            counts[f"{group}s"][reason] = number
        else:
            counts[group] = number
    if spec.checklist:
        unreadable = counts["failures"] - counts["outcomes"].get("failed", 0)
        counts["beats"] = counts["runs"] + sum(counts["skips"].values()) + unreadable
    return counts


def _status_line(context: Context, kept: Routine, spec: RoutineConfig) -> str:
    def when(instant: datetime) -> str:
        return wording.moment(instant, context.zone, context.now)

    parts = []
    if spec.read_and_draft:
        parts.append("Only reads and drafts.")
    if spec.checks:
        parts.append(f"Last checked {when(kept.checked_at)}." if kept.checked_at else "Has not checked yet.")
    if kept.last_ended:
        outcome = "done" if spec.workflow and kept.last_outcome == "quiet" else kept.last_outcome
        parts.append(f"Last run {when(kept.last_ended)}: {outcome}.")
    if spec.checklist and kept.failures:
        parts.append(f"In trouble: {wording.count(kept.failures, 'failure')} since the last good beat.")
        parts.append(kept.trouble)
    if kept.state == "backed-off" and kept.retry_at:
        parts.append(f"Tries again {when(kept.retry_at)}.")
    if kept.paused_because in ("expired", "replaced"):
        parts.append(
            "It has expired." if kept.paused_because == "expired" else "Another briefing routine is on."
        )
    if kept.paused_because == "arrived":
        parts.append("It came by a move that named no destination.")
    if kept.paused_because == "restored":
        parts.append("A restore paused it, as another home may run it.")
    if kept.paused_because == "moved":
        parts.append("A move was undone, and the other home does this again.")
    return " ".join(parts)


def run(context: Context, kept: Run) -> Json:
    def when(instant: str) -> str:
        return wording.moment(datetime.fromisoformat(instant), context.zone, context.now)

    view = {
        "run": kept.id,
        "kind": kept.kind,
        "routine": kept.routine,
        "bot": kept.bot,
        "thread": kept.thread,
        "state": kept.state,
        "started": iso(kept.started),
        "resume_at": iso(kept.resume_at),
        "cost": kept.cost,
        "tokens": kept.tokens,
        "ref": kept.ref,
        **_instance(context, kept),
    }
    return view | {"line": standing(view, when)} if kept.id in context.tables.instances else view


def _instance(context: Context, kept: Run) -> Json:
    instance, spec = context.tables.instances.get(kept.id), context.specs.get(kept.routine or "")
    if instance is None:
        return {"step": kept.step, "instance": kept.parent} if kept.step else {}
    ref = next((step.ref for step in instance.steps if step.ref), "")
    if not (spec and spec.workflow and kept.state == "following"):
        return {"stranded_in": instance.state, "ref": ref}
    return {
        "chart": spec.workflow.chart.title,
        "chart_state": instance.state,
        "resume_at": iso(min((step.due for step in instance.steps if step.due), default=None)),
        "ref": ref,
        "steps": [
            {"state": step.state, "kind": step.kind, "until": iso(step.due), "run": step.run, "ref": step.ref}
            for step in instance.steps
        ],
        "events": sorted(spec.workflow.events_in(instance.state)),
    }


def approvals(context: Context) -> list[Json]:
    return [
        {
            "ref": request.ref,
            "routine": request.run.routine,
            "bot": request.run.bot,
            "text": request.text,
            "tool": request.tool,
            "arguments": request.arguments,
            "choices": ["answer" if request.wants_words else "approve", "deny"],
            "expires": iso(request.expires),
        }
        for request in requests(context)
    ]


def problems(context: Context) -> list[Json]:
    plain = ("id", "kind", "routine", "what", "cause", "advice", "fix", "text", "count")
    return [
        {name: getattr(problem, name) for name in plain}
        | {"since": iso(problem.since), "last": iso(problem.last), "details": list(problem.details)}
        for problem in sorted(
            context.tables.problems.values(), key=lambda problem: (problem.since, problem.id)
        )
    ]


def _on_time_moments(context: Context) -> Iterator[datetime | None]:
    tables = context.tables
    for name, spec in context.specs.items():
        if spec.kind == "task" and name in tables.routines and not tables.home.frozen:
            yield tables.routines[name].next_slot
    yield from (
        step.due
        for instance in tables.instances.values()
        for step in instance.steps
        if tables.runs[instance.id].state == "following"
    )
    for meeting in tables.meetings.values():
        machine = MeetingMachine(context, meeting)
        if machine.watched() and meeting.start > context.now:
            yield machine.moment()
            if meeting.with_others and not meeting.prep_settled and not meeting.first_day:
                prep = meeting.start - context.limits.prep
                yield prep if prep > context.now else None
    if tables.morning.due and context.watch_of(BRIEF_READER):
        yield tables.morning.due - context.limits.morning_early


def next_wake(context: Context) -> Json:
    """Only on-time work is a reason to wake a host or keep it awake. Mail checks and heartbeats are not."""
    moment = min(filter(None, _on_time_moments(context)), default=None)
    working = (run for runs in context.memory.working.values() for run in runs.values())
    keep_awake = context.tables.morning.state in ("early", "refreshing") or any(
        run.kind in ("task", "step")
        or any(f"{run.reader}/{item}" in context.tables.meetings for item in run.items)
        for run in working
    )
    return {"next_wake": iso(moment and max(moment, context.now)), "keep_awake": keep_awake}


def status(context: Context) -> Json:
    tables = context.tables
    return {
        "now": iso(context.now),
        "zone": str(context.zone),
        "move": tables.home.frozen or None,
        "proactive_bot": context.config.proactive_bot,
        "routines": [routine(context, name) for name in sorted(context.specs) if name in tables.routines],
        "runs": [run(context, kept) for kept in tables.runs.values()],
        "approvals": approvals(context),
        "deliveries": [
            {
                "message": each.message,
                "channel": each.channel,
                "kind": each.kind,
                "state": each.state,
                "run": each.run,
                "retry_at": iso(each.retry_at),
            }
            for each in tables.deliveries.values()
        ],
        "problems": problems(context),
        "spent_today": bots.spent_today(context),
        **next_wake(context),
    }


def brief(context: Context) -> Json:
    watch, kept = context.watch_of(BRIEF_READER), context.tables.brief
    machine = card.BriefMachine(context, kept)
    exists = machine.exists()
    view: Json = {
        "day": str(context.today),
        "zone": str(context.zone),
        "on": watch is not None,
        "exists": exists,
    }
    view |= {"introduction": "", "notes": [], "status": "", "thread": "", **machine.rows.sections()}
    view["important"] = [row | {"text": rows.text_of(context, row["item"])} for row in view["important"]]
    if watch:
        first = kept.introduces if not machine.card_outdated() else kept.card_bot != context.owner_of(watch)
        view["introduction"] = card.introduction(watch.id) if first and exists else ""
        view["notes"], view["thread"] = rows.notes(context, watch), thread_of(context.owner_of(watch))
        view["status"] = _status_line(context, watch, context.specs[watch.id])
    else:
        rows.add_problems(context, listed := rows.Rows())
        view["notes"], view["needs_you"] = [_why_off(context)], listed.needs_you
    return view


def _why_off(context: Context) -> str:
    if context.config.kind == "team":
        return "A team home has no brief."
    if context.tables.home.frozen:
        return FROZEN
    if context.memory.briefing:
        return f"The brief is off. Turn it on with `watchbill resume {context.memory.briefing[0]}`."
    if context.tables.setup.state == "done":
        return "The watch was deleted or given back. For a brief, add [routines.watch] to watchbill.toml."
    if context.tables.setup.trouble:
        return f"No source can be reached yet, so there is no watch. {context.tables.setup.trouble}"
    if context.config.mail or context.config.calendars:
        return "Nothing has been checked yet. Run `watchbill tick`."
    return "There is no watch yet. Add mail or a calendar to watchbill.toml, then run `watchbill tick`."
