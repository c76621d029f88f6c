"""A routine's machine: its timers, and its actions for waiting and for being switched on and off."""

from datetime import datetime, timedelta

from watchbill.charts.routine import RoutineChart
from watchbill.engine.effects import ReadChecklist
from watchbill.engine.inputs import Result
from watchbill.engine.routines.run_actions import RunActions
from watchbill.engine.signals import Mended, Switched, Trouble
from watchbill.engine.waits import earliest
from watchbill.engine.watch import sources


class RoutineMachine(RunActions):
    chart = RoutineChart
    pause_reason = "person"
    new_owner: str | None = None

    def moment(self) -> datetime | None:
        routine = self.document
        if routine.state in ("paused", "handed-over") or routine.id not in self.context.specs:
            return None
        return earliest(self._slot_to_attend(), routine.retry_at, self._dequeue_moment(), self.expiry)

    def wake(self) -> None:
        routine = self.document
        if self.send("timer"):
            return
        if routine.retry_at and self.reached(routine.retry_at):
            self.send("retry")
        elif routine.queued and self.reached(self._dequeue_moment()):
            self.send("dequeue")
        elif routine.next_slot:
            self.due = self.schedule.due(routine.next_slot, self.now, self.limits.max_catch_up)
            self.by_hand = self.context.mode == "tick" and self.has_checks()
            self.send("slot")

    def receive(self, result: Result) -> None:
        self.failure = result.failure
        self.read = result.value or self.read
        self.send("checked")

    def bot_freed(self) -> None:
        if self.document.state != "waiting-busy" or not self.busy():
            for waiting in self.context.memory.slots_waiting.values():
                waiting.pop((self.document.table, self.document.id), None)
            if self.document.state == "waiting-busy":
                self.send("retry")

    def join_bot_queue(self) -> None:
        """Heartbeats are not offered a freed bot: they keep to their own rhythm."""
        if self.gate and not self.has_checklist():
            self.context.memory.slots_waiting[self.gate][self.document.table, self.document.id] = None

    def _slot_to_attend(self) -> datetime | None:
        return self.document.next_slot if self.context.attending or self.spec.on else None

    def _dequeue_moment(self) -> datetime | None:
        routine = self.document
        return (routine.dequeue_at or self.now) if routine.queued and routine.state == "idle" else None

    # Checking and waiting

    def read_sources(self) -> None:
        if self.document.state == "checking":
            self._put_down_slot()
        sources.check(self.context, self.document, by_hand=self.by_hand)
        self.document.checked_at = self.now

    def look_again(self) -> None:
        self._put_down_slot()
        self.then("checked")

    def read_checklist(self) -> None:
        routine = self.document
        routine.slot, routine.retry_at = routine.slot or self.firing or self.now, None
        assert self.spec.checklist
        self.request(ReadChecklist(routine.id, self.spec.checklist, self.spec.gate_call, self.spec.pass_env))

    def defer(self) -> None:
        routine = self.document
        routine.slot = routine.slot or self.firing or self.now
        routine.waiting_since = routine.waiting_since or self.now
        routine.deferrals += 1
        self._count("deferrals")
        if self.has_checklist():
            routine.retry_at = self.now + self.limits.deferral_wait
        elif not self.has_checks():
            routine.retry_at = routine.waiting_since + self.limits.busy_wait
        self.join_bot_queue()

    def skip_busy(self) -> None:
        if self.has_checklist():
            self._skip("busy", level="warning")
            name = self.document.id
            what, fix = (
                f"{name} skipped a beat.",
                f"It goes on once that is free. See `watchbill why {name}`.",
            )
            self.context.signals.append(Trouble("missed", name, what, "Its gate stayed busy.", fix, name))
        else:
            self._skip("missed", cause="busy")
        self._put_down_slot()
        self._drop_events()

    def skip_empty(self) -> None:
        self._skip("empty-checklist")
        self._put_down_slot()
        self._clear_failures()

    def note_trouble(self) -> None:
        assert self.failure
        self.context.record(
            "check", self.tags(), source="checklist", result="trouble", cause=self.failure.cause
        )
        self._put_down_slot()
        self._note_failure()

    # On and off

    def _switch_off(self, cause: str) -> None:
        routine = self.document
        if not self.has_checks():
            owed = len(routine.queued) + (routine.slot is not None) + self._give_up_due_slots()
            self._skip("missed", owed, cause=cause)
        self.context.cancel((routine.table, routine.id))
        self._put_down_slot()
        routine.queued, routine.next_slot = [], None
        self.context.signals.append(Switched(routine.id))

    def note_pause(self) -> None:
        self.document.paused_because = self.pause_reason
        self.document.touched_by_person |= self.pause_reason == "person"
        self.context.signals += [Mended(kind, self.document.id) for kind in ("failed", "missed", "loop")]
        self._switch_off("paused")
        if "clock:home" in self.context.tables.problems and not self.reached(
            self.document.last_slot or self.now
        ):
            self.forget_future()

    def note_expiry(self) -> None:
        routine, expiry = self.document, self.expiry
        assert expiry
        # After a sleep across the expiry, the slots before it were missed and those after it never were.
        if routine.next_slot and routine.next_slot < expiry and not self.has_checks():
            passed = self.schedule.due(routine.next_slot, expiry - timedelta(microseconds=1), 1)
            self._skip("missed", passed.count, cause="late")
            routine.last_slot = passed.newest[-1]
        routine.next_slot, routine.paused_because = None, "expired"
        self._switch_off("paused")

    def switch_on(self) -> None:
        if self.document.paused_because and self.far_ahead(self.document.last_slot):
            self.forget_future()
        self.document.paused_because = ""
        self.plan_next_slot()
        self.context.signals.append(Switched(self.document.id))
        self.then("claim")

    def pause_other_briefings(self) -> None:
        for other in self.other_briefings_on():
            machine = RoutineMachine(self.context, other)
            machine.pause_reason = "replaced"
            machine.send("pause")

    def release(self) -> None:
        """Hands it over. What it is owed goes along, and is not counted as missed."""
        routine = self.document
        queued = [*filter(None, [routine.slot]), *routine.queued]
        next_slot = routine.next_slot
        routine.slot, routine.queued, routine.next_slot = None, [], None
        self.send("hand_over")
        if not self.has_checks():
            routine.queued, routine.next_slot = queued, next_slot

    def land(self) -> None:
        """Takes it out of `handed-over`, with what it is owed unless its schedule has changed."""
        routine = self.document
        queued, next_slot = routine.queued, routine.next_slot
        same_schedule = not self.was_paused() and routine.schedule == self.schedule.fingerprint()
        routine.queued, routine.next_slot = [], None
        self.send("landed")
        if routine.state == "idle" and not self.has_checks():
            routine.queued = queued
            if same_schedule:
                routine.next_slot = next_slot

    def let_go(self) -> None:
        backed_off_until = self.document.retry_at if self.has_checks() else None
        self._switch_off("paused")
        self.document.retry_at = backed_off_until

    def take_owner(self) -> None:
        routine = self.document
        routine.owner = self.new_owner or routine.owner
        if routine.state != "backed-off":
            routine.retry_at = None
