from statemachine import State

from watchbill.charts.base import GO_ON, BuiltInChart, does, passes


class NoteChart(BuiltInChart):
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
    asking_gate.to(proposed, event="restarted", on=["cancel_effect", "go_on"])

    own_events = {"answered": "The gate has answered, or failed.", "go": "It is to be judged."}
    on_result = passes("The gate's answer.", "answered")
    meanings = {
        "own_gate": "the ingest gate is the user's callable",
        "tainted": "the run was confined, had a call refused, or was blocked",
        "gate_agrees": "the callable returned a true value",
    }
    settings = {
        "own_gate": '`ingest_gate` is set, and is not "builtin".',
    }
    actions = {
        "ask_gate": does("Calls `ingest_gate`."),
        "remember": does("Adds it to its bot's memory.", "note_admitted"),
        "cancel_effect": does("Gives up the call that was cut off."),
        "go_on": GO_ON,
    }
