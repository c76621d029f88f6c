"""Rewrites schedules that format 1 accepted, and that are now refused as ambiguous."""

from typing import Any

from watchbill.times import wording
from watchbill.times.cron_fields import without_idle_steps
from watchbill.times.parsing import parse_duration, parse_period


def spell_out_schedule(declared: dict[str, Any]) -> None:
    """Rewrites a stored routine's keys, in place, to say exactly when it has been firing."""
    if cron := declared.get("cron"):
        declared["cron"] = without_idle_steps(cron)
    if every := declared.get("every"):
        try:
            parse_period(every)
        except ValueError:
            declared["every"] = wording.duration(parse_duration(every))
