"""The `routine` chart's actions on runs: starting one, and taking in how it ended."""

import shlex
from dataclasses import replace
from datetime import datetime, timedelta

from watchbill.engine import events
from watchbill.engine.events import Event, Launch, OfRun, Trouble
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import batch
from watchbill.engine.queries.watch import lately_dismissed
from watchbill.engine.records import dismissal_records, record
from watchbill.engine.routines.events import Checked, Failed, InstanceEnded, Outcome, RunEnded
from watchbill.engine.routines.guards import DAY, awaited_bot, by_hand, cause_of, room_for_instances
from watchbill.engine.routines.slot_actions import count, put_down_slot, skip, slot_of
from watchbill.engine.state import Permit, Routine, Run, Work
from watchbill.engine.view import View, digest, fraction
from watchbill.engine.waits import doubling
from watchbill.values import Failure

MAX_CAUSES = MAX_CUT_OFF = 20
MAX_ENDING_TEXT = 4_000

# Starting


def start_run(view: View, routine: Routine, event: Event) -> Outputs:
    checklist = event.read.text if type(event) is Checked and event.read else ""
    launch = _launch(view, routine, *_take_slot(view, routine, event), checklist)
    routine.run = launch.document.id
    yield launch


def start_batch(view: View, routine: Routine, _: Event) -> Outputs:
    items, reader = batch.waiting(view, routine), view.reader_of(routine.id)
    work = Work(events=routine.events, rounds=routine.rounds, reader=reader, items=items.ids)
    dismissed = dismissal_records(lately_dismissed(view) if items.mails else ())
    launch = _launch(view, routine, work, True, "", *items.records(view), *dismissed)
    put_down_slot(routine)
    routine.events, routine.confined, routine.rounds = [], False, {}
    routine.recent_runs = [*(start for start in routine.recent_runs if view.now - start < DAY), view.now]
    routine.run = launch.document.id
    yield launch


def repeat_run(view: View, routine: Routine, _: Event) -> Outputs:
    cut_off = routine.cut_off.pop(0)
    work = Work(slot=datetime.fromisoformat(cut_off["slot"]), events=cut_off["events"])
    launch = _launch(view, routine, work, cut_off["confined"], "")
    routine.run = launch.document.id
    yield launch
    if not routine.cut_off:
        yield events.Mended(routine.id, ("unfinished",))


def start_instances(view: View, routine: Routine, event: Event) -> Outputs:
    """Events that merged into this slot are about different things if their data differs."""
    work, confined = _take_slot(view, routine, event)
    wanted = list({repr(each["data"]): [each] for each in work.events}.values()) or [[]]
    room = room_for_instances(view, routine)
    yield from skip(routine, "overlap", len(wanted) - room)
    for own_events in wanted[:room]:
        yield _launch(view, routine, replace(work, events=own_events), confined, "")


def adopt_run(view: View, routine: Routine, retried: events.Retried) -> None:
    count(routine, "runs")
    routine.run = retried.run


def _take_slot(view: View, routine: Routine, event: Event) -> tuple[Work, bool]:
    """The slot in hand with the events that came meanwhile, and whether those confine it."""
    work = Work(slot=slot_of(view, routine, event), events=routine.events, rounds=routine.rounds)
    confined = routine.confined
    put_down_slot(routine)
    routine.events, routine.confined, routine.rounds = [], False, {}
    if view.specs[routine.id].on and not by_hand(event):
        routine.last_slot, routine.next_slot = view.now, None  # The wait between its runs counts from now.
    return work, confined


def _launch(view: View, routine: Routine, work: Work, confined: bool, checklist: str, *items: str) -> Launch:
    spec, owner, name = view.specs[routine.id], view.owner_of(routine), view.new_id("r")
    confined = confined or spec.read_and_draft
    asks_model = spec.uses_model and not spec.workflow
    count(routine, "runs")
    permit = Permit(
        grant=spec.grant,
        read_and_draft=spec.read_and_draft,
        confined=confined,
        outside_text=spec.reads_outside_text and not spec.read_and_draft,
        may_schedule=spec.allow_recursive_scheduling and not confined and spec.kind == "task",
        max_cost=spec.max_cost,
        max_tokens=spec.max_tokens,
    )
    run = Run(
        id=name,
        kind="workflow" if spec.workflow else spec.kind,
        created=view.now,
        thread=f"kept-{routine.id}" if spec.keep_thread and not confined else name,
        routine=routine.id,
        bot=owner if (spec.uses_model or routine.owner) and not spec.workflow else None,
        model=(view.config.model_for(owner, spec) or "(none)") if asks_model else None,
        permit=permit,
        work=work,
    )
    parts = [spec.prompt, checklist, *(record("event", **event) for event in work.events), *items]
    return Launch(run, "\n".join(filter(None, parts)) if asks_model else "")


# Ending


def take_run(view: View, routine: Routine, ended: OfRun) -> Outputs:
    yield RunEnded(ended.run)


def take_instance(view: View, routine: Routine, ended: OfRun) -> Outputs:
    yield InstanceEnded(ended.run)


def halve_batch(view: View, routine: Routine, ended: OfRun) -> None:
    length = sum(map(len, batch.handed_to(view, ended.run).records(view)))
    routine.run, routine.batch_room = None, (length // 2, view.now)


def note_result(view: View, routine: Routine, ended: OfRun) -> Outputs:
    routine.run, routine.dequeue_at = None, view.now + view.limits.catch_up_pace
    return note_outcome(view, routine, ended)


def note_outcome(view: View, routine: Routine, ended: OfRun) -> Outputs:
    run, ending = ended.run, ended.run.ending
    routine.last_outcome, routine.last_ended = run.outcome, view.now
    count(routine, f"outcome:{run.outcome}")
    if ending.silence:
        count(routine, f"silence:{ending.silence}")
    if ending.failure:
        count_failure(routine, ending.failure)
    if run.kind == "heartbeat" and run.outcome == "notify":
        routine.last_finding = digest(ending.finding), view.now
    yield Outcome(run)
    data = {"run": run.id, "outcome": run.outcome, "text": (ending.text or "")[:MAX_ENDING_TEXT]}
    rounds = run.work.rounds | {routine.id: run.work.rounds.get(routine.id, 0) + 1}
    for name in ("ended", *(["succeeded"] if run.succeeded else ["failed"] if ending.failure else [])):
        yield events.Triggered(f"{routine.id}.{name}", data, run.permit.confined, rounds)


def back_off(view: View, routine: Routine, _: Event) -> None:
    limits = view.limits
    wait = doubling(limits.backoff, max(routine.failures, 1), limits.max_backoff)
    spread = 2 * fraction(view.tables.home.identity, routine.id, view.stamp) - 1
    seconds = int(wait.total_seconds() * (1 + limits.backoff_jitter * spread))
    routine.retry_at = view.now + min(timedelta(seconds=seconds), limits.max_backoff)


def clear_failures(view: View, routine: Routine, event: Event) -> Outputs:
    routine.failures, routine.causes_told, routine.trouble = 0, [], ""
    yield events.Mended(routine.id, ("failed", "missed", "loop"))
    # A chief's retry makes up for the run that it goes on from.
    if isinstance(event, OfRun) and (resumed := event.run.work.resumes) and routine.cut_off:
        routine.cut_off = [each for each in routine.cut_off if each["run"] != resumed]
        yield events.Mended(routine.id, () if routine.cut_off else ("unfinished",))


# Failures


def count_failure(routine: Routine, failure: Failure) -> None:
    routine.failures, routine.trouble = routine.failures + 1, failure.cause
    count(routine, "failures")


def failure_trouble(view: View, routine: Routine, failure: Failure) -> Trouble:
    name, spec = routine.id, view.specs.get(routine.id)
    fix = "It tries again by itself." if spec and spec.checks else f"Mend that, then `watchbill run {name}`."
    return Trouble("failed", name, f"{name} failed.", failure.cause, failure.remedy or fix, name)


def _failed(run: Run) -> Failed:
    assert run.ending.failure
    return Failed(run.ending.failure, run.permit.confined)


def report_failure(view: View, routine: Routine, ended: OfRun) -> Outputs:
    failed = _failed(ended.run)
    yield from (failure_trouble(view, routine, failed.failure), failed)


def report_instance(view: View, routine: Routine, ended: OfRun) -> Outputs:
    name, failed = routine.id, _failed(ended.run)
    what, cause = f"An instance of {name} failed.", failed.failure.cause
    fix = failed.failure.remedy or f"See `watchbill why {name}`."
    yield Trouble("instance", name, what, cause, fix, name, details=(f"{ended.run.id}: {cause}",))
    yield failed


def keep_for_repeat(view: View, routine: Routine, ended: OfRun) -> Outputs:
    run, failed = ended.run, _failed(ended.run)
    first, slot = run.work.resumes or run.id, (run.work.slot or run.created).isoformat()
    earlier = routine.cut_off if f"unfinished:{routine.id}" in view.tables.problems else []
    kept = {"run": first, "slot": slot, "events": run.work.events, "confined": run.permit.confined}
    routine.cut_off = [*(each for each in earlier if each["run"] != first), kept][-MAX_CUT_OFF:]
    what = f"{routine.id} {'was cut off' if run.id in run.loop.doubtful else 'failed on an event'}."
    trouble = failure_trouble(view, routine, failed.failure)
    yield from (replace(trouble, kind="unfinished", what=what, details=(run.id,)), failed)


def report_blocked(view: View, routine: Routine, _: Event) -> Outputs:
    name, cause = routine.id, "It needed to ask you, and its grant does not let it."
    yield Trouble("failed", name, f"{name} was blocked.", cause, 'Give it grant = "question".', name)


def tell_failure(view: View, routine: Routine, failed: Failed) -> Outputs:
    name, owner = routine.id, view.owner_of(routine)
    routine.causes_told = [*routine.causes_told, cause_of(view, routine, failed)][-MAX_CAUSES:]
    text = f"{name} failed: {failed.failure.cause} {failed.failure.remedy}".strip()
    if awaited_bot(view, routine) and not view.specs[name].checks:
        yield events.Told(owner, name, text, failed.confined)
    yield events.Tell("failure", f"{name} failed", text, name, owner, link=f"/routines/{name}")


def clear_draft_problem(view: View, routine: Routine, ended: OfRun) -> Outputs:
    yield events.Mended(digest(ended.run.work.items), ("draft",))


def report_no_draft(view: View, routine: Routine, ended: OfRun) -> Outputs:
    items, failure = ended.run.work.items, ended.run.ending.failure
    cause = failure.cause if failure else "The model did not save one."
    fix = f"Ask again with `{shlex.join(['watchbill', 'draft', *items])}`."
    yield Trouble("draft", digest(items), "No draft was written.", cause, fix, routine.id, "message")
