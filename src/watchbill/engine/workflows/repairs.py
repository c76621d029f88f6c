"""What a person does to one instance by hand, and the failed ones that wait for that."""

from dataclasses import replace

from watchbill.charts.step import FailedInstanceChart
from watchbill.engine import events, inputs
from watchbill.engine.events import Event, Repair
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs, Record, Reply
from watchbill.engine.queries.instances import failed_trouble, instance_named
from watchbill.engine.queries.runs import run_tags
from watchbill.engine.state import FailedInstance, Run
from watchbill.engine.view import View
from watchbill.errors import InputError, Refused
from watchbill.values import Failure, Json

MAX_LISTED = 5
"""Of the others, in the problem that is left after a repair."""


def repair(view: View, command: inputs.Repair) -> Reply:
    instance = instance_named(view, command.routine, command.instance)
    if command.action == "move":
        if not (workflow := view.workflows.get(instance.routine)):
            raise Refused(f"{instance.routine} has no workflow any more. Put it back, or stop the instance.")
        try:
            command = replace(command, state=workflow.entering(command.state))
        except ValueError as error:
            raise InputError(f"{instance.routine}: {error}") from None
    if instance.id in view.tables.failed_instances:
        yield Repair(instance.id, command)
    elif command.action == "retry":
        raise Refused(
            f"{instance.key or instance.id} has not failed. To start a step again, move it to its state."
        )
    else:
        yield (
            events.Stop(instance.id)
            if command.action == "stop"
            else events.MoveInstance(instance.id, command.state)
        )
    state = instance.state if view.tables.holds(instance) and command.action != "stop" else None
    return {"routine": instance.routine, "run": instance.id, "key": instance.key, "state": state}


def new_if_failed(view: View, ended: events.Ended) -> list[FailedInstance]:
    run, failure = ended.run, ended.run.ending.failure
    if failure is None or run.kind != "workflow":
        return []
    return [FailedInstance(id=run.id, run=run, failed_at=view.now, cause=failure.cause)]


def tags(view: View, failed: FailedInstance) -> Json:
    return run_tags(failed.run)


# Guards


def is_child(view: View, failed: FailedInstance, _: Event) -> bool:
    return failed.run.parent is not None


def person_stops(view: View, failed: FailedInstance, repair: Repair) -> bool:
    return repair.command.action == "stop"


def person_moves(view: View, failed: FailedInstance, repair: Repair) -> bool:
    return repair.command.action == "move"


def state_fits(view: View, failed: FailedInstance, repair: Repair) -> bool:
    workflow, state = view.workflows.get(failed.run.routine or ""), view.tables.instances[failed.id].state
    return workflow is not None and (person_moves(view, failed, repair) or workflow.can_stand_in(state))


def routine_occupied(view: View, failed: FailedInstance, _: Event) -> bool:
    name = failed.run.routine or ""
    return not view.specs[name].parallel and view.tables.routines[name].state != "idle"


def orphaned(view: View, failed: FailedInstance, _: Event) -> bool:
    return failed.run.routine not in view.specs


# Actions


def record_repair(view: View, failed: FailedInstance, repair: Repair) -> Outputs:
    yield Record("repair", {"action": repair.command.action, "by": repair.command.by})


def discard_instance(view: View, failed: FailedInstance, _: Event) -> Outputs:
    yield events.DiscardInstance(failed.id)


def refuse_state(view: View, failed: FailedInstance, _: Event) -> None:
    state = view.tables.instances[failed.id].state
    raise Refused(
        f"It cannot go on from {state}: that is an end, or is no longer in its workflow. Move it to a state."
    )


def refuse_occupied(view: View, failed: FailedInstance, _: Event) -> None:
    raise Refused(f"{failed.run.routine} has one instance at a time, and is not idle. Wait, or resume it.")


def move_instance(view: View, failed: FailedInstance, repair: Repair) -> Outputs:
    yield events.MoveInstance(failed.id, repair.command.state)


def resume_instance(view: View, failed: FailedInstance, _: Event) -> Outputs:
    before, spec = failed.run, view.specs[failed.run.routine or ""]
    permit = replace(before.permit, grant=spec.grant, max_cost=spec.max_cost, max_tokens=spec.max_tokens)
    kept = {
        name: getattr(before, name)
        for name in ("id", "kind", "created", "thread", "routine", "started", "work")
    }
    yield events.Launch(Run(permit=permit, wrote=before.wrote, told_person=before.told_person, **kept))
    yield events.Retried(before.routine or "", failed.id)


def unlist(view: View, failed: FailedInstance, _: Event) -> Outputs:
    yield events.Mended(failed.run.routine or "", ("instance",))
    oldest = view.tables.first("failed_of", failed.run.routine, MAX_LISTED)
    yield from (failed_trouble(each.run, Failure(each.cause)) for each in oldest if each is not failed)


machine = BuiltIn(FailedInstanceChart, FailedInstance, globals())
