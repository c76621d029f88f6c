"""Counts the recent incidents of a routine or a thread, so that a flood of them is muted."""

from datetime import datetime

from watchbill.charts.incident import StreakChart
from watchbill.engine import events
from watchbill.engine.machine import BuiltIn
from watchbill.engine.state import Streak
from watchbill.engine.view import View


def recent(view: View, streak: Streak | None) -> list[datetime]:
    return [at for at in (streak.times if streak else ()) if view.now - at < view.limits.incident_window]


def create(view: View, event: events.For) -> Streak:
    return Streak(id=event.to, times=[])


def timer_at(view: View, streak: Streak) -> datetime:
    return streak.times[-1] + view.limits.incident_window


def add_time(view: View, streak: Streak, _: events.Event) -> None:
    streak.times = [*recent(view, streak), view.now]


machine = BuiltIn(StreakChart, Streak, globals())
