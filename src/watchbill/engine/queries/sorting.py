"""The built-in sorter's verdict in this home, and how much it may spare a watch's model."""

from datetime import timedelta

from watchbill.engine.queries.watch import lately_dismissed
from watchbill.engine.state import Routine
from watchbill.engine.view import View
from watchbill.sorting.habits import habits_from
from watchbill.sorting.sorter import Verdict, sort_by_rules
from watchbill.values import Mail


def verdict_on(view: View, mail: Mail) -> Verdict:
    habits = habits_from(tuple(lesson.example for lesson in view.tables.lessons.values()))
    return sort_by_rules(mail, view.config.me, lately_dismissed(view), habits)


def is_instructed(view: View, watch: Routine) -> bool:
    """Then only its model can tell which mail matters, and which part of it."""
    bot = view.config.bots.get(view.owner_of(watch))
    return bool(view.specs[watch.id].prompt or (bot and bot.instructions))


def runs_in_a_day(view: View, watch: Routine) -> int:
    return sum(view.now - start < timedelta(hours=24) for start in watch.recent_runs)
