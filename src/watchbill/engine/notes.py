"""Decides whether a note that a run proposed enters its bot's memory, by the config's `ingest_gate`."""

from collections.abc import Iterator

from watchbill.charts.note import NoteChart
from watchbill.engine import events
from watchbill.engine.effects import AskGate
from watchbill.engine.events import Event
from watchbill.engine.inputs import Result
from watchbill.engine.machine import BuiltIn
from watchbill.engine.outputs import Outputs, tags_of
from watchbill.engine.state import Note
from watchbill.engine.view import View
from watchbill.values import Json


class Answered(Event):
    agrees: bool


def proposed(view: View, ended: events.Ended) -> Iterator[Note]:
    """Notes wait for the run's end, when it is known whether the run was refused or blocked."""
    run = ended.run
    for text in run.loop.notes:
        origin = {
            "routine": run.routine,
            "confined": run.permit.confined or run.permit.for_guest,
            "refused": run.refused,
            "blocked": run.state == "blocked",
        }
        yield Note(id=view.new_id("n"), bot=run.bot or "", text=text, origin=origin)


def tags(view: View, note: Note) -> Json:
    return tags_of(note.origin["routine"], note.bot, note=note.id)


def receive(view: View, note: Note, result: Result) -> Outputs:
    yield Answered(bool(result.value))


def own_gate(view: View, note: Note, _: Event) -> bool:
    return view.config.ingest_gate not in (None, "builtin")


def tainted(view: View, note: Note, _: Event) -> bool:
    return any(note.origin[flag] for flag in ("confined", "refused", "blocked"))


def gate_agrees(view: View, note: Note, answered: Answered) -> bool:
    return answered.agrees


def ask_gate(view: View, note: Note, _: Event) -> Outputs:
    assert view.config.ingest_gate
    yield AskGate(view.config.ingest_gate, {"text": note.text, "bot": note.bot, **note.origin})


def remember(view: View, note: Note, _: Event) -> Outputs:
    yield events.NoteAdmitted(note.bot, note.text)


machine = BuiltIn(NoteChart, Note, globals())
