"""Whether a bot is busy, what it knows, and what the home has spent today."""

from collections.abc import Iterable
from datetime import datetime

from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.values import Json


def is_busy(view: View, bot: str) -> bool:
    known = view.tables.bots.get(bot)
    signalled = known is not None and known.busy_until is not None and known.busy_until > view.now
    return signalled or view.tables.size("working_as", bot) > 0


def answerable_bot(view: View, run: Run) -> str:
    """A command or a call may have no bot of its own."""
    routine = view.tables.routines.get(run.routine or "")
    return run.bot or (view.owner_of(routine) if routine else view.config.proactive_bot)


def lately_told(view: View, bot: str, *, with_outside_text: bool) -> list[Json]:
    oldest = view.now - view.limits.keep_outside_text
    return [
        told
        for told in view.bot(bot).told
        if not told["confined"] or (with_outside_text and datetime.fromisoformat(told["at"]) > oldest)
    ]


def spent_today(view: View) -> float:
    home = view.tables.home
    return home.spent if home.spend_day == view.today else home.spent_earlier.get(view.today, 0.0)


def cap_reached(view: View) -> bool:
    cap = view.config.daily_cost
    return cap is not None and spent_today(view) >= cap


def joined(older: Iterable[str], newer: list[str]) -> list[str]:
    repeated = set(newer)
    return [*(each for each in older if each not in repeated), *newer]
