"""Fills in a step from its instance's data, so that it can start."""

from copy import deepcopy
from itertools import islice
from typing import Any

from watchbill.engine.events import Launch, StartStep
from watchbill.engine.queries.instances import is_taken, key_from, room_for_instances
from watchbill.engine.queries.runs import lowered, within_budget_of
from watchbill.engine.records import record
from watchbill.engine.state import Instance, LiveStep, Permit, Run, Work
from watchbill.engine.state.named_events import TOO_BIG, is_too_big
from watchbill.engine.view import View, digest
from watchbill.values import Failure, Json
from watchbill.workflows import templates
from watchbill.workflows.steps import ENDINGS, QUESTIONS, TIMERS, WORK, Step
from watchbill.workflows.tree import Node

MAX_ITEMS, MAX_DEPTH = 10_000, 5


class ChildRefusal(Failure):
    """It fails the step, and not the instance."""


def prepare(view: View, instance: Instance, node: Node, step: Step, beside: list[LiveStep]) -> StartStep:
    """`beside` are the instance's other steps. Raises Failure."""
    run = view.tables.runs[instance.id]
    spec = view.specs[run.routine or ""]
    instance.steps_started += 1
    instance.steps_without_pause += 1
    if instance.steps_without_pause > view.limits.max_workflow_steps:
        raise Failure(
            f"It started {view.limits.max_workflow_steps} steps without waiting for a time or a person.",
            remedy="Put a wait in the loop.",
        )
    id = f"{run.id}/{instance.steps_started:09}"
    live = LiveStep(id=id, instance=run.id, node=node.name, kind=step.kind, name=step.name, began=view.now)
    if step.kind in WORK:
        live.items = _list_at(step.each, instance.data) if step.each else None
        before = (instance.finished or {}).get(node.name)
        live.results = before.results if before and before.items == digest(live.items) else {}
        return StartStep(live, step)
    if step.kind == "emit":
        key = key_from(step.key, instance.data) if step.key else ""
        if is_too_big(data := _filled(step.data, instance.data)):
            raise Failure(TOO_BIG)
        return StartStep(live, step, step.content, data, key)
    text = templates.fill(step.content, instance.data)[: view.limits.max_text]
    if step.kind in TIMERS:
        try:
            live.due, live.ending = (
                templates.moment_of(text, view.now, view.zone_of(spec)),
                ENDINGS[step.kind][0],
            )
        except ValueError as error:
            raise Failure(f"The value of {step.content} {error}") from None
        return StartStep(live, step)
    if step.kind in QUESTIONS:
        # A ref resolves once, so a question that is asked again gets a new one.
        times = instance.asked[step.name] = instance.asked.get(step.name, 0) + 1
        live.ref = f"wf:{run.routine}:{run.id}:{step.name}" + (f"-{times}" if times > 1 else "")
        around = {each.name for each in node.and_above()}
        timeouts = [
            each.due for each in beside if each.kind == "timeout" and each.node in around and each.due
        ]
        return StartStep(
            live, step, text, expires=min(timeouts, default=view.now + view.limits.approval_expiry)
        )
    # Other data than steps' results can be an outsider's words, which must not silence a message.
    results = {each.name for each in spec.workflow.steps} if spec.workflow else set()
    return StartStep(live, step, text, may_be_silent=templates.names_in(step.content) <= results)


def next_round(instance: Instance) -> dict[str, int]:
    """The rounds of an event that it raises, or of a child that it starts."""
    return instance.rounds | {instance.routine: instance.rounds.get(instance.routine, 0) + 1}


def next_work(view: View, live: LiveStep) -> dict[int, Launch]:
    """The runs that the step has room for, by the place of their item. Raises Failure."""
    run, data = view.tables.runs[live.instance], view.tables.instances[live.instance].data
    workflow = view.workflows.get(run.routine or "")
    if not (step := workflow.step(live.node, live.kind) if workflow else None):
        raise Failure("Its workflow no longer has this step.", remedy="Put it back, and retry.")
    room = max(step.at_once - len(live.runs), 0)  # An edit can lower `at_once`.
    launches = {
        place: _launch(view, run, live, step, data, {"item": live.items[place]} if live.items else {})
        for place in islice(live.places_left(), room)
    }
    keys = [launch.document.work.key for launch in launches.values() if step.kind == "workflow"]
    if any(key and (keys.count(key) > 1 or is_taken(view, step.content, key)) for key in keys):
        raise ChildRefusal(f"{step.content} has an instance with that key already.")
    if keys and len(keys) > room_for_instances(view, step.content):
        raise ChildRefusal(f"{step.content} has as many instances as it may (limits.max_instances).")
    return launches


def _launch(view: View, run: Run, live: LiveStep, step: Step, data: Json, own: Json) -> Launch:
    assert run.routine
    name, request, allowed, data = view.new_id("r"), "", run.permit, data | own
    may_schedule = allowed.may_schedule and not allowed.confined
    permit = Permit(grant=allowed.grant, confined=allowed.confined, may_schedule=may_schedule)
    work = Run(
        id=name,
        kind="step",
        created=view.now,
        thread=name,
        routine=run.routine,
        parent=run.id,
        permit=within_budget_of(run, permit),
        work=Work(step=live.node, slot=run.work.slot, key=run.work.key, data=own),
    )
    if step.kind == "prompt":
        work.bot = view.owner_of(view.tables.routines[run.routine])
        work.model = view.config.model_for(work.bot, view.specs[run.routine]) or "(none)"
        request = templates.fill(
            step.content, data, lambda value: record("data", value=templates.as_text(value))
        )
    elif step.kind == "command":
        work.work.command = list(templates.fill_arguments(step.content, data))
    elif step.kind == "workflow":
        _make_child(
            view, work, step.content, own.get("item") if step.data is None else _filled(step.data, data)
        )
    return Launch(work, request)


def _make_child(view: View, child: Run, routine: str, trigger: Any) -> None:
    """It is an instance of its own routine, with no more grant or budget than either has."""
    spec, parent, depth = view.specs.get(routine), view.tables.runs.get(child.parent or ""), 0
    while parent:
        parent, depth = view.tables.runs.get(parent.parent or ""), depth + 1
    if not (spec and spec.workflow):
        raise ChildRefusal(f"{routine} is no longer a workflow.")
    if depth > MAX_DEPTH:
        raise ChildRefusal(f"Child workflows nest over {MAX_DEPTH} deep.")
    key = key_from(spec.key, {"trigger": trigger}) if spec.key else ""
    child.kind, child.routine = "workflow", routine
    rounds = next_round(view.tables.instances[child.parent or ""])
    child.work = Work(slot=child.work.slot, key=key, events=[{"data": trigger}], rounds=rounds)
    child.permit = lowered(view, child)


def _list_at(path: str, data: Json) -> list[Any]:
    items = _filled(f"{{{path}}}", data)
    if not isinstance(items, list) or len(items) > MAX_ITEMS:
        raise Failure(f"{path} is not a list of up to {MAX_ITEMS:,} items.", remedy="Check the data.")
    return items


def _filled(template: Any, data: Json) -> Any:
    """A text that is one placeholder gives the value itself, so a number or a table stays one."""
    if isinstance(template, dict):
        return {name: _filled(each, data) for name, each in template.items()}
    if isinstance(template, list | tuple):
        return [_filled(each, data) for each in template]
    if not isinstance(template, str):
        return template
    values: list[Any] = []
    rest = templates.fill(template, data, lambda value: values.append(value) or "")  # type: ignore[func-returns-value]
    return deepcopy(values[0]) if len(values) == 1 and not rest else templates.fill(template, data)
