"""Starts and ends the steps of an instance. Each ends by falling due, so one timer serves them all."""

import json
from contextlib import suppress
from typing import Any

from watchbill.engine.context import Context, tags_of
from watchbill.engine.inputs import Stop
from watchbill.engine.records import record
from watchbill.engine.requests import put_to_person
from watchbill.engine.runs.actions import RunMachine
from watchbill.engine.runs.ceilings import carry_budgets
from watchbill.engine.runs.starting import launch
from watchbill.engine.state import Instance, LiveStep, Run
from watchbill.values import Failure, MessageKind, nesting_of
from watchbill.workflows import templates
from watchbill.workflows.data import MAX_NESTING
from watchbill.workflows.steps import ENDINGS, QUESTIONS, TIMERS, Step
from watchbill.workflows.tree import Node


def start(context: Context, run: Run, instance: Instance, node: Node, step: Step) -> None:
    """Raises Failure."""
    instance.steps_without_pause += 1
    if instance.steps_without_pause > context.limits.max_workflow_steps:
        raise Failure(
            f"It started {context.limits.max_workflow_steps} steps without waiting for a time or a person.",
            remedy="Put a wait in the loop.",
        )
    live = LiveStep(state=node.name, kind=step.kind, name=step.name, began=context.now)
    instance.steps.append(live)
    if step.kind in TIMERS:
        zone = context.zone_of(context.specs[run.routine or ""])
        try:
            live.due = templates.moment_of(templates.fill(step.content, instance.data), context.now, zone)
        except ValueError as error:
            raise Failure(f"The value of {step.content} {error}") from None
        live.ending = ENDINGS[step.kind][0]
        _note_start(context, run, live)
    elif step.kind in QUESTIONS:
        _ask(context, run, instance, node, live, _text(context, step, instance))
    elif step.kind == "notify":
        text = _text(context, step, instance)
        _note_start(context, run, live)
        RunMachine(context, run).notify(text, may_be_silent=_quotes_only_steps(context, run, step))
        live.due, live.ending = context.now, "done"
    else:
        work, request = _work(context, run, instance, node, step)
        _note_start(context, run, live)
        live.run = launch(context, work, request)


def _quotes_only_steps(context: Context, run: Run, step: Step) -> bool:
    """Any other data can be an outsider's words, which must not decide whether the person hears."""
    workflow = context.specs[run.routine or ""].workflow
    assert workflow
    return templates.names_in(step.content) <= {each.name for each in workflow.steps}


def _note_start(context: Context, run: Run, live: LiveStep) -> None:
    tags = tags_of(run.routine, run=run.id, ref=live.ref, until=live.due.isoformat() if live.due else None)
    context.record("step_started", tags, state=live.state, kind=live.kind)


def _text(context: Context, step: Step, instance: Instance) -> str:
    return templates.fill(step.content, instance.data)[: context.limits.max_text]


def _ask(context: Context, run: Run, instance: Instance, node: Node, live: LiveStep, text: str) -> None:
    """A ref resolves once, so a question that is asked again gets a new one."""
    times = instance.asked[live.name] = instance.asked.get(live.name, 0) + 1
    live.ref = f"wf:{run.routine}:{run.id}:{live.name}" + (f"-{times}" if times > 1 else "")
    around = {each.name for each in node.and_above()}
    timeouts = [
        each.due for each in instance.steps if each.kind == "timeout" and each.state in around and each.due
    ]
    live.asked, live.expires = text, min(timeouts, default=context.now + context.limits.approval_expiry)
    # Any timeout was started earlier, so it ends first. This one denies a question that outlives it.
    live.due, live.ending = live.expires, "denied"
    kind: MessageKind = "question" if live.kind == "ask" else "review"
    _note_start(context, run, live)
    put_to_person(context, run, kind, live.ref, text, live.expires, wants_words=live.kind == "ask")


def _work(context: Context, run: Run, instance: Instance, node: Node, step: Step) -> tuple[Run, str]:
    """The run of a prompt, a command or a call, and what it is asked."""
    assert run.routine
    spec, owner = context.specs[run.routine], context.owner_of(context.tables.routines[run.routine])
    name, request = context.new_id("r"), ""
    work = Run(
        id=name,
        kind="step",
        created=context.now,
        thread=name,
        routine=run.routine,
        parent=run.id,
        step=node.name,
        slot=run.slot,
        grant=run.grant,
        confined=run.confined,
        may_schedule=run.may_schedule and not run.confined,
    )
    carry_budgets(run, work)
    if step.kind == "prompt":
        work.bot, work.model = owner, context.config.model_for(owner, spec) or "(none)"
        request = templates.fill(
            step.content, instance.data, lambda value: record("data", value=templates.as_text(value))
        )
    elif step.kind == "command":
        work.command = list(templates.fill_arguments(step.content, instance.data))
    return work, request


def result_of(text: str) -> Any:
    """A JSON object or list is kept as one, so that later steps can name its fields."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_constant=lambda _: None)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        if 0 < nesting_of(value) <= MAX_NESTING:
            return value
    return text


def note_ending(context: Context, run: Run, instance: Instance, step: LiveStep) -> None:
    if step.kind != "notify" and not step.run and context.now > step.began:
        instance.steps_without_pause = 0
    if step.ref:
        _close_question(context, run, step, "expired")


def end_steps(context: Context, run: Run, instance: Instance, state: str | None = None) -> None:
    """Those of one state, or all."""
    ended = [step for step in instance.steps if state in (None, step.state)]
    instance.steps = [step for step in instance.steps if step not in ended]
    instance.begun = [name for name in instance.begun if state not in (None, name.split()[0])]
    for step in ended:
        if step.run in context.tables.runs:
            context.dispatch(Stop(step.run))
        if step.ref:
            _close_question(context, run, step, "withdrawn")


def _close_question(context: Context, run: Run, step: LiveStep, decision: str) -> None:
    context.record("decision", tags_of(run.routine, run=run.id), ref=step.ref, decision=decision, by="nobody")
    context.memory.brief_stale = True
