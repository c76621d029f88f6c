"""The guards of the `routine` chart."""

import re
from datetime import datetime, timedelta

from watchbill.config.routines import RoutineConfig
from watchbill.engine.bots import is_busy
from watchbill.engine.context import digest
from watchbill.engine.effects import ChecklistRead
from watchbill.engine.inputs import Emit
from watchbill.engine.machine import Machine
from watchbill.engine.routines.slots import Due, Schedule
from watchbill.engine.signals import RunEnded
from watchbill.engine.state import Routine
from watchbill.engine.watch import batch
from watchbill.times.parsing import in_utc
from watchbill.values import Failure

DAY = timedelta(hours=24)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_HEADING = re.compile(r"^[ \t]*#+(?:[^\S\n].*)?$|^[ \t]*\w.*\n[ \t]*(?:=+|-{3,})[ \t\r]*$", re.MULTILINE)
_BARE_MARKUP = re.compile(
    r"^[ \t]*(?:(?:```|~~~).{0,20}|[-*_ ]+|(?:[-*+]|\d+[.)])[ \t]*(?:\[ ?\])?)[ \t\r]*$", re.MULTILINE
)
"""A code fence, a rule, or an item with nothing in it."""


class RoutineGuards(Machine[Routine]):
    # What the event in hand brought with it.
    due: Due
    ended: RunEnded
    failure: Failure | None = None
    read = ChecklistRead()
    by_hand = False
    emitted: Emit

    @property
    def spec(self) -> RoutineConfig:
        return self.context.specs[self.document.id]

    @property
    def owner(self) -> str:
        return self.context.owner_of(self.document)

    @property
    def gate(self) -> str | None:
        """The bot that it waits for. A command or a call has none, unless it names one."""
        spec = self.spec
        if spec.workflow:
            return None  # Each of its prompts waits by itself.
        return spec.gate or (self.owner if self.document.owner or spec.uses_model else None)

    @property
    def schedule(self) -> Schedule:
        return Schedule(self.document.id, self.spec, self.context.zone_of(self.spec))

    @property
    def expiry(self) -> datetime | None:
        spec = self.spec
        return spec.expires and in_utc(spec.expires, self.context.zone_of(spec))

    @property
    def cause(self) -> str:
        """What makes two failures the same one. A watch's whole streak is one."""
        assert self.failure
        return (
            "streak"
            if self.has_checks()
            else digest(self.failure.kind, re.sub(r"\d[\d,.]*", "", self.failure.cause))
        )

    def late(self, slot: datetime | None) -> bool:
        return slot is not None and self.now - slot > max(self.spec.max_late, self.limits.on_time)

    def other_briefings_on(self) -> list[Routine]:
        routines = (self.context.tables.routines.get(name) for name in self.context.memory.briefing)
        return [
            r for r in routines if r and r is not self.document and r.state not in ("paused", "handed-over")
        ]

    def has_checks(self) -> bool:
        spec = self.context.specs.get(self.document.id)
        return spec is not None and bool(spec.checks)

    def has_checklist(self) -> bool:
        return self.spec.checklist is not None

    def is_task(self) -> bool:
        return self.spec.kind == "task"

    def on_time(self) -> bool:
        return self.now - self.due.newest[-1] <= self.limits.on_time

    def catch_up_last(self) -> bool:
        return self.spec.catch_up == "last"

    def catch_up_all(self) -> bool:
        return self.spec.catch_up == "all"

    def too_late(self) -> bool:
        return self.late(self.due.newest[-1])

    def queued_too_late(self) -> bool:
        return self.late(self.document.queued[0])

    def waited_too_late(self) -> bool:
        return self.late(self.document.slot)

    def outside_hours(self) -> bool:
        hours = self.spec.active_hours
        return hours is not None and not self.by_hand and not hours.holds(self.now, self.schedule.zone)

    def hours_ended(self) -> bool:
        """A slot that was outside them from the start was fired by hand."""
        hours, slot = self.spec.active_hours, self.document.slot
        return bool(hours and slot and hours.holds(slot, self.schedule.zone)) and self.outside_hours()

    def overlap(self) -> bool:
        return self.document.slot is not None or self.run_unfinished()

    def overlap_queues(self) -> bool:
        return self.spec.overlap == "queue" or (self.spec.on is not None and not self.by_hand)

    def overlap_parallel(self) -> bool:
        return self.spec.parallel

    def room_for_instances(self) -> int:
        runs = self.context.tables.runs_of(self.document.id)
        return self.limits.max_instances - sum(run.kind == "workflow" for run in runs)

    def instances_full(self) -> bool:
        return self.room_for_instances() <= 0

    def slot_queued(self) -> bool:
        return bool(self.document.queued)

    def busy(self) -> bool:
        return self.read.gate_busy or (self.gate is not None and is_busy(self.context, self.gate))

    def waited_enough(self) -> bool:
        if self.has_checklist():
            return self.document.deferrals >= self.limits.max_deferrals
        since = self.document.waiting_since
        return not self.has_checks() and since is not None and self.reached(since + self.limits.busy_wait)

    def items_wait(self) -> bool:
        return self.has_checks() and batch.any_waiting(self.context, self.document)

    def nothing_new(self) -> bool:
        return self.has_checks() and not self.items_wait()

    def throttle(self) -> bool:
        recent = [start for start in self.document.recent_runs if self.now - start < DAY]
        return self.has_checks() and len(recent) >= self.limits.runs_per_day

    def checklist_unreadable(self) -> bool:
        return self.has_checklist() and self.failure is not None

    def checklist_empty(self) -> bool:
        text = _BARE_MARKUP.sub("", _HEADING.sub("", _COMMENT.sub("", self.read.text)))
        return self.has_checklist() and not text.strip()

    def batch_too_long(self) -> bool:
        return self.ended.too_long

    def looping(self) -> bool:
        return self.emitted.rounds.get(self.document.id, 0) >= self.limits.max_rounds

    def far_ahead(self, moment: datetime | None) -> bool:
        return moment is not None and moment > self.now + self.limits.clock_error

    def clock_was_wrong(self) -> bool:
        routine, spec = self.document, self.spec
        leapt = routine.gap is not None and routine.gap[0] <= self.now and self.far_ahead(routine.gap[1])
        # Only a slot of the calendar can come a second time.
        free = bool(spec.on or spec.idle or spec.checks) and self.far_ahead(routine.last_slot)
        return leapt or free or self.far_ahead(routine.created)

    def held_by_clock(self) -> bool:
        return self.document.next_slot is not None and self.far_ahead(self.document.last_slot)

    def planned_too_far(self) -> bool:
        routine, spec = self.document, self.spec
        if not (routine.next_slot and self.far_ahead(routine.next_slot)) or spec.at or spec.idle:
            return False
        first = self.schedule.first_after(max(self.now, routine.last_slot or self.now), routine.created)
        return first is None or self.far_ahead(self.now + (routine.next_slot - first))

    def backoff(self) -> bool:
        return self.has_checks() and self.ended.outcome in ("failed", "stopped", "escalation-blocked")

    def backoff_left(self) -> bool:
        return (
            self.document.failures > 0
            and self.document.retry_at is not None
            and self.document.retry_at > self.now
        )

    def new_cause(self) -> bool:
        return self.cause not in self.document.causes_told

    def expired(self) -> bool:
        return self.reached(self.expiry)

    def run_unfinished(self) -> bool:
        return self.document.run is not None

    def handover_waits(self) -> bool:
        return self.document.id in self.context.tables.handovers or bool(self.context.tables.home.frozen)

    def was_paused(self) -> bool:
        return bool(self.document.paused_because)

    def one_on_at_a_time(self) -> bool:
        return self.spec.briefing and bool(self.other_briefings_on())
