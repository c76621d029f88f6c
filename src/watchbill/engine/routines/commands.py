"""Turns commands and signals into events of the `routine` chart."""

from watchbill.engine.bots import must_exist
from watchbill.engine.context import Context
from watchbill.engine.inputs import Emit, Pause, Resume, RunNow
from watchbill.engine.machine import Concern
from watchbill.engine.routines.events import emit
from watchbill.engine.routines.machine import RoutineMachine
from watchbill.engine.signals import Checked, CheckNow, ClockSetBack, PersonActive, RunEnded, Started
from watchbill.errors import Refused
from watchbill.values import Json

MAX_ENDING_TEXT = 4_000

concern = Concern()


def machine_of(context: Context, name: str) -> RoutineMachine:
    must_exist(name, "routine", context.specs)
    return RoutineMachine(context, context.tables.routines[name])


def _answer(machine: RoutineMachine) -> Json:
    routine = machine.document
    return {"routine": routine.id, "state": routine.state, "run": machine.started or routine.run}


def _refuse_if_handed_over(machine: RoutineMachine) -> None:
    if machine.document.state == "handed-over":
        raise Refused(f"{machine.document.id} is being handed over, or has moved. See `watchbill status`.")


@concern.on(Pause)
def _pause(context: Context, command: Pause) -> Json:
    machine = machine_of(context, command.routine)
    _refuse_if_handed_over(machine)
    machine.send("pause")
    return _answer(machine)


@concern.on(Resume)
def _resume(context: Context, command: Resume) -> Json:
    machine = machine_of(context, command.routine)
    _refuse_if_handed_over(machine)
    if machine.spec.briefing and context.config.kind == "team":
        raise Refused("A team home has no brief, so its briefing routines stay paused.")
    if not machine.send("resume") and machine.document.state == "paused":
        raise Refused(f"{command.routine} has expired. Move or remove its `expires` to let it run again.")
    return _answer(machine)


@concern.on(RunNow)
def _run_now(context: Context, command: RunNow) -> Json:
    machine = machine_of(context, command.routine)
    _refuse_if_handed_over(machine)
    machine.by_hand = True
    before, full = machine.document.run, machine.overlap_parallel() and machine.instances_full()
    if not machine.send("fire"):
        raise Refused(
            f"{command.routine} is paused{' and its run is unfinished' if before else ''}. Resume it first."
        )
    return _answer(machine) | {"overlapped": (before is not None and not machine.has_checks()) or full}


@concern.on(CheckNow)
def _check_now(context: Context, signal: CheckNow) -> None:
    _run_now(context, RunNow(signal.routine))


@concern.on(RunEnded)
def _run_ended(context: Context, ended: RunEnded) -> None:
    run = ended.run
    routine = context.tables.routines.get(run.routine or "")
    if routine is None or (routine.run != run.id and run.kind != "workflow"):
        return
    machine = RoutineMachine(context, routine)
    machine.ended = ended
    machine.send("run_ended" if routine.run == run.id else "instance_ended")
    if ended.too_long:
        return
    succeeded = ended.outcome in ("quiet", "notify", "act")
    for ending in ("ended", "succeeded" if succeeded else "failed" if ended.outcome == "failed" else None):
        event = f"{routine.id}.{ending}"
        if ending and (event in context.memory.listeners or event in context.memory.followers):
            data = {"run": run.id, "outcome": ended.outcome, "text": ended.text[:MAX_ENDING_TEXT]}
            rounds = run.rounds | {routine.id: run.rounds.get(routine.id, 0) + 1}
            emit(context, Emit(event, data, run.confined, rounds=rounds))


@concern.on(Checked)
def _checked(context: Context, signal: Checked) -> None:
    if routine := context.watch_of(signal.reader):
        RoutineMachine(context, routine).send("checked")


@concern.on(PersonActive)
def _restart_idle_clocks(context: Context, _: PersonActive) -> None:
    for name in context.memory.idlers:
        machine = machine_of(context, name)
        routine = machine.document
        if routine.last_slot and routine.last_slot > context.now:
            # The clock was set back, and a slot of an earlier stretch must not pass for this one's.
            context.tables.save(routine).last_slot = context.now
        machine.send("rescheduled")


@concern.on(ClockSetBack)
def _check_clock(context: Context, _: ClockSetBack) -> None:
    for name in context.specs if context.attending else ():
        if routine := context.tables.routines.get(name):
            RoutineMachine(context, routine).send("clock_back")


@concern.on(Started)
def _pick_up(context: Context, _: Started) -> None:
    if not context.attending:
        return
    for name in context.specs:
        machine = machine_of(context, name)
        if context.mode != "wake" or machine.document.state == "checking":
            machine.send("restarted")
        if machine.document.state == "waiting-busy" and not machine.has_checklist():
            machine.bot_freed()
