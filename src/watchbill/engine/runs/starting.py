"""Builds a run from what asks for it. From here on, the `run` chart takes over."""

from datetime import datetime

from watchbill.engine.context import Context, tags_of
from watchbill.engine.records import record
from watchbill.engine.runs.actions import RunMachine
from watchbill.engine.runs.ceilings import tighten
from watchbill.engine.runs.prompts import quotable, system_prompt
from watchbill.engine.state import Routine, Run, RunKind
from watchbill.engine.watch import batch

_KEPT_ON_RETRY = (
    *("kind", "thread", "routine", "bot", "model", "events", "request", "last_reply", "refused", "for_guest"),
    *("grant", "may_schedule", "max_cost", "max_tokens", "outside_text", "slot", "rounds"),
)


def launch(context: Context, run: Run, request: str) -> str:
    run.request = run.request or quotable(run, request)
    if run.model:
        context.write(run.thread, run=run.id, role="system", text=system_prompt(context, run))
    if request:
        routine = context.tables.routines.get(run.routine or "")
        bot = run.bot or (routine and context.owner_of(routine))
        about = {"bot": bot, "confined": run.confined or run.for_guest} | tags_of(resumes=run.resumes)
        about |= {"outside_text": True} if run.outside_text else {}
        context.write(run.thread, run=run.id, role="user", text=request, **about)
    RunMachine(context, run).send("go")
    return run.id


def own_run(context: Context, name: str, kind: RunKind, thread: str = "") -> Run:
    """A run that belongs to no routine. It takes its model, grant and budgets from its bot."""
    bot, run = context.config.bots[name], context.new_id("r")
    return Run(
        id=run,
        kind=kind,
        created=context.now,
        thread=thread or run,
        bot=name,
        model=context.config.model_for(name),
        grant=bot.grant,
        max_cost=bot.max_cost,
        max_tokens=bot.max_tokens,
    )


def resume(context: Context, failed: Run, chief: str, why: str) -> str:
    """A new run in a failed run's thread, with what that one was allowed and no more."""
    run = Run(
        id=context.new_id("r"),
        created=context.now,
        resumes=failed.resumes or failed.id,
        doubtful=list(failed.doubtful),
        **{name: getattr(failed, name) for name in _KEPT_ON_RETRY},
    )
    tighten(context, run)
    asked = record("retry", asked_by=chief, why=why or "No reason was given.")
    return launch(context, run, f"Your last try failed, and your chief asks you to go on from there. {asked}")


def start_routine_run(context: Context, routine: Routine, slot: datetime, checklist: str) -> str:
    spec, owner, name = context.specs[routine.id], context.owner_of(routine), context.new_id("r")
    read_and_draft = spec.read_and_draft
    confined = routine.confined or read_and_draft or spec.kind == "watch"
    run = Run(
        id=name,
        kind="workflow" if spec.workflow else spec.kind,
        created=context.now,
        thread=f"kept-{routine.id}" if spec.keep_thread and not confined else name,
        routine=routine.id,
        bot=owner if (spec.uses_model or routine.owner) and not spec.workflow else None,
        grant=spec.grant,
        read_and_draft=read_and_draft,
        confined=confined,
        outside_text=spec.reads_outside_text and not read_and_draft,
        slot=None if spec.checks else slot,
        rounds=routine.rounds,
        may_schedule=spec.allow_recursive_scheduling and not confined and spec.kind == "task",
        max_cost=spec.max_cost,
        max_tokens=spec.max_tokens,
    )
    run.events = routine.events
    if spec.workflow or not spec.uses_model:
        return launch(context, run, "")
    run.model = context.config.model_for(owner, spec) or "(none)"
    parts = [spec.prompt, checklist, *(record("event", **event) for event in routine.events)]
    if spec.checks:
        items = batch.waiting(context, routine)
        run.reader, run.items = context.reader_of(routine.id), items.ids
        parts += items.records(context)
    return launch(context, run, "\n".join(filter(None, parts)))
