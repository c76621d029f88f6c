"""The charts of failed runs: who hears of one, how often, and whether a chief may retry it."""

from statemachine import State

from watchbill.charts.base import GO_ON, BuiltInChart, does, passes, stores


class IncidentChart(BuiltInChart):
    """Takes one failed run to a chief or to the person, and keeps what was done about it."""

    title = "incident"

    raised = State(initial=True)
    queued = State()
    reporting = State()
    for_person = State()

    handed_back = State(final=True)
    muted = State(final=True, enter="keep_in_history")
    with_person = State(final=True, enter="keep_in_history")
    answered = State(final=True, enter="keep_in_history")
    unanswered = State(final=True, enter="keep_in_history")

    raised.to(handed_back, event="route", cond="awaited")
    raised.to(muted, event="route", cond="too_frequent", on="note_muted")
    raised.to(for_person, event="route", cond="confined", on=["count", "give_to_person"])
    raised.to(for_person, event="route", cond="chiefs_own", on=["count", "give_to_person"])
    raised.to(for_person, event="route", unless="chief_on_duty", on=["count", "give_to_person"])
    raised.to(queued, event="route", on=["count", "add_entry", "go_on"])

    for_person.to(with_person, cond="announced")
    for_person.to(with_person, cond="report_turn", on="tell_of_turn")
    for_person.to(with_person, on="tell_person")

    queued.to(None, event="offer", unless="chief_busy", on="go_on")
    queued.to(for_person, event="go", cond="frozen", on="give_to_person")
    queued.to(for_person, event="go", unless="chief_on_duty", on="give_to_person")
    queued.to(None, event="go", cond="chief_busy", on="wait_for_chief")
    queued.to(reporting, event="go", on="start_turn")
    queued.to(reporting, event="gathered", on="join_turn")

    reporting.to(None, event="acted", on="note_action")
    reporting.to(unanswered, event="turn_ended", unless="turn_answered", on="note_no_answer")
    reporting.to(answered, event="turn_ended", cond=["chief_spoke", "chief_did_something"], on="note_words")
    reporting.to(answered, event="turn_ended", cond="chief_spoke", on=["pass_advice", "note_words"])
    reporting.to(answered, event="turn_ended", cond="chief_did_something")
    reporting.to(answered, event="turn_ended", on="note_inaction")

    own_events = {"go": "Its chief may be able to take it."}
    meanings = {
        "awaited": "it was an assignment, and the bot that waits for it gets the failure",
        "too_frequent": "its thread or routine had had its share of incidents within the hour",
        "confined": "the thread is confined",
        "chiefs_own": "the bot that failed is a chief",
        "chief_on_duty": "the bot has a chief who can take a report",
        "announced": "the person had already been told of the failure",
        "report_turn": "what failed was a chief's report turn",
        "frozen": "the home was frozen for a move",
        "chief_busy": "the chief was busy",
        "turn_answered": "the chief's turn came to an answer",
        "chief_spoke": "the chief had something to say",
        "chief_did_something": "the chief had retried it, or assigned it anew",
    }
    settings = {
        "too_frequent": "`limits.incidents_per_window` within `limits.incident_window`.",
        "chiefs_own": "By `bots.*.chief`.",
        "chief_on_duty": "By `bots.*.team` or `bots.*.reports_to`. The chief is not hidden, and no agent.",
    }
    actions = {
        "count": does("Counts towards `limits.incidents_per_window`.", "incident_counted"),
        "note_muted": does("Records that nobody is told."),
        "give_to_person": does("Records that it goes to the person."),
        "tell_person": does("Tells the person.", "tell"),
        "tell_of_turn": does("Tells the person, once for each cause and day.", "turn_failure_told tell"),
        "add_entry": does("Writes it to the chief's thread of problems.", "thread_reported"),
        "wait_for_chief": does("Joins the chief's queue."),
        "start_turn": does("Starts one turn for up to 20 of the chief's incidents.", "gathered launch"),
        "join_turn": does("Notes the turn that reports it."),
        "note_action": does("Notes what the chief did."),
        "note_words": does("Notes what the chief said."),
        "pass_advice": does("Adds the chief's words to the routine's problem.", "advised"),
        "note_inaction": does("Notes that the chief did nothing."),
        "note_no_answer": does("Notes how the turn ended."),
        "keep_in_history": does("Writes it to the history."),
        "go_on": GO_ON,
    }


class FailedThreadChart(BuiltInChart):
    """Keeps a thread that was reported to a chief, and decides whether the chief may retry it."""

    title = "failed-thread"

    class thread(State.Compound):
        unreported = State(initial=True)
        failing = State()
        recovered = State()

    forgotten = State(final=True)

    failing, recovered = thread.failing, thread.recovered

    thread.unreported.to(failing, event="thread_reported", on="keep_failure")
    recovered.to(failing, event="ended", cond="run_failed", on="keep_failure")
    recovered.to(failing, event="thread_reported", on="keep_failure")
    failing.to(None, event="ended", cond="run_failed", on="add_failure")
    failing.to(recovered, event="ended", cond="run_succeeded")
    forgotten.from_(failing, recovered, event="timer")

    thread.to(None, event="retry_thread", cond="is_room", on="refuse_room")
    thread.to(None, event="retry_thread", cond="thread_running", on="refuse_running")
    thread.to(None, event="retry_thread", unless="in_reach", on="refuse_unreported")
    thread.to(None, event="retry_thread", on="weigh_retry")
    recovered.to(None, event="retry", on="refuse_stale")
    failing.to(None, event="retry", unless="retries_left", on="refuse_spent")
    failing.to(None, event="retry", cond="is_workflow", on="refuse_workflow")
    failing.to(None, event="retry", cond="result_unknown", on="refuse_unknown")
    failing.to(None, event="retry", cond="events_unlisted", on="refuse_unlisted")
    failing.to(None, event="retry", cond="routine_not_idle", on="refuse_routine")
    failing.to(None, event="retry", on="resume_thread")

    del failing, recovered

    timers = {"timer": "`limits.keep_cases` after its last failure."}
    own_events = {"retry": "The chief who asks for a retry answers for this thread."}
    meanings = {
        "run_failed": "a run failed in it",
        "run_succeeded": "a run succeeded in it",
        "is_room": "several bots share the thread",
        "thread_running": "a run in it was unfinished",
        "in_reach": "it was reported, and its bot is in that chief's reach",
        "retries_left": "it had a retry left",
        "is_workflow": "the run was an instance of a workflow",
        "result_unknown": "the run was cut off, and its result is unknown",
        "events_unlisted": "an event that the run failed on had been replayed or dropped",
        "routine_not_idle": "its routine was paused, gone, or at work again",
    }
    settings = {
        "in_reach": "By `bots.*.team` or `bots.*.reports_to`.",
        "retries_left": "It has `limits.thread_retries`.",
    }
    actions = {
        "keep_failure": does("Keeps the run, to go on from it."),
        "add_failure": does("Keeps the newer run, with all calls of unknown result."),
        "weigh_retry": passes("Goes on to the thread's own state.", "retry"),
        "resume_thread": does(
            "Starts one of `limits.thread_retries` runs, with no more than the failed one was allowed.",
            "launch retried chief_acted retry_granted",
        ),
        **dict.fromkeys(
            (
                *("refuse_room", "refuse_running", "refuse_unreported", "refuse_stale"),
                *("refuse_spent", "refuse_workflow", "refuse_unknown", "refuse_unlisted", "refuse_routine"),
            ),
            passes("Tells the chief why not.", "retry_refused"),
        ),
    }


class StreakChart(BuiltInChart):
    """Counts the recent incidents of one routine or thread, so that a flood of them is muted."""

    title = "incident-streak"

    counting = State(initial=True)
    over = State(final=True)

    counting.to(None, event="incident_counted", on="add_time")
    counting.to(over, event="timer")

    timers = {"timer": "`limits.incident_window` after its last incident."}
    actions = {"add_time": stores("Keeps the times within `limits.incident_window`.")}
