"""Turns the ends of runs, and what chiefs do, into events of the `incident` chart."""

from watchbill.engine.context import Context
from watchbill.engine.incidents import cases
from watchbill.engine.incidents.machine import IncidentMachine
from watchbill.engine.machine import Concern
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.runs.starting import resume
from watchbill.engine.signals import ChiefActed, Configured, RetryThread, RunEnded
from watchbill.engine.state import Case, Incident, Run, Streak

concern = Concern(
    {Incident.table: IncidentMachine, Case.table: cases.CaseKeeper, Streak.table: cases.StreakKeeper}
)


class _Offer:
    """Follows a start's other signals, so that a chief's own cut-off run is picked up first."""


def _reported_in(context: Context, turn: Run) -> list[IncidentMachine]:
    incidents = (context.tables.incidents.get(name) for name in turn.items if turn.kind == "report")
    return [IncidentMachine(context, incident) for incident in incidents if incident]


@concern.on(RunEnded)
def _run_ended(context: Context, ended: RunEnded) -> None:
    run, tables = ended.run, context.tables
    for machine in _reported_in(context, run):
        machine.ended = ended
        machine.send("turn_ended")
    if ended.failure and not ended.too_long:
        routine = tables.routines.get(run.routine or "")
        incident = Incident(
            id=context.new_id("i"),
            raised=context.now,
            thread=run.thread,
            run=run.id,
            bot=run.bot or (context.owner_of(routine) if routine else context.config.proactive_bot),
            routine=run.routine,
            cause=ended.failure.cause,
        )
        if run.thread in tables.cases:
            # A retry goes on from the thread's latest failure, even one that no chief hears of.
            cases.open_case(context, run, incident.bot)
        machine = IncidentMachine(context, incident)
        machine.failed = run
        machine.send("route")
    elif ended.outcome in ("quiet", "notify", "act"):
        if case := tables.cases.get(run.thread):
            tables.save(case).stale = True
        if run.kind == "report" and run.bot in tables.bots:
            tables.save(tables.bots[run.bot]).failure_told = ""


@concern.on(RetryThread)
def _retry(context: Context, command: RetryThread) -> None:
    case = context.tables.save(context.tables.cases[command.thread])
    case.retries += 1
    run = resume(context, case.failed, command.chief, command.why)
    if routine := context.tables.routines.get(case.failed.routine or ""):
        machine = RoutineMachine(context, routine)
        machine.adopted = run
        machine.send("retried")


@concern.on(ChiefActed)
def _note_action(context: Context, signal: ChiefActed) -> None:
    for machine in _reported_in(context, signal.turn):
        if signal.thread in ("", machine.document.thread):
            machine.action = signal.what
            machine.send("acted")


@concern.on(Configured)
def _offer_again(context: Context, _: Configured) -> None:
    if context.attending:
        context.signals.append(_Offer())


@concern.on(_Offer)
def _offer(context: Context, _: _Offer) -> None:
    for incident in list(context.tables.incidents.values()):
        if incident.state == "queued":
            IncidentMachine(context, incident).send("go")
