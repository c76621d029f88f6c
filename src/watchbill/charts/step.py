"""The charts around a user's workflow: each of its steps, and an instance that has failed."""

from statemachine import State

from watchbill.charts.base import BuiltInChart, does, passes, stores


class StepChart(BuiltInChart):
    """Carries out one step of a user's workflow, and hands its ending to the instance."""

    title = "workflow-step"
    journals_states = False  # `step_started` and the instance's own transition say the same.

    class live(State.Compound):
        new = State(initial=True)
        working = State()
        asking = State()
        due = State()

    handed_in = State(final=True)
    cancelled = State(final=True)

    live.new.to(
        live.due, event="start_step", cond="is_work", unless="items_wait", on=["note_start", "end_as_done"]
    )
    live.new.to(live.working, event="start_step", cond="is_work", on=["note_start", "start_work"])
    live.new.to(live.due, event="start_step", cond="is_emit", on=["note_start", "raise_event"])
    live.new.to(live.asking, event="start_step", cond="is_question", on="ask_person")
    live.new.to(live.due, event="start_step", cond="is_notice", on="send_notice")
    live.new.to(live.due, event="start_step", on="note_start")

    live.working.to(cancelled, event="ended", cond="work_stopped", on="stop_instance")
    live.working.to(live.due, event="ended", cond="results_too_big", on=["end_as_too_big", "stop_work"])
    live.working.to(None, event="ended", cond=["work_succeeded", "items_left", "stranded"], on="take_result")
    live.working.to(
        None, event="ended", cond=["work_succeeded", "items_left"], on=["take_result", "start_work"]
    )
    live.working.to(None, event="unstranded", cond="items_wait", on="start_work")
    live.working.to(live.due, event="ended", cond="work_succeeded", on=["take_result", "end_as_done"])
    live.working.to(live.due, event="ended", on=["end_as_failed", "stop_work"])
    live.working.to(live.due, event="child_refused", on=["end_as_failed", "stop_work"])
    live.asking.to(live.due, event="approve answer deny", on="end_as_decided")
    live.asking.to(live.due, event="expire", on="end_as_denied")
    live.due.to(handed_in, event="timer", on="hand_in")

    live.to(None, event="renamed", on="take_new_name")
    live.working.to(cancelled, event="leave", on="stop_work")
    live.asking.to(cancelled, event="leave", on="withdraw_question")
    live.to(cancelled, event="instance_over", cond="has_results", on="leave_results")
    live.to(cancelled, event="leave instance_over", on="discard")

    timers = {
        "timer": "A wait or a timeout: at its time. Any other step: as soon as it has ended. "
        "Not while its instance is stranded. Steps that are due together go in the order in which they began."
    }
    own_events = {"child_refused": "A child's key is in use, its routine is full, or children nest too deep."}
    meanings = {
        "is_work": "it is a prompt, a command, a call or a child workflow",
        "is_emit": "it raises an event",
        "has_results": "some of its work had finished",
        "items_left": "other items of its list were not done yet",
        "items_wait": "work of it had not been started, nor been finished before a retry",
        "results_too_big": "its list's results so far were more than an instance's data can hold",
        "stranded": "its instance was stranded",
        "is_question": "it asks the person",
        "is_notice": "it tells the person",
        "work_stopped": "its run was stopped",
        "work_succeeded": "its run succeeded",
    }
    actions = {
        "start_work": stores(
            "Starts a run, with what is left of the instance's budget. For a list, several go at once.",
            "launch instance_failed child_refused",
        ),
        "take_result": stores("Keeps the run's answer, in its item's place."),
        "raise_event": stores("Raises the event, and ends as done.", "announced"),
        "take_new_name": stores("Belongs to the state under its new name. Its time stays as it was set."),
        "ask_person": stores(
            "Asks until a timeout around it ends, or else for `limits.approval_expiry`.", "ask"
        ),
        "send_notice": stores("Has the instance's run tell the person.", "notify"),
        "note_start": stores("Notes until when it waits."),
        "stop_instance": does("Stops the instance too.", "stop"),
        "end_as_done": stores("Ends as done, with the answer, or the list of them, as data."),
        "end_as_failed": stores("Ends as failed, with the cause as the error."),
        "end_as_too_big": stores("Ends as failed, and says so in the error."),
        "end_as_decided": stores("Ends in the person's decision, with their words as data."),
        "end_as_denied": stores('Ends in "denied".'),
        "hand_in": stores("Hands its ending to the instance.", "step_ended"),
        "leave_results": stores("Leaves its results with a failed instance, for a retry.", "results_left"),
        "stop_work": stores("Stops its runs.", "stop"),
        "withdraw_question": stores("Withdraws its question.", "withdraw"),
        "discard": passes("Ends without an event."),
    }


class FailedInstanceChart(BuiltInChart):
    """Keeps a failed instance, with its data, until a person retries it, moves it to a state or stops it."""

    title = "failed-instance"

    new = State(initial=True)
    kept = State(exit="unlist")
    resumed = State(final=True)
    stopped = State(final=True)

    new.to(stopped, event="ended", cond="is_child", on="discard_instance")
    new.to(kept, event="ended")
    kept.to(stopped, event="repair", cond="person_stops", on=["record_repair", "discard_instance"])
    kept.to(None, event="repair", unless="state_fits", on="refuse_state")
    kept.to(None, event="repair", cond="routine_occupied", on="refuse_occupied")
    kept.to(
        resumed, event="repair", cond="person_moves", on=["record_repair", "move_instance", "resume_instance"]
    )
    kept.to(resumed, event="repair", on=["record_repair", "resume_instance"])
    kept.to(stopped, event="prune", cond="orphaned", on="discard_instance")

    meanings = {
        "is_child": "another instance started it, and its step gets the failure",
        "person_stops": "the person stopped it",
        "person_moves": "the person moved it to a state",
        "state_fits": "its workflow has the state in which it is to go on",
        "routine_occupied": "its routine has one instance at a time, and was not idle",
        "orphaned": "its routine was no longer declared",
    }
    actions = {
        "record_repair": does("Records who did what."),
        "discard_instance": does("Deletes the instance's data.", "discard_instance"),
        "move_instance": does("Puts it into that state.", "move_instance"),
        "unlist": does("Leaves its routine's problem to the others, if there are any.", "mended trouble"),
        "refuse_state": passes("Refuses the command."),
        "refuse_occupied": passes("Refuses the command."),
        "resume_instance": does(
            "Goes on under the same id, with a new budget. The steps of its state start again.",
            "launch retried",
        ),
    }
