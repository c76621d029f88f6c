"""A chief's own tools."""

from pydantic import ConfigDict, Field

from watchbill.config.prices import cost_of
from watchbill.engine.effects import FindThreads
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import chiefs
from watchbill.engine.runs.tools.base import BuiltIn
from watchbill.engine.state import Run
from watchbill.engine.view import View


def _reach(view: View, run: Run) -> list[str]:
    return chiefs.in_reach(view.config, run.bot or "")


def _speaks_for_home(run: Run) -> bool:
    """An assignment is left out, so work that was handed on is never handed on again."""
    return run.kind in ("report", "task", "chat") and not run.permit.confined and not run.permit.for_guest


class _ChiefTool(BuiltIn):
    model_config = ConfigDict(extra="ignore")

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return _speaks_for_home(run) and (run.kind == "report" or bool(_reach(view, run)))


class Retry(_ChiefTool):
    """Resume a teammate's failed thread where it stopped. Its result does not come back to you."""

    name = "retry_thread"

    thread: str
    why: str = Field("", max_length=2_000, description="Why it should work this time")


class Coordinate(_ChiefTool):
    """Assign work to a teammate, and wait for the result."""

    name = "coordinate_bots"

    bot: str
    brief: str = Field(min_length=1, max_length=20_000, description="All that the teammate needs to know")
    room: str = Field("", pattern=r"^[A-Za-z0-9_-]{0,64}$", description="A thread to share with other bots")
    thread: str = Field("", description="The failed thread that this replaces, if any")

    def objection(self, view: View, run: Run) -> str:
        config = view.config
        teammates = [name for name in _reach(view, run) if config.model_for(name)]
        if self.bot not in teammates:
            return f"That bot is not in your reach, or has no model. You have: {', '.join(teammates)}."
        model = config.models[config.model_for(self.bot) or ""]
        unpriced = run.permit.max_cost is not None and cost_of(model, 1, 1) is None
        return "That bot's model has no known price, so your budget could not hold." if unpriced else ""


class ListThreads(_ChiefTool):
    """List the newest threads of yours and of your teammates, each with its last words."""

    name = "list_threads"
    harmless = True

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return super().available(view, run) or (run.kind == "chat" and _speaks_for_home(run))

    def perform(self, view: View, run: Run) -> Outputs:
        yield FindThreads((run.bot or "", *_reach(view, run)), getattr(self, "query", ""), run.id)


class SearchThreads(ListThreads):
    """Find the threads of yours and of your teammates that hold all these words."""

    name = "search_threads"

    query: str = Field(min_length=1, max_length=200)


TOOLS = (Retry, Coordinate, ListThreads, SearchThreads)
