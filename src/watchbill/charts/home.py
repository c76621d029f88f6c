"""The charts of the home and of each of its bots."""

from statemachine import State

from watchbill.charts.base import FORGET, BuiltInChart, does, passes, stores


class HomeChart(BuiltInChart):
    """Refuses new work during a move, orders a start and a change of config, and keeps the home's counts."""

    title = "home"

    class home(State.Compound):
        running = State(initial=True)
        frozen = State()

    home.running.to(home.frozen, event="home_freezes", on="report_freeze")
    home.frozen.to(None, event="command", cond="starts_work", on="refuse")
    home.frozen.to(home.running, event="home_thaws", on="end_freeze")

    home.to(None, event="identified", unless="has_identity", on="take_identity")
    home.to(None, event="config_read", cond="new_assistant", on=["offer_briefings", "spread_config"])
    home.to(None, event="config_read", cond="new_proactive_bot", on=["note_proactive_bot", "spread_config"])
    home.to(None, event="config_read", on="spread_config")
    home.to(None, event="started", on="pick_up_work")
    home.to(None, event="zone_reported", cond="new_zone", on="take_zone")

    home.to(None, event="visited", cond="brief_on", on=["note_visit", "note_brief_seen"])
    home.to(None, event="visited", on="note_visit")
    home.to(None, event="person_active", on="note_activity")
    home.to(None, event="clock_corrected", cond="active_in_future", on="note_activity")
    home.to(None, event="charged", cond="costs_money", on="add_spending")
    home.to(None, event="work_done", cond="for_brief", on="count_work")
    home.to(None, event="ended", cond="has_result", on="count_result")
    home.to(None, event="sender_dismissed", on="remember_sender")
    home.to(None, event="sender_restored", on="forget_sender")
    home.to(None, event="moved_in", on="merge_home")

    meanings = {
        "brief_on": "a briefing routine was on",
        "starts_work": "the command would start work, or change a routine or the brief",
        "has_identity": "it had been started before",
        "new_assistant": "a personal home's proactive bot had changed to an assistant",
        "new_proactive_bot": "its proactive bot had changed",
        "new_zone": "the owner's device reported another zone than before",
        "active_in_future": "the person's last activity lay far ahead of the clock",
        "costs_money": "the call had a price",
        "for_brief": "the work was done for the brief",
        "has_result": "the run was a task's, a heartbeat's or a workflow's",
    }
    settings = {
        "new_assistant": "By `kind` and `bots.*.assistant`.",
        "active_in_future": "By more than `limits.clock_error`.",
    }
    actions = {
        "report_freeze": does("Notes the move, and lists the freeze as a problem.", "trouble"),
        "refuse": passes("Refuses the command."),
        "end_freeze": does(
            "Lands every routine, and follows the config again.", "land_all config_read mended"
        ),
        "take_identity": stores("Takes the random name that keeps its keys apart from other homes'."),
        "offer_briefings": does("Notes the assistant, and offers it the briefings.", "assistant_appeared"),
        "note_proactive_bot": stores("Notes which bot is the proactive one."),
        "spread_config": passes(
            "Has handovers, then routines, then all else follow the config.",
            "owners_declared follow_config charts_read configured look_at_handovers look_at_incidents",
        ),
        "pick_up_work": passes(
            "Ends what the stop cut off, reads back mail, restarts runs, and only then routines.",
            "was_down restarted recall restart_runs restart_routines",
        ),
        "take_zone": does("Uses that zone, unless `timezone` is set.", "config_read"),
        "note_visit": stores("Notes the visit, and counts work done from zero."),
        "note_brief_seen": stores("Counts what the brief lists as seen."),
        "note_activity": stores("Notes the time.", "idle_time_reset"),
        "add_spending": stores("Adds to the day's spending, which `daily_cost` caps."),
        "count_work": stores("Counts it for the morning push."),
        "count_result": passes("Counts it, so that a check of runs finds something new."),
        "remember_sender": stores("Keeps the last 50 dismissed senders for 30 days."),
        "forget_sender": stores("No longer counts the sender as dismissed."),
        "merge_home": stores("Adds the other home's dismissed senders, and its zone if this one has none."),
    }


class BotChart(BuiltInChart):
    """Says who gets a bot once it is free, and keeps what the bot knows."""

    title = "bot"

    known = State(initial=True)

    known.to(None, event="busy_signal", on="hold")
    known.to(None, event="timer", on="release")
    known.to(None, event="bot_freed", on="offer_itself")

    known.to(None, event="spoken_to", on="note_conversation")
    known.to(None, event="chat_looked", on="note_look")
    known.to(None, event="told", on="note_message")
    known.to(None, event="note_admitted", on="remember")
    known.to(None, event="turn_failure_told", on="note_failure")
    known.to(None, event="ended", cond="turn_recovered", on="forget_failure")

    known.to(None, event="moved_in", on="merge_memory")
    known.to(None, event="bot_declared", on="take_declaration")
    known.to(None, event="bot_given_back", unless="still_needed", on="drop_declaration")
    known.to(None, event="prune", cond="orphaned", on="forget")

    timers = {"timer": "When its busy signal ends."}
    meanings = {
        "turn_recovered": "a report turn succeeded, after the person had heard of one that failed",
        "still_needed": "a routine that stays names it",
        "orphaned": "it was no longer declared",
    }
    settings = {
        "still_needed": "As its `bot` or its `gate`.",
    }
    actions = {
        "hold": does("Counts as busy for that long."),
        "release": does("Ends the busy signal.", "bot_freed"),
        "offer_itself": passes(
            "Offers itself to waiting runs, then to incidents, then to slots.",
            "offer_to_runs offer_to_incidents offer_to_slots",
        ),
        "note_conversation": stores("Notes that it has been used, so that it goes along in a move."),
        "note_look": stores("For `limits.keep_looked_up`, its conversations hold outside text."),
        "note_message": stores("Keeps the last 10 things that its routines told the person."),
        "remember": stores("Keeps the newest `limits.memory_notes` notes."),
        "note_failure": stores("Notes which failure the person has heard of."),
        "forget_failure": stores("Lets the next failure be told again."),
        "merge_memory": stores("Adds what it knew in the other home."),
        "take_declaration": stores("Keeps the declaration that a move brought."),
        "drop_declaration": stores("Drops the declaration that a move brought."),
        "forget": FORGET,
    }
