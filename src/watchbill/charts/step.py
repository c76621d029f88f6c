from statemachine import State

from watchbill.charts.base import BuiltInChart, does, passes, stores


class StepChart(BuiltInChart):
    """Carries out one step of a user's workflow, and hands its ending to the instance."""

    title = "workflow-step"

    class live(State.Compound):
        new = State(initial=True)
        working = State()
        asking = State()
        due = State()

    handed_in = State(final=True)
    cancelled = State(final=True)

    live.new.to(live.working, event="start_step", cond="is_work", on="start_work")
    live.new.to(live.asking, event="start_step", cond="is_question", on="ask_person")
    live.new.to(live.due, event="start_step", cond="is_notice", on="send_notice")
    live.new.to(live.due, event="start_step", on="note_start")

    live.working.to(cancelled, event="ended", cond="work_stopped", on="stop_instance")
    live.working.to(live.due, event="ended", cond="work_succeeded", on="end_as_done")
    live.working.to(live.due, event="ended", on="end_as_failed")
    live.asking.to(live.due, event="approve answer deny", on="end_as_decided")
    live.asking.to(live.due, event="expire", on="end_as_denied")
    live.due.to(handed_in, event="timer", on="hand_in")

    live.working.to(cancelled, event="leave", on="stop_work")
    live.asking.to(cancelled, event="leave", on="withdraw_question")
    live.to(cancelled, event="leave instance_over", on="discard")

    timers = {
        "timer": "A wait or a timeout: at its time. Any other step: as soon as it has ended. "
        "Not while its instance is stranded. Steps that are due together go in the order in which they began."
    }
    meanings = {
        "is_work": "it is a prompt, a command or a call",
        "is_question": "it asks the person",
        "is_notice": "it tells the person",
        "work_stopped": "its run was stopped",
        "work_succeeded": "its run succeeded",
    }
    actions = {
        "start_work": stores("Starts a run, with what is left of the instance's budget.", "launch"),
        "ask_person": stores(
            "Asks until a timeout around it ends, or else for `limits.approval_expiry`.", "ask"
        ),
        "send_notice": stores("Has the instance's run tell the person.", "notify"),
        "note_start": stores("Notes until when it waits."),
        "stop_instance": does("Stops the instance too.", "stop"),
        "end_as_done": stores('Ends in "done", with the answer as data.'),
        "end_as_failed": stores('Ends in "failed", with the cause as "error".'),
        "end_as_decided": stores("Ends in the person's decision, with their words as data."),
        "end_as_denied": stores('Ends in "denied".'),
        "hand_in": stores("Hands its ending to the instance.", "step_ended"),
        "stop_work": stores("Stops its run.", "stop"),
        "withdraw_question": stores("Withdraws its question.", "withdraw"),
        "discard": passes("Ends without an event."),
    }
