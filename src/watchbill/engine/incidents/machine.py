"""The guards and actions of the `incident` chart."""

from datetime import datetime

from watchbill.charts.incident import IncidentChart
from watchbill.engine import bots
from watchbill.engine.context import digest, tags_of
from watchbill.engine.delivery import tell
from watchbill.engine.incidents import cases, chiefs
from watchbill.engine.incidents.report import report
from watchbill.engine.machine import Machine
from watchbill.engine.runs.starting import launch, own_run
from watchbill.engine.signals import Advised, RunEnded
from watchbill.engine.state import Incident, Run, Streak
from watchbill.values import Json

MAX_PER_TURN = 20
"""The rest wait for the next turn."""
MAX_DONE, MAX_EXPLANATION = 10, 1_000


class IncidentMachine(Machine[Incident]):
    chart = IncidentChart
    # What the event in hand brought with it.
    failed: Run | None = None
    ended: RunEnded
    turn = ""
    action = ""

    @property
    def chief(self) -> str | None:
        return chiefs.on_duty(self.context.config, self.document.bot)

    def tags(self) -> Json:
        incident = self.document
        return tags_of(incident.routine, incident.bot, incident=incident.id)

    def bot_freed(self) -> None:
        if self.document.state != "queued" or not self.chief_busy():
            self._leave_queue()
            self.send("go")

    def finish(self) -> None:
        self._leave_queue()
        if self.document.state != "handed-back":
            self.context.output.history.append(
                {"at": self.context.stamp, "type": "incident", **self.document.entry()}
            )

    def _leave_queue(self) -> None:
        for waiting in self.context.memory.waiting_for_bot.values():
            waiting.pop((self.document.table, self.document.id), None)

    def _streak_id(self) -> str:
        incident = self.document
        return f"routine/{incident.routine}" if incident.routine else incident.thread

    def _recent(self) -> list[datetime]:
        streak = self.context.tables.streaks.get(self._streak_id())
        return [at for at in (streak.times if streak else ()) if self.now - at < self.limits.incident_window]

    # Guards

    def awaited(self) -> bool:
        return self.failed is not None and self.failed.parent is not None

    def too_frequent(self) -> bool:
        return len(self._recent()) >= self.limits.incidents_per_window

    def confined(self) -> bool:
        return self.failed is not None and self.failed.confined

    def chiefs_own(self) -> bool:
        bot = self.context.config.bots.get(self.document.bot)
        return bot is not None and bot.chief

    def chief_on_duty(self) -> bool:
        return self.chief is not None

    def announced(self) -> bool:
        """A routine tells of its own failures. A chief's report turns fail as one, once per cause and day."""
        incident = self.document
        return incident.routine is not None or self.context.bot(incident.bot).failure_told == self._cause_id()

    def _cause_id(self) -> str:
        incident = self.document
        own = incident.thread == chiefs.problems_thread(incident.bot)
        return digest(incident.cause, self.context.today) if own else incident.id

    def frozen(self) -> bool:
        return bool(self.context.tables.home.frozen)

    def chief_busy(self) -> bool:
        return self.chief is not None and bots.is_busy(self.context, self.chief)

    def turn_answered(self) -> bool:
        return self.ended.outcome in ("quiet", "notify", "act")

    # Actions

    def _raise(self, to: str) -> None:
        self.document.to = to
        self.context.record("incident", self.tags(), thread=self.document.thread, to=to)

    def _count(self) -> None:
        self.context.tables.save(Streak(id=self._streak_id(), times=[*self._recent(), self.now]))

    def _write_entry(self, text: str) -> None:
        incident = self.document
        self.context.write(
            chiefs.problems_thread(incident.to),
            role="entry",
            title=chiefs.PROBLEMS_TITLE,
            incident=incident.id,
            link=incident.thread,
            text=text,
        )

    def _note_done(self, text: str) -> None:
        self.document.done = [*self.document.done, text][-MAX_DONE:]
        self._write_entry(text)

    def note_muted(self) -> None:
        self._raise("muted")

    def give_to_person(self) -> None:
        if self.failed:
            self._count()
        self._raise("person")

    def tell_person(self) -> None:
        incident = self.document
        text = f"{incident.bot} failed in the thread {incident.thread}: {incident.cause}"
        if incident.thread == chiefs.problems_thread(incident.bot):
            self.context.tables.save(self.context.bot(incident.bot)).failure_told = self._cause_id()
            text = f"{incident.bot} could not look at its team's problems: {incident.cause}"
        tell(self.context, "failure", f"{incident.bot} failed", text, bot=incident.bot, link="/problems")

    def add_entry(self) -> None:
        incident, run = self.document, self.failed
        assert run and self.chief
        incident.request, incident.reply = run.request, run.last_reply
        self._count()
        self._raise(self.chief)
        cases.open_case(self.context, run, incident.bot)
        self._write_entry(f"{incident.bot} failed in {incident.thread}: {incident.cause}")
        self.then("go")

    def wait_for_chief(self) -> None:
        assert self.chief
        self.context.memory.waiting_for_bot[self.chief][self.document.table, self.document.id] = None

    def start_turn(self) -> None:
        context, chief = self.context, self.chief
        assert chief
        turn = own_run(context, chief, "report", chiefs.problems_thread(chief))
        queued = (each for each in context.tables.incidents.values() if each.state == "queued")
        machines = [IncidentMachine(context, each) for each in queued]
        others = [machine for machine in machines if machine.chief == chief][: MAX_PER_TURN - 1]
        self.turn = turn.id
        self.join_turn()
        for other in others:
            other.turn = turn.id
            other.send("gathered")
        incidents = [machine.document for machine in (self, *others)]
        turn.items = [incident.id for incident in incidents]
        turn.announced = all(machine.announced() for machine in (self, *others))
        launch(context, turn, report(context, incidents))

    def join_turn(self) -> None:
        assert self.chief
        self.document.turn, self.document.to = self.turn, self.chief
        self._leave_queue()

    def note_action(self) -> None:
        self._note_done(self.action)

    def note_explanation(self) -> None:
        chief, said = self.document.to, self.ended.text.strip()
        if said and not self.ended.silence:
            if self.document.routine and not self.document.done:
                self.context.signals.append(
                    Advised(self.document.routine, f"{chief} says: {said[:MAX_EXPLANATION]}")
                )
            self._note_done(f"{chief} said: {said[:MAX_EXPLANATION]}")
        elif not self.document.done:
            self._note_done(f"{chief} did nothing about it.")

    def note_no_answer(self) -> None:
        ended = self.ended
        how = f"ended as {ended.outcome}" if ended.run.started else "could not start"
        cause = ended.failure.cause if ended.failure else ""
        self._note_done(f"The turn of {self.document.to} {how}. {cause}".strip())
