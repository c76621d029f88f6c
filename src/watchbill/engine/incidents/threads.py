"""What is remembered of a reported thread, and whether its chief may retry it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from watchbill.charts.incident import FailedThreadChart
from watchbill.engine import events
from watchbill.engine.common import found
from watchbill.engine.events import Event, RetryThread
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import chiefs
from watchbill.engine.queries.bots import answerable_bot
from watchbill.engine.queries.runs import lowered
from watchbill.engine.records import record
from watchbill.engine.state import FailedThread, Run, ToolLoop
from watchbill.engine.view import View
from watchbill.values import Json


class Retry(RetryThread): ...


def retries_used_up(view: View, thread: str) -> bool:
    known = view.tables.failed_threads.get(thread)
    return (known.retries if known else 0) >= view.limits.thread_retries


def create(view: View, event: events.For) -> FailedThread:
    no_run = Run(kind="task", created=view.now, thread=event.to)
    return FailedThread(id=event.to, bot="", failed=no_run, failed_at=view.now)


def of_run(view: View, ended: events.Ended) -> list[FailedThread]:
    return found(view.tables.failed_threads, ended.run.thread)


def tags(view: View, thread: FailedThread) -> Json:
    return {"thread": thread.id}


def timer_at(view: View, thread: FailedThread) -> datetime:
    return thread.failed_at + view.limits.keep_cases


# Guards


def is_room(view: View, thread: FailedThread, _: Event) -> bool:
    return chiefs.is_room(thread.id)


def thread_running(view: View, thread: FailedThread, _: Event) -> bool:
    return any(run.thread == thread.id for run in view.tables.runs.values())


def in_reach(view: View, thread: FailedThread, retry: RetryThread) -> bool:
    return thread.bot in chiefs.in_reach(view.config, retry.asker.bot or "")


def retries_left(view: View, thread: FailedThread, _: Event) -> bool:
    return not retries_used_up(view, thread.id)


def is_workflow(view: View, thread: FailedThread, _: Event) -> bool:
    return thread.failed.kind == "workflow"


def result_unknown(view: View, thread: FailedThread, _: Event) -> bool:
    return thread.failed.id in thread.failed.loop.doubtful


def events_unlisted(view: View, thread: FailedThread, _: Event) -> bool:
    stored = map(view.tables.named_events.get, thread.failed.work.event_ids)
    return not all(event and event.state == "unhandled" for event in stored)


def routine_not_idle(view: View, thread: FailedThread, _: Event) -> bool:
    routine = view.tables.routines.get(thread.failed.routine or "")
    return thread.failed.routine is not None and not (routine and routine.state == "idle")


# Actions


def keep_failure(view: View, thread: FailedThread, event: events.Ended | events.ThreadReported) -> None:
    run = event.run
    loop = ToolLoop(doubtful=list(run.loop.doubtful), last_reply=run.loop.last_reply, places=run.loop.places)
    thread.bot, thread.failed, thread.failed_at = answerable_bot(view, run), replace(run, loop=loop), view.now


def add_failure(view: View, thread: FailedThread, ended: events.Ended) -> None:
    earlier = thread.failed.loop.doubtful
    keep_failure(view, thread, ended)
    thread.failed.loop.doubtful = list(dict.fromkeys([*earlier, *ended.run.loop.doubtful]))


def weigh_retry(view: View, thread: FailedThread, retry: RetryThread) -> Outputs:
    yield Retry(**vars(retry))


def resume_thread(view: View, thread: FailedThread, retry: Retry) -> Outputs:
    failed, chief = thread.failed, retry.asker.bot
    thread.retries += 1
    run = Run(
        id=view.new_id("r"),
        created=view.now,
        permit=lowered(view, failed),
        work=replace(failed.work, resumes=failed.work.resumes or failed.id),
        loop=ToolLoop(
            doubtful=list(failed.loop.doubtful), last_reply=failed.loop.last_reply, places=failed.loop.places
        ),
        **{name: getattr(failed, name) for name in ("kind", "thread", "routine", "bot", "model", "refused")},
    )
    asked = record("retry", asked_by=chief, why=retry.why or "No reason was given.")
    yield events.Launch(run, f"Your last try failed, and your chief asks you to go on from there. {asked}")
    yield events.Retried(failed.routine or "", run.id)
    yield events.ChiefActed(retry.asker, thread.id, f"{chief} retried it. {retry.why}".strip())
    yield events.RetryGranted(retry.asker.id)


def _refusal(reason: str) -> Callable[[View, FailedThread, RetryThread], list[Event]]:
    return lambda view, thread, retry: [events.RetryRefused(retry.asker.id, reason)]


refuse_room = _refusal("That is a room, which several bots share. Assign the work anew instead.")
refuse_running = _refusal("That thread is running.")
refuse_unreported = _refusal("No teammate in your reach has a reported failure in that thread.")
refuse_stale = _refusal("That report is stale: a run has succeeded in the thread since.")
refuse_spent = _refusal("That thread has had its retries. Say what only a person can fix.")
refuse_workflow = _refusal("A workflow's own chart says what to try again.")
refuse_unknown = _refusal("Its result is unknown, so only the person may repeat it.")
refuse_unlisted = _refusal("An event that it failed on has been replayed or dropped since.")
refuse_routine = _refusal("Its routine is paused, gone, or at work again.")

machine = BuiltIn(FailedThreadChart, FailedThread, globals())
