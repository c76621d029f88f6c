from statemachine import State

from watchbill.charts.base import GO_ON, TAKE_OVER, BuiltInChart, does, passes, stores


class EventChart(BuiltInChart):
    """Keeps one named event for one routine, until it is handled or a person deals with it.

    It either starts work, and then it is `waiting`, or it is for live instances, and then it is `held`.
    """

    title = "event"

    new = State(initial=True)
    waiting = State()
    with_run = State()
    held = State()
    unhandled = State(enter="list_as_problem", exit="unlist")
    handled = State(final=True)
    duplicate = State(final=True)
    dropped = State(final=True)
    passed_over = State(final=True)

    new.to(None, event="admit", cond="too_many_waiting", on="refuse")
    new.to(passed_over, event="triggered", cond="filtered_out")
    new.to(passed_over, event="triggered", cond="had_its_one")
    new.to(dropped, event="triggered", cond="looping", on="report_loop")
    new.to(unhandled, event="triggered", cond="too_many_waiting", on="note_overflow")
    new.to(None, event="triggered", on="go_on")
    new.to(held, event="go", unless="starts_work", on="offer_to_instances")
    new.to(unhandled, event="go", cond="routine_not_listening", on="note_no_listener")
    new.to(unhandled, event="go", cond="key_missing", on="note_missing_key")
    new.to(duplicate, event="go", cond="key_in_use", on="record_duplicate")
    new.to(waiting, event="go", on="wake_routine")

    waiting.to(handled, event="launch", cond="starts_instance")
    with_run.from_(waiting, unhandled, event="launch", on="note_run")
    waiting.to(unhandled, event="events_used", cond="check_failed", on="note_failed_check")
    waiting.to(handled, event="events_used")
    waiting.to(unhandled, event="switched", cond="routine_not_listening", on="note_no_listener")
    with_run.to(handled, event="ended", cond="run_succeeded")
    with_run.to(unhandled, event="ended", on="note_ending")

    held.to(handled, event="event_heard", cond="has_key", on="note_instance")
    held.to(None, event="event_heard", on="note_instance")
    held.to(unhandled, event="event_unread", cond="has_key", on="note_unread")
    held.to(handled, event="review", unless=["has_key", "still_owed"])
    held.to(None, event="timer", cond="key_in_use", on="keep_longer")
    held.to(unhandled, event="timer", on="note_no_instance")
    held.to(unhandled, event="instance_gone", on="note_never_heard")

    unhandled.to(new, event="replay", on=["join_queue_anew", "go_on"])
    unhandled.to(new, event="switched", cond="lacked_listener", unless="routine_not_listening", on="go_on")
    dropped.from_(waiting, held, unhandled, event="drop_event", on="keep_in_history")
    unhandled.to(dropped, event="crowded", on="keep_in_history")

    new.to(unhandled, event="moved_in", cond="arrives_unhandled", on="take_over")
    new.to(None, event="moved_in", on="go_on")
    dropped.from_(waiting, held, unhandled, event="events_moved")

    timers = {"timer": "If it has a key: `limits.keep_keyed_events` after it came."}
    reviews = ("event", "workflow")
    own_events = {"go": "It is to find its place."}
    settings = {
        "too_many_waiting": "The bound is `limits.max_waiting_events`.",
        "looping": "The bound is `limits.max_rounds`.",
        "filtered_out": "By `sender`, `subject` and `thread`.",
        "had_its_one": "By `once`.",
        "key_missing": "By `key`.",
    }
    meanings = {
        "too_many_waiting": "as many events waited for its routine as may",
        "looping": "routines had triggered each other for as many rounds as they may",
        "filtered_out": "its mail or meeting was not one that the routine asks for",
        "had_its_one": "the routine runs once, and an earlier event waited for it or was with its run",
        "starts_work": "its routine is `on` this event",
        "routine_not_listening": "its routine was gone, had expired, or was no longer `on` this event",
        "lacked_listener": "it was unhandled only because its routine was not listening",
        "key_missing": "its data lacks what the routine's key is made from",
        "key_in_use": "an instance with its key was live, had failed, or waited to start",
        "starts_instance": "the run is an instance of a workflow",
        "check_failed": "the heartbeat's checklist could not be read",
        "run_succeeded": "the run succeeded",
        "has_key": "it is for the one instance with its key",
        "still_owed": "an instance whose start came before it, or that stood still, had not had it yet",
        "arrives_unhandled": "the other home had listed it as unhandled",
    }
    actions = {
        "refuse": passes("Refuses it, and tells the sender."),
        "report_loop": does("Tells the person.", "trouble"),
        "go_on": GO_ON,
        "offer_to_instances": does(
            "Offers it to the instance with its key, or else to all.", "signal review"
        ),
        "record_duplicate": does("Records that it started nothing."),
        "wake_routine": does("Has its routine plan a slot.", "event_waits"),
        "note_run": does("Notes the run that has it."),
        "note_instance": stores("Notes the instance for the sender's answer."),
        "keep_longer": stores("Waits for as long again."),
        "join_queue_anew": does("Counts as having just come."),
        "list_as_problem": does(
            "Lists that as a problem. Past `limits.max_waiting_events`, the oldest goes to the history.",
            "trouble events_crowded",
        ),
        "unlist": does("Ends that problem, if it was the last.", "mended"),
        "keep_in_history": does("Writes it to the history, with its data."),
        "take_over": TAKE_OVER,
        **dict.fromkeys(
            (
                *("note_overflow", "note_no_listener", "note_missing_key", "note_failed_check"),
                *("note_ending", "note_no_instance", "note_never_heard", "note_unread"),
            ),
            does("Notes the reason."),
        ),
    }
