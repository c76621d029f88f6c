"""The `routine` chart's actions on slots: planning, taking, queueing and skipping them."""

from datetime import datetime, timedelta

from watchbill.engine.routines.guards import RoutineGuards
from watchbill.engine.routines.slots import offset_of, slots_owed
from watchbill.engine.signals import Mended, Trouble
from watchbill.times import wording
from watchbill.values import Json

MAX_MERGED_EVENTS = 20


class SlotActions(RoutineGuards):
    firing: datetime | None = None
    """The slot that a `fire` is for."""

    def tags(self) -> Json:
        return {"routine": self.document.id, "bot": self.context.owner_of(self.document)}

    def _count(self, what: str, number: int = 1) -> None:
        self.document.counts[what] = self.document.counts.get(what, 0) + number

    def _skip(self, reason: str, slots: int = 1, **detail: str) -> None:
        if slots > 0:
            self._count(f"skip:{reason}", slots)
            self.context.record("skip", self.tags(), slots=slots, reason=reason, **detail)
            if reason == "missed" and detail.get("cause") not in ("paused", "rescheduled", "caught-up"):
                self._report_missed(slots, detail["cause"])

    def _report_missed(self, slots: int, cause: str) -> None:
        name, only = self.document.id, self.spec.at is not None
        self.context.signals.append(
            Trouble(
                "missed",
                name,
                f"{name} missed {'its only slot' if only else wording.count(slots, 'slot')}.",
                "Its bot was busy." if cause == "busy" else "Watchbill was asleep or down.",
                f"Run it now with `watchbill run {name}`.",
                routine=name,
                notice="message" if only else "brief",
            )
        )

    def _put_down_slot(self) -> None:
        routine = self.document
        routine.slot = routine.waiting_since = routine.retry_at = None
        routine.deferrals = 0

    def _drop_events(self) -> None:
        if not self.document.next_slot or not self.spec.on:
            self.document.events, self.document.confined, self.document.rounds = [], False, {}

    def _pass_slots(self) -> None:
        routine, before = self.document, self.document.last_slot or self.document.created
        late = routine.next_slot is not None and self.now - routine.next_slot > self.limits.on_time
        if late and self.now - before > self.limits.clock_error:
            routine.gap = before, self.now
        self.document.last_slot, self.document.next_slot = self.due.newest[-1], self.due.following
        if self.spec.on:
            self.document.last_slot = self.now

    def _give_up_due_slots(self) -> int:
        routine = self.document
        owed = slots_owed(routine.schedule, routine.next_slot, self.now)
        if owed:
            routine.last_slot = self.now
        return owed

    def _fire(self, slot: datetime) -> None:
        self.firing = slot
        self.then("fire")

    def merge_slots(self) -> None:
        self._pass_slots()
        self._fire(self.now)

    def take_newest_slot(self) -> None:
        self._pass_slots()
        self._skip("missed", self.due.count - 1, cause="caught-up")
        self._fire(self.due.newest[-1])

    def take_recent_slots(self) -> None:
        self._pass_slots()
        room = max(1, self.limits.max_catch_up - len(self.document.queued))
        first, *rest = [slot for slot in self.due.newest if not self.late(slot)][-room:]
        self._skip("missed", self.due.count - 1 - len(rest), cause="caught-up")
        self.document.queued += rest
        self._fire(first)

    def miss_slots(self) -> None:
        self._pass_slots()
        self._skip("missed", self.due.count, cause="late")
        self._drop_events()

    def queue_slot(self) -> None:
        self.document.queued.append(self.firing or self.now)

    def take_queued_slot(self) -> None:
        self._fire(self.document.queued.pop(0))

    def miss_queued_slot(self) -> None:
        kept = [slot for slot in self.document.queued if not self.late(slot)]
        self._skip("missed", len(self.document.queued) - len(kept), cause="late")
        self.document.queued = kept

    def skip_overlap(self) -> None:
        self._skip("overlap")

    def skip_instances(self) -> None:
        """A slot by hand leaves the events to the slot that they have caused."""
        events = () if self.document.next_slot else self.document.events
        self._skip("overlap", max(1, len(events)))
        self._drop_events()

    def skip_inactive(self) -> None:
        self._skip("inactive-hours")
        self._put_down_slot()
        self._drop_events()

    def note_event(self) -> None:
        routine, emitted = self.document, self.emitted
        # Merged with one that has an outside cause, it is no round of a loop.
        routine.rounds = dict(emitted.rounds) if routine.rounds or not routine.events else {}
        event = {"event": emitted.event, "at": self.context.stamp, "data": emitted.data}
        if not self.spec.parallel:
            routine.events = [*routine.events, event][-MAX_MERGED_EVENTS:]
        elif all(repr(each["data"]) != repr(emitted.data) for each in routine.events):
            # Each is owed an instance, so none makes way for a newer one.
            self._skip("overlap", int(len(routine.events) >= self.limits.max_instances))
            routine.events = [*routine.events, event][: self.limits.max_instances]
        routine.confined |= emitted.confined
        routine.next_slot = routine.next_slot or self._slot_for_events()

    def _slot_for_events(self) -> datetime:
        last = self.document.last_slot
        floor = min(last, self.now) + self.limits.min_period if last else self.now
        return max(self.now + self.schedule.offset, floor)

    def report_loop(self) -> None:
        name, rounds = self.document.id, self.emitted.rounds
        what = f"{name} was not started, to end a loop."
        cause = f"{', '.join(rounds)} had triggered each other {rounds[name]} times with no outside cause."
        fix = "Change the `on` of one of them."
        self.context.signals.append(Trouble("loop", name, what, cause, fix, name, "message", tuple(rounds)))

    def report_clock(self) -> None:
        routine = self.document
        self.context.signals.append(
            Trouble(
                "clock",
                "home",
                "Routines wait for the clock to catch up.",
                "It was set back to before slots that they have had, and no slot runs twice.",
                "Correct the clock. If it is right now, pause and resume each routine.",
                notice="message",
                details=(routine.id,),
                until=routine.last_slot,
            )
        )

    def forget_future(self) -> None:
        routine, now, home = self.document, self.now, self.context.tables.home
        missed = not (routine.last_ended and routine.gap and routine.last_ended >= routine.gap[1])
        routine.last_slot = (None if missed and not routine.run else now) if self.spec.at else now
        routine.created, routine.gap = min(routine.created, now), None
        routine.recent_runs = [min(start, now) for start in routine.recent_runs]
        routine.retry_at = routine.retry_at and min(routine.retry_at, now)
        routine.dequeue_at = routine.last_finding = None
        self._skip("missed", len(routine.queued), cause="rescheduled")
        routine.queued = []
        if self.far_ahead(home.last_active):
            self.context.tables.save(home).last_active = now
        self.context.signals.append(Mended("missed", routine.id))

    def plan_next_slot(self) -> None:
        routine, spec, schedule = self.document, self.spec, self.schedule
        if routine.schedule != schedule.fingerprint():
            self._skip("missed", self._give_up_due_slots(), cause="rescheduled")
        if spec.at and not schedule.same_timing(routine.schedule):
            routine.last_slot = None
        added_jitter = schedule.offset - offset_of(routine.schedule)
        routine.schedule = schedule.fingerprint()
        routine.next_slot = None
        if spec.idle:
            due = max(routine.created, self.context.tables.home.last_active or routine.created) + spec.idle
            if routine.last_slot is None or routine.last_slot < due:
                routine.next_slot = max(due + schedule.offset, self.now)
        elif once := schedule.once():
            if routine.last_slot is None:
                routine.next_slot = once
        elif spec.checks:
            self.restart_grid()
        elif spec.on:
            routine.next_slot = self._slot_for_events() if routine.events else None
        else:
            # Counted from the last slot too, so that neither a clock set back nor new jitter refires it.
            after = max(self.now, routine.last_slot + added_jitter) if routine.last_slot else self.now
            routine.next_slot = schedule.first_after(after, routine.created)

    def restart_grid(self) -> None:
        context = self.context
        if context.mode == "tick":
            self.document.next_slot = self.now
        elif self.spec.every or self.spec.cron:
            boot_delay = timedelta() if context.mode == "wake" else self.limits.boot_delay
            routine, first = self.document, max(self.now, context.started + boot_delay)
            routine.next_slot = first + self.schedule.offset
            if routine.state == "backed-off" and routine.retry_at:
                routine.retry_at = max(routine.retry_at, first)
