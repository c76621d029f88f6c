"""The charts of what a watch looks at: its sources, each mail and each meeting."""

from statemachine import State

from watchbill.charts.base import Chart


class SetupChart(Chart):
    """Creates the default watch, once in a home's life."""

    title = "setup"

    waiting = State(initial=True)
    probing = State()
    done = State(final=True)

    waiting.to(done, event="look", cond="has_own_watch", on="forget_trouble")
    waiting.to(None, event="look", cond="frozen", on="forget_trouble")
    waiting.to(probing, event="look", cond=["personal_home", "has_sources"], on="probe_sources")
    waiting.to(None, event="look", cond="probe_failed", on="forget_trouble")
    probing.to(waiting, event="probed", unless="personal_home")
    probing.to(waiting, event="probed", cond="frozen")
    probing.to(done, event="probed", cond="has_own_watch", on="forget_trouble")
    probing.to(done, event="probed", cond="source_reached", on="create_watch")
    probing.to(waiting, event="probed", on="probe_later")
    probing.to(waiting, event="restarted")
    done.from_(waiting, probing, event="given_back", on="forget_trouble")

    meanings = {
        "has_own_watch": "the home already has a briefing routine, or one named watch",
        "frozen": "the home was frozen for a move",
        "personal_home": "the home is personal",
        "has_sources": "the proactive bot may use a mail account or calendar",
        "probe_failed": "its last probe had failed",
        "source_reached": "a source answered",
    }


class SourceChart(Chart):
    """Reads one mail account or calendar, and retries it alone when it fails."""

    title = "source"

    ready = State(initial=True)
    reading = State()
    in_trouble = State()

    ready.to(reading, event="check", on="read")
    reading.to(in_trouble, event="errored", on="note_trouble")
    reading.to(ready, event="answered", on="take_items")
    reading.to(ready, event="restarted")
    in_trouble.to(reading, event="check", cond="retry_due", unless="asked_to_wait", on="read")

    meanings = {
        "retry_due": "its growing wait was over, or the check was asked for by hand",
        "asked_to_wait": "its server had asked to be left alone for longer",
    }


class MailChart(Chart):
    """Sorts one new mail: by helper models, else by the batched run, else by built-in rules."""

    title = "mail"

    class kept(State.Compound):
        class unsorted(State.Compound, initial=True):
            arrived = State(initial=True)
            extracting = State()
            deciding = State()
            postponed = State()
            queued = State()

        shown = State()

    skipped = State(final=True)
    dismissed = State(final=True)
    gone = State(final=True)

    kept.unsorted.arrived.to(
        kept.unsorted.extracting, event="sort", cond="has_helpers", unless="daily_cap_reached", on="extract"
    )
    kept.unsorted.arrived.to(kept.unsorted.queued, event="sort", cond="has_model", unless="has_helpers")
    kept.unsorted.arrived.to(
        kept.shown, event="sort", cond="rules_pick", unless="has_helpers", on="show_by_rules"
    )
    kept.unsorted.arrived.to(skipped, event="sort", unless="has_helpers", on="count_sorted")

    kept.unsorted.extracting.to(
        kept.unsorted.arrived, event="replied", cond=["reply_readable", "daily_cap_reached"]
    )
    kept.unsorted.extracting.to(kept.unsorted.deciding, event="replied", cond="reply_readable", on="decide")
    kept.unsorted.extracting.to(kept.unsorted.postponed, event="replied errored", on="postpone")
    kept.unsorted.deciding.to(
        kept.shown, event="replied", cond=["reply_readable", "helper_picks"], on="show_by_helpers"
    )
    kept.unsorted.deciding.to(skipped, event="replied", cond="reply_readable", on="count_sorted")
    kept.unsorted.deciding.to(kept.unsorted.postponed, event="replied errored", on="postpone")
    kept.unsorted.arrived.from_(kept.unsorted.extracting, kept.unsorted.deciding, event="restarted")
    kept.unsorted.postponed.to(kept.unsorted.arrived, event="sort", cond="retry_due", on="sort_again")

    kept.unsorted.queued.to(kept.shown, event="answered", cond="run_picks", on="show")
    kept.unsorted.queued.to(kept.shown, event="answered", cond="may_be_meant", on="show_in_doubt")
    kept.unsorted.queued.to(skipped, event="answered", on="count_sorted")
    kept.unsorted.queued.to(kept.unsorted.arrived, event="sort", cond="has_helpers", on="sort_again")
    kept.unsorted.queued.to(kept.unsorted.arrived, event="sort", unless="has_model", on="sort_again")

    kept.unsorted.to(None, event="timer", cond="rules_pick", on=["show_meanwhile", "report_wait"])
    kept.unsorted.to(None, event="timer", on="report_wait")
    kept.unsorted.to(kept.shown, event="crowded", cond="rules_pick", on="show_by_rules")
    kept.unsorted.to(skipped, event="crowded", on="count_sorted")

    kept.to(None, event="drafted", on="note_draft")
    kept.shown.to(gone, unless="for_brief")
    kept.to(dismissed, event="dismiss", on="remember_sender")
    kept.shown.to(gone, event="new_day", cond="too_old")
    kept.shown.to(gone, event="new_day", cond="seen_by_owner", unless="awaits_reply")
    kept.to(None, event="out_of_reach", cond="has_copy", on="turn_to_copy")
    kept.to(gone, event="vanished")

    meanings = {
        "has_helpers": "helper models are set up",
        "has_model": "the watch has a model that it may use",
        "for_brief": "its watch delivers to the brief",
        "daily_cap_reached": "the home had spent its daily cap",
        "rules_pick": "the built-in rules found it important",
        "helper_picks": "the helper model found it important",
        "run_picks": "the run named it as important",
        "may_be_meant": "the run named a mail that it was not handed, and may have meant this one",
        "reply_readable": "the helper's reply was the JSON that was asked for",
        "retry_due": "its growing wait was over",
        "too_old": "it had been in the brief for as long as it may",
        "seen_by_owner": "the owner had visited since it appeared",
        "has_copy": "it had also come to another account",
        "awaits_reply": "its sender awaits a reply",
    }


class MeetingChart(Chart):
    """Gives one occurrence one reminder and at most one prep."""

    title = "meeting"

    class listed(State.Compound):
        noted = State(initial=True)
        ahead = State()
        settled = State()

    gone = State(final=True)

    listed.noted.to(listed.settled, cond="all_day")
    listed.noted.to(listed.ahead)
    listed.ahead.to(listed.settled, event="timer", cond="started")
    listed.ahead.to(listed.settled, event="timer", cond="watched", on="remind")
    listed.to(listed.noted, event="seen", cond="moved", on="take_times")
    listed.to(None, event="seen", cond="details_changed", on="take_times")
    listed.to(None, event="answered", cond="run_prepared", on="deliver_prep")
    listed.to(None, event="answered", on="settle_prep")
    listed.to(gone, event="vanished")

    meanings = {
        "all_day": "it lasts all day",
        "started": "it had already started",
        "watched": "its watch is on",
        "moved": "its time had changed",
        "details_changed": "its end had changed, or whether other people come",
        "run_prepared": "the run wrote a prep for it",
    }
