"""The `routine` chart's actions on runs: starting one, and taking in how it ended."""

from dataclasses import replace
from datetime import datetime, timedelta

from watchbill.engine.bots import note_told
from watchbill.engine.context import fraction, tags_of
from watchbill.engine.delivery import tell
from watchbill.engine.routines.guards import DAY
from watchbill.engine.routines.slot_actions import SlotActions
from watchbill.engine.runs import starting
from watchbill.engine.signals import Mended, Trouble
from watchbill.engine.state import Run
from watchbill.engine.waits import doubling
from watchbill.engine.watch import batch

MAX_CAUSES = MAX_CUT_OFF = 20


class RunActions(SlotActions):
    adopted = ""
    confined_cause = False
    started: str | None = None
    """The instance that a `fire` started."""

    def start_run(self) -> None:
        routine = self.document
        slot = routine.slot or self.firing or self.now
        self._put_down_slot()
        self._count("runs")
        if self.has_checks():
            routine.recent_runs = [
                *(start for start in routine.recent_runs if self.now - start < DAY),
                self.now,
            ]
        elif self.by_hand and routine.cut_off and f"unfinished:{routine.id}" in self.context.tables.problems:
            self._repeat()
            return
        elif self.spec.on and not self.by_hand:
            # It takes along the events that came while it waited, and the floor counts from now.
            routine.last_slot, routine.next_slot = self.now, None
        routine.run = starting.start_routine_run(self.context, routine, slot, self.read.text)
        routine.events, routine.confined, routine.rounds = [], False, {}

    def _repeat(self) -> None:
        routine, cut_off = self.document, self.document.cut_off.pop(0)
        as_it_was = replace(routine, events=cut_off["events"], confined=cut_off["confined"], rounds={})
        slot = datetime.fromisoformat(cut_off["slot"])
        routine.run = starting.start_routine_run(self.context, as_it_was, slot, "")
        if not routine.cut_off:
            self.context.signals.append(Mended("unfinished", routine.id))

    def halve_batch(self) -> None:
        self.document.run = None
        self.document.batch_room = batch.length_of(self.context, self.ended.run) // 2, self.now

    def start_instances(self) -> None:
        """Events that merged into this slot are about different things if their data differs."""
        routine, confined, rounds = self.document, self.document.confined, self.document.rounds
        distinct = {repr(event["data"]): [event] for event in routine.events}
        wanted = list(distinct.values()) or [[]]
        room = self.room_for_instances()
        self._skip("overlap", len(wanted) - room)
        for events in wanted[:room]:
            routine.events, routine.confined, routine.rounds = events, confined, rounds
            self.start_run()
        self.started, routine.run = routine.run, None

    def adopt_run(self) -> None:
        self._count("runs")
        self.document.run = self.adopted

    def note_result(self) -> None:
        self.document.run, self.document.dequeue_at = None, self.now + self.limits.catch_up_pace
        self.note_outcome()

    def note_outcome(self) -> None:
        routine, ended = self.document, self.ended
        routine.last_outcome, routine.last_ended = ended.outcome, self.now
        self._count(f"outcome:{ended.outcome}")
        if ended.silence:
            self._count(f"silence:{ended.silence}")
        self.failure = ended.failure
        if ended.outcome == "failed":
            self._note_failure(ended.run)
        elif ended.outcome == "escalation-blocked":
            what, cause = f"{routine.id} was blocked.", "It needed to ask you, and its grant does not let it."
            self.context.signals.append(
                Trouble("failed", routine.id, what, cause, 'Give it grant = "question".', routine.id)
            )
        elif ended.outcome in ("quiet", "notify", "act"):
            self._clear_failures()
            self._forget_repeated(ended.run)
        if ended.finding:
            routine.last_finding = ended.finding, self.now

    def _note_failure(self, run: Run | None = None) -> None:
        routine, failure, name = self.document, self.failure, self.document.id
        assert failure
        routine.failures += 1
        routine.trouble, self.confined_cause = failure.cause, run is not None and run.confined
        self._count("failures")
        trouble = Trouble("failed", name, f"{name} failed.", failure.cause, self._fix(), name)
        if run and run.kind == "workflow":
            what, fix = f"An instance of {name} failed.", failure.remedy or f"See `watchbill why {name}`."
            trouble = replace(
                trouble, kind="instance", what=what, fix=fix, details=(f"{run.id}: {failure.cause}",)
            )
        elif run and self._needs_repeat(run):
            trouble = self._keep_for_repeat(run, trouble)
        self.context.signals.append(trouble)
        self.then("failed")

    def _fix(self) -> str:
        assert self.failure
        remedy, command = self.failure.remedy, f"`watchbill run {self.document.id}`"
        if self.has_checks():
            return remedy or "It tries again by itself."
        return remedy or f"Mend that, then {command}."

    def _needs_repeat(self, run: Run) -> bool:
        """No later run makes up for one that had events or a period of its own."""
        spec = self.context.specs.get(self.document.id)
        own_period = bool(run.events) or (spec is not None and spec.catch_up == "all")
        has_data = any(event["data"] is not None for event in run.events)
        return not self.has_checks() and (has_data or (own_period and run.id in run.doubtful))

    def _forget_repeated(self, run: Run) -> None:
        """A chief's retry has made up for it."""
        routine = self.document
        if run.resumes and routine.cut_off:
            routine.cut_off = [each for each in routine.cut_off if each["run"] != run.resumes]
            if not routine.cut_off:
                self.context.signals.append(Mended("unfinished", routine.id))

    def _keep_for_repeat(self, run: Run, trouble: Trouble) -> Trouble:
        routine, first = self.document, run.resumes or run.id
        earlier = routine.cut_off if f"unfinished:{routine.id}" in self.context.tables.problems else []
        slot = (run.slot or run.created).isoformat()
        kept = {"run": first, "slot": slot, "events": run.events, "confined": run.confined}
        routine.cut_off = [*(each for each in earlier if each["run"] != first), kept][-MAX_CUT_OFF:]
        what = f"{routine.id} was cut off." if run.id in run.doubtful else f"{routine.id} failed on an event."
        return replace(trouble, kind="unfinished", what=what, details=(run.id,))

    def _clear_failures(self) -> None:
        routine = self.document
        routine.failures, routine.causes_told, routine.trouble = 0, [], ""
        if self.context.tables.problems:
            self.context.signals += [Mended(kind, routine.id) for kind in ("failed", "missed", "loop")]

    def tell_failure(self) -> None:
        routine, failure = self.document, self.failure
        assert failure
        routine.causes_told = [*routine.causes_told, self.cause][-MAX_CAUSES:]
        text = f"{routine.id} failed: {failure.cause} {failure.remedy}".strip()
        if routine.id in self.context.specs and self.gate and not self.has_checks():
            note_told(self.context, self.owner, routine.id, text, confined=self.confined_cause)
        tell(
            self.context,
            "failure",
            f"{routine.id} failed",
            text,
            link=f"/routines/{routine.id}",
            **tags_of(routine.id, self.owner),
        )

    def back_off(self) -> None:
        routine, limits = self.document, self.limits
        wait = doubling(limits.backoff, max(routine.failures, 1), limits.max_backoff)
        spread = 2 * fraction(self.context.tables.home.identity, routine.id, self.context.stamp) - 1
        seconds = int(wait.total_seconds() * (1 + limits.backoff_jitter * spread))
        routine.retry_at = self.now + min(timedelta(seconds=seconds), limits.max_backoff)
