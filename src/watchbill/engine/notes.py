"""Bots' memory, and the ingest gate in front of it."""

from watchbill.charts.note import NoteChart
from watchbill.engine.context import Context, tags_of
from watchbill.engine.effects import AskGate
from watchbill.engine.inputs import Result
from watchbill.engine.machine import Concern, Machine
from watchbill.engine.signals import RunEnded, Started
from watchbill.engine.state import Note
from watchbill.values import Json


class NoteMachine(Machine[Note]):
    chart = NoteChart
    result: Result

    def tags(self) -> Json:
        return tags_of(self.document.origin["routine"], self.document.bot, note=self.document.id)

    def receive(self, result: Result) -> None:
        self.result = result
        self.send("answered")

    def own_gate(self) -> bool:
        return self.context.config.ingest_gate not in (None, "builtin")

    def tainted(self) -> bool:
        return any(self.document.origin[flag] for flag in ("confined", "refused", "blocked"))

    def gate_agrees(self) -> bool:
        return bool(self.result.value)

    def ask_gate(self) -> None:
        note, gate = self.document, self.context.config.ingest_gate
        assert gate
        self.request(AskGate(gate, {"text": note.text, "bot": note.bot, **note.origin}))

    def remember(self) -> None:
        bot = self.context.tables.save(self.context.bot(self.document.bot))
        others = [note for note in bot.notes if note != self.document.text]
        bot.notes = [*others, self.document.text][-self.limits.memory_notes :]


concern = Concern({Note.table: NoteMachine})


@concern.on(RunEnded)
def _propose(context: Context, ended: RunEnded) -> None:
    """Notes wait for the run's end, when it is known whether the run was refused or blocked."""
    run = ended.run
    for text in run.notes:
        assert run.bot
        origin = {
            "routine": run.routine,
            "confined": run.confined or run.for_guest,
            "refused": run.refused,
            "blocked": ended.outcome == "escalation-blocked",
        }
        NoteMachine(context, Note(id=context.new_id("n"), bot=run.bot, text=text, origin=origin)).send("go")


@concern.on(Started)
def _ask_again(context: Context, _: Started) -> None:
    for note in list(context.tables.notes.values()):
        machine = NoteMachine(context, note)
        machine.send("restarted")
        machine.send("go")
