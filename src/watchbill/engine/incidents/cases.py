"""What is remembered of reported threads: enough to resume one, and to limit retries and reports."""

from dataclasses import replace
from datetime import datetime

from watchbill.engine.context import Context
from watchbill.engine.incidents import chiefs
from watchbill.engine.machine import Keeper
from watchbill.engine.state import Case, Run, Streak


class CaseKeeper(Keeper[Case]):
    def moment(self) -> datetime:
        return self.document.failed_at + self.limits.keep_cases

    def wake(self) -> None:
        self.context.tables.drop(self.document)


class StreakKeeper(Keeper[Streak]):
    def moment(self) -> datetime:
        return self.document.times[-1] + self.limits.incident_window

    def wake(self) -> None:
        self.context.tables.drop(self.document)


def open_case(context: Context, run: Run, bot: str) -> None:
    before = context.tables.cases.get(run.thread)
    doubtful = [*(before.failed.doubtful if before and not before.stale else ()), *run.doubtful]
    context.tables.save(
        Case(
            id=run.thread,
            bot=bot,
            failed_at=context.now,
            failed=replace(run, tools={}, calls=[], notes=[], doubtful=list(dict.fromkeys(doubtful))),
            retries=before.retries if before else 0,
        )
    )


def retries_left(context: Context, thread: str) -> int:
    case = context.tables.cases.get(thread)
    return max(0, context.limits.thread_retries - (case.retries if case else 0))


def retry_objection(context: Context, chief: str, thread: str) -> str:
    case = context.tables.cases.get(thread)
    if chiefs.is_room(thread):
        return "That is a room, which several bots share. Assign the work anew instead."
    if any(run.thread == thread for run in context.tables.runs.values()):
        return "That thread is running."
    if case is None or case.bot not in chiefs.in_reach(context.config, chief):
        return "No teammate in your reach has a reported failure in that thread."
    if case.stale:
        return "That report is stale: a run has succeeded in the thread since."
    if not retries_left(context, thread):
        return "That thread has had its retries. Say what only a person can fix."
    if case.failed.kind == "workflow":
        return "A workflow's own chart says what to try again."
    if case.failed.id in case.failed.doubtful:
        return "Its result is unknown, so only the person may repeat it."
    routine = context.tables.routines.get(case.failed.routine or "")
    if case.failed.routine and not (routine and routine.state == "idle"):
        return "Its routine is paused, gone, or at work again."
    return ""
