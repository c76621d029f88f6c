"""A change to the config can lower an unfinished run's grant and budgets, and never raises them."""

from typing import TypeVar, get_args

from watchbill.config.routines import Grant
from watchbill.engine.context import Context
from watchbill.engine.state import Run

Budget = TypeVar("Budget", int, float)


def tighten(context: Context, run: Run) -> None:
    spec = context.specs.get(run.routine or "")
    declared = context.config.bots.get(run.bot or "") if run.routine is None else spec
    if declared is None:
        run.grant = "notify"  # What is no longer declared has no grant to write.
        return
    run.grant = min(run.grant, declared.grant, key=get_args(Grant).index)
    run.max_cost = lower(run.max_cost, declared.max_cost)
    run.max_tokens = lower(run.max_tokens, declared.max_tokens)
    if spec:
        run.may_schedule &= spec.allow_recursive_scheduling
        if spec.read_and_draft and not run.read_and_draft:
            run.grant, run.may_schedule = "notify", False


def lower(first: Budget | None, second: Budget | None) -> Budget | None:
    return min((budget for budget in (first, second) if budget is not None), default=None)


def carry_budgets(giver: Run, work: Run) -> None:
    """Work that is handed on gets no more than is left to its giver."""
    if giver.max_cost is not None:
        work.max_cost = lower(work.max_cost, giver.max_cost - giver.cost)
    if giver.max_tokens is not None:
        work.max_tokens = lower(work.max_tokens, giver.max_tokens - giver.tokens)
