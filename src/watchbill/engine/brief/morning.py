"""The morning push, by the `morning` chart."""

from datetime import datetime, timedelta

from watchbill.charts.brief import MorningChart
from watchbill.engine.brief.card import BriefMachine, needs_in_words
from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.machine import Concern, Machine
from watchbill.engine.signals import CheckNow, Configured
from watchbill.engine.state import Morning
from watchbill.times import wording
from watchbill.times.parsing import next_time_of_day

_DONE = {"sorted": "mail", "drafted": "draft", "prepared": "meeting"}
_VERBS = {"sorted": "sorted", "drafted": "wrote", "prepared": "prepared"}


class MorningMachine(Machine[Morning]):
    chart = MorningChart
    just_asked = False

    def moment(self) -> datetime | None:
        due, limits = self.document.due, self.limits
        if due is None or not self.context.attending:
            return None
        return {"early": due, "refreshing": due + limits.morning_grace}.get(
            self.document.state, due - limits.morning_early
        )

    def schedule(self) -> str:
        morning = self.context.config.morning
        return "" if morning is None else f"{morning} {self.context.zone}"

    def planned_too_far(self) -> bool:
        return self.document.due is not None and self.document.due > self.now + timedelta(days=2)

    def _oldest_of_use(self) -> datetime:
        watch = self.context.watch_of(BRIEF_READER)
        return self.now - (self.context.specs[watch.id].max_late if watch else timedelta())

    def too_late(self) -> bool:
        due = self.document.due
        return self.context.watch_of(BRIEF_READER) is None or due is None or due < self._oldest_of_use()

    def still_sorting(self) -> bool:
        tables, watch = self.context.tables, self.context.watch_of(BRIEF_READER)
        return (
            self.just_asked
            or (watch is not None and watch.state in ("checking", "running"))
            or any(kept.state in ("extracting", "deciding") for kept in tables.mail.values())
        )

    def grace_over(self) -> bool:
        due = self.document.due
        return not self.just_asked and due is not None and self.reached(due + self.limits.morning_grace)

    def brief_empty(self) -> bool:
        return not (BriefMachine(self.context, self.context.tables.brief).worth_showing() or self._unsorted())

    def _unsorted(self) -> int:
        return sum(
            kept.reader == BRIEF_READER and kept.state != "shown"
            for kept in self.context.tables.mail.values()
        )

    def plan_next(self) -> None:
        morning, at = self.document, self.context.config.morning
        after = self.now
        if morning.due and morning.schedule == self.schedule() and not self.planned_too_far():
            # After days away, the newest morning may still be worth its push.
            after = max(self._oldest_of_use(), morning.due)
        morning.schedule = self.schedule()
        morning.due = None if at is None else next_time_of_day(at, self.context.zone, after)

    def check_now(self) -> None:
        if watch := self.context.watch_of(BRIEF_READER):
            self.just_asked = True
            self.context.signals.append(CheckNow(watch.id))
            # After a sleep across the morning, the sorting's extra time counts from now.
            if self.document.state == "refreshing":
                self.document.due = self.now

    def push(self) -> None:
        context, card = self.context, BriefMachine(self.context, self.context.tables.brief)
        done, rows = context.tables.home.done_since_visit, card.rows
        work = ", ".join(
            f"{_VERBS[what]} {wording.count(done[what], noun)}"
            for what, noun in _DONE.items()
            if done.get(what)
        )
        needs = needs_in_words(row["kind"] for row in rows.needs_you)
        lines = [
            f"Since your last visit I {work}." if work else "I have done nothing new since your last visit.",
            f"{needs}." if needs else "Nothing needs you.",
            f"{wording.count(len(rows.your_day), 'meeting')} today, "
            f"{wording.count(len(rows.important), 'important mail')}.",
        ]
        if rows.only_copies:
            lines.append(f"{wording.count(len(rows.routines), 'result')} of routines.")
        if unsorted := self._unsorted():
            lines.append(f"{wording.count(unsorted, 'mail')} could not be sorted yet.")
        if self.document.last_pushed is None:
            lines.append("This is your first morning brief. `morning` in watchbill.toml sets its time.")
        self.document.last_pushed = self.now
        card.notify("Your morning brief", "\n".join(lines))


def _push_when_ready(context: Context) -> None:
    if context.tables.morning.state == "refreshing" and context.attending:
        MorningMachine(context, context.tables.morning).send(None)


concern = Concern({Morning.table: MorningMachine}, settle=_push_when_ready)


@concern.on(Configured)
def _follow_config(context: Context, _: Configured) -> None:
    machine = MorningMachine(context, context.tables.morning)
    if machine.document.schedule != machine.schedule() or machine.planned_too_far():
        machine.send("rescheduled")
