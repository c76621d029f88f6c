"""Fills in a step from its instance's data, so that it can start."""

from watchbill.engine.events import StartStep
from watchbill.engine.queries.runs import within_budget_of
from watchbill.engine.records import record
from watchbill.engine.state import Instance, LiveStep, Permit, Run, Work
from watchbill.engine.view import View
from watchbill.values import Failure
from watchbill.workflows import templates
from watchbill.workflows.steps import ENDINGS, QUESTIONS, TIMERS, WORK, Step
from watchbill.workflows.tree import Node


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
        return _work(view, run, instance, live, step)
    text = templates.fill(step.content, instance.data)[: view.limits.max_text]
    if step.kind in TIMERS:
        try:
            live.due, live.ending = (
                templates.moment_of(text, view.now, view.zone_of(spec)),
                ENDINGS[step.kind][0],
            )
        except ValueError as error:
            raise Failure(f"The value of {step.content} {error}") from None
        return StartStep(live)
    if step.kind in QUESTIONS:
        # A ref resolves once, so a question that is asked again gets a new one.
        times = instance.asked[step.name] = instance.asked.get(step.name, 0) + 1
        live.ref = f"wf:{run.routine}:{run.id}:{step.name}" + (f"-{times}" if times > 1 else "")
        around = {each.name for each in node.and_above()}
        timeouts = [
            each.due for each in beside if each.kind == "timeout" and each.node in around and each.due
        ]
        return StartStep(live, text, expires=min(timeouts, default=view.now + view.limits.approval_expiry))
    # Other data than steps' results can be an outsider's words, which must not silence a message.
    results = {each.name for each in spec.workflow.steps} if spec.workflow else set()
    return StartStep(live, text, may_be_silent=templates.names_in(step.content) <= results)


def _work(view: View, run: Run, instance: Instance, live: LiveStep, step: Step) -> StartStep:
    """The run of a prompt, a command or a call, and what it is asked."""
    assert run.routine
    name, request, allowed = view.new_id("r"), "", run.permit
    permit = Permit(
        grant=allowed.grant,
        confined=allowed.confined,
        may_schedule=allowed.may_schedule and not allowed.confined,
    )
    work = Run(
        id=name,
        kind="step",
        created=view.now,
        thread=name,
        routine=run.routine,
        parent=run.id,
        permit=within_budget_of(run, permit),
        work=Work(step=live.node, slot=run.work.slot),
    )
    if step.kind == "prompt":
        work.bot = view.owner_of(view.tables.routines[run.routine])
        work.model = view.config.model_for(work.bot, view.specs[run.routine]) or "(none)"
        request = templates.fill(
            step.content, instance.data, lambda value: record("data", value=templates.as_text(value))
        )
    elif step.kind == "command":
        work.work.command = list(templates.fill_arguments(step.content, instance.data))
    return StartStep(live, request, work)
