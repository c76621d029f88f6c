"""A chief's own tools."""

from pydantic import ConfigDict, Field

from watchbill.config.prices import cost_of
from watchbill.engine.context import Context
from watchbill.engine.effects import Effect, FindThreads
from watchbill.engine.incidents import cases, chiefs
from watchbill.engine.signals import ChiefActed, RetryThread
from watchbill.engine.state import Run
from watchbill.engine.tools.base import BuiltIn


def _reach(context: Context, run: Run) -> list[str]:
    return chiefs.in_reach(context.config, run.bot or "")


def _speaks_for_home(run: Run) -> bool:
    """An assignment is left out, so work that was handed on is never handed on again."""
    return run.kind in ("report", "task", "chat") and not run.confined and not run.for_guest


class _ChiefTool(BuiltIn):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def available(cls, context: Context, run: Run) -> bool:
        return _speaks_for_home(run) and (run.kind == "report" or bool(_reach(context, run)))


class Retry(_ChiefTool):
    """Resume a teammate's failed thread where it stopped. Its result does not come back to you."""

    name = "retry_thread"

    thread: str
    why: str = Field("", max_length=2_000, description="Why it should work this time")

    def objection(self, context: Context, run: Run) -> str:
        return cases.retry_objection(context, run.bot or "", self.thread)

    def perform(self, context: Context, run: Run) -> str:
        assert run.bot
        context.dispatch(RetryThread(self.thread, run.bot, self.why))
        context.dispatch(ChiefActed(run, self.thread, f"{run.bot} retried it. {self.why}".strip()))
        return "It is resumed. Find its result later with list_threads or search_threads."


class Coordinate(_ChiefTool):
    """Assign work to a teammate, and wait for the result."""

    name = "coordinate_bots"

    bot: str
    brief: str = Field(min_length=1, max_length=20_000, description="All that the teammate needs to know")
    room: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,64}$", description="A thread to share with other bots")
    thread: str = Field("", description="The failed thread that this replaces, if any")

    def objection(self, context: Context, run: Run) -> str:
        config = context.config
        teammates = [name for name in _reach(context, run) if config.model_for(name)]
        if self.bot not in teammates:
            return f"That bot is not in your reach, or has no model. You have: {', '.join(teammates)}."
        model = config.models[config.model_for(self.bot) or ""]
        unpriced = run.max_cost is not None and cost_of(model, 1, 1) is None
        return "That bot's model has no known price, so your budget could not hold." if unpriced else ""


class ListThreads(_ChiefTool):
    """List the newest threads of yours and of your teammates, each with its last words."""

    name = "list_threads"
    harmless = True

    @classmethod
    def available(cls, context: Context, run: Run) -> bool:
        return super().available(context, run) or (run.kind == "chat" and _speaks_for_home(run))

    def perform(self, context: Context, run: Run) -> Effect:
        return FindThreads((run.bot or "", *_reach(context, run)), getattr(self, "query", ""), run.id)


class SearchThreads(ListThreads):
    """Find the threads of yours and of your teammates that hold all these words."""

    name = "search_threads"

    query: str = Field(min_length=1, max_length=200)


TOOLS = (Retry, Coordinate, ListThreads, SearchThreads)
