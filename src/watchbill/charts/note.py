from statemachine import State

from watchbill.charts.base import Chart


class NoteChart(Chart):
    """The ingest gate: whether a note that a finished run proposed enters its bot's memory."""

    title = "note"

    proposed = State(initial=True)
    asking_gate = State()
    admitted = State(final=True)
    rejected = State(final=True)

    proposed.to(rejected, event="go", cond="tainted")
    proposed.to(asking_gate, event="go", cond="own_gate", on="ask_gate")
    proposed.to(admitted, event="go", on="remember")
    asking_gate.to(admitted, event="answered", cond="gate_agrees", on="remember")
    asking_gate.to(rejected, event="answered")
    asking_gate.to(proposed, event="restarted")

    meanings = {
        "own_gate": "the ingest gate is the user's callable",
        "tainted": "the run was confined, had a call refused, or was blocked",
        "gate_agrees": "the callable returned a true value",
    }
