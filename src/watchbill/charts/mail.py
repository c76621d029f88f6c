from statemachine import State

from watchbill.charts.base import TAKE_OVER, BuiltInChart, does, passes, stores


class MailChart(BuiltInChart):
    """Sorts one new mail: by helper models, else by the batched run, else by built-in rules."""

    title = "mail"

    class kept(State.Compound):
        class unsorted(State.Compound, initial=True, exit="end_wait"):
            arrived = State(initial=True)
            extracting = State(exit="cancel_effect")
            deciding = State(exit="cancel_effect")
            postponed = State()
            queued = State()

        shown = State()

    skipped = State(final=True, enter="leave_conversation")
    gone = State(final=True, enter="leave_conversation")

    unsorted, shown = kept.unsorted, kept.shown
    arrived, extracting, deciding = unsorted.arrived, unsorted.extracting, unsorted.deciding
    postponed, queued = unsorted.postponed, unsorted.queued

    arrived.to(None, event="mail_arrived", on="take_text_in")
    arrived.to(
        extracting,
        event="sort",
        cond="has_helpers",
        unless=["daily_cap_reached", "helpers_busy"],
        on="extract",
    )
    arrived.to(
        skipped,
        event="sort",
        cond=["has_model", "plain_bulk"],
        unless=["has_helpers", "instructed"],
        on="count",
    )
    arrived.to(
        queued, event="sort", cond=["has_model", "many_runs", "bulk"], unless="has_helpers", on="gather_bulk"
    )
    arrived.to(
        queued,
        event="sort",
        cond=["has_model", "many_runs", "can_wait"],
        unless=["has_helpers", "instructed"],
        on="gather",
    )
    arrived.to(queued, event="sort", cond=["has_model", "no_run_left"], unless="has_helpers", on="skip_wait")
    arrived.to(queued, event="sort", cond="has_model", unless="has_helpers")
    arrived.to(shown, event="sort", cond="rules_pick", unless="has_helpers", on=["show_by_rules", "count"])
    arrived.to(skipped, event="sort", unless="has_helpers", on="count")

    extracting.to(arrived, event="replied", cond=["reply_readable", "daily_cap_reached"])
    extracting.to(deciding, event="replied", cond="reply_readable", on="decide")
    deciding.to(
        shown,
        event="replied",
        cond=["reply_readable", "helper_picks"],
        on=["show_by_helpers", "count", "sort_next"],
    )
    deciding.to(skipped, event="replied", cond="reply_readable", on=["count", "sort_next"])
    postponed.from_(
        extracting, deciding, event="errored stall", cond="model_down", on=["postpone", "report_model"]
    )
    postponed.from_(extracting, deciding, event="replied errored stall", on="postpone")
    arrived.from_(extracting, deciding, event="restarted")
    postponed.to(arrived, event="sort", cond="retry_due", unless="helpers_busy", on="sort_again")

    queued.to(shown, event="answered", cond="run_picks", on=["show", "count"])
    queued.to(shown, event="answered", cond="may_be_meant", on=["show_in_doubt", "count"])
    queued.to(skipped, event="answered", on="count")
    queued.to(arrived, event="sort", cond="has_helpers", on="sort_again")
    queued.to(arrived, event="sort", unless="has_model", on="sort_again")

    unsorted.to(None, event="timer", cond="rules_pick", on=["show_by_rules", "report_wait"])
    unsorted.to(None, event="timer", on="report_wait")
    unsorted.to(shown, event="crowded", cond="rules_pick", on=["show_by_rules", "count"])
    unsorted.to(skipped, event="crowded", on="count")

    shown.to(gone, unless="for_brief")
    kept.to(None, event="dismiss", on="remember_sender")
    kept.to(None, event="undismiss", on="forgive_sender")
    unsorted.to(shown, event="hide", on="count")
    kept.to(gone, event="release")

    kept.to(None, event="mail_recalled", on="take_text")
    kept.to(None, event="copy_found", on="note_copy")
    kept.to(None, event="accounts_read", cond=["account_removed", "has_copy"], on="turn_to_copy")
    kept.to(None, event="mail_missing", cond="has_copy", on="turn_to_copy")
    kept.to(gone, event="mail_missing")
    kept.to(gone, event="prune", cond="orphaned")
    kept.to(gone, event="reading_arrived", cond="settled_elsewhere", unless="with_run")
    kept.to(shown, event="moved_in", cond="shown_elsewhere", unless="with_run", on="take_over")
    kept.to(arrived, event="moved_in", unless=["with_run", "sorted_here"], on="take_over")

    del unsorted, shown, arrived, extracting, deciding, postponed, queued

    timers = {
        "stall": "`limits.stall` after a helper model was asked.",
        "timer": "Once, if its watch is on: `limits.mail_wait` after it was due a run, or at once if no run "
        "is left.",
    }
    own_events = {
        "sort": "It may be its turn to be sorted.",
        "replied": "A helper model has replied.",
        "errored": "A helper model has failed.",
        "accounts_read": "It may have to be read from another account.",
    }
    on_result = passes(
        "A model that is signed out, out of credit or at its limit is a problem.",
        "charged trouble replied errored",
    )
    meanings = {
        "has_helpers": "helper models are set up",
        "helpers_busy": "four mails were with the helper models already",
        "has_model": "the watch has a model that it may use",
        "for_brief": "its watch delivers to the brief",
        "daily_cap_reached": "the home had spent its daily cap",
        "rules_pick": "the built-in rules found it important",
        "plain_bulk": "its headers marked it as bulk, and the built-in rules found nothing pressing in it",
        "bulk": "the built-in rules took it for bulk",
        "can_wait": "the built-in rules found that it asks nothing and can wait",
        "instructed": "its watch or the watch's bot has instructions of the person's own",
        "many_runs": "its watch had had several runs in the last 24 hours",
        "no_run_left": "its watch had used all its model runs of the last 24 hours",
        "helper_picks": "the helper model found it important",
        "run_picks": "the run named it as important",
        "may_be_meant": "the run named a mail that it was not handed, and may have meant this one",
        "reply_readable": "the helper's reply was the JSON that was asked for",
        "model_down": "the helper model did not answer",
        "retry_due": "its growing wait was over",
        "has_copy": "it had also come to another account",
        "account_removed": "its account was no longer in the config",
        "orphaned": "its account or its watch was no longer declared",
        "with_run": "an unfinished run was handed it",
        "settled_elsewhere": "the other home had seen it, and kept it no longer",
        "shown_elsewhere": "the other home showed it in the brief",
        "sorted_here": "this home had sorted it already",
    }
    settings = {
        "has_helpers": "By `helpers`.",
        "for_brief": '`deliver` is "brief".',
        "daily_cap_reached": "By `daily_cost`.",
        "instructed": "By the watch's `prompt`, or its bot's instructions.",
        "many_runs": "At least `limits.gather_after`.",
        "no_run_left": "A watch has `limits.runs_per_day`.",
    }
    actions = {
        "take_text_in": stores("Keeps its id, and holds its text in memory.", "mail_kept mail_received"),
        "take_text": passes("Holds its text in memory."),
        "extract": does("Asks the first helper model to describe it."),
        "decide": does("Asks the second helper model for a verdict on that description."),
        "cancel_effect": does("Cancels a call that is still under way."),
        "postpone": does("Waits `limits.source_wait` times 2^(failures - 1), at most `limits.max_backoff`."),
        "report_model": does("Lists the model as a problem.", "trouble"),
        "gather": does("Joins the next run, and starts none for `limits.gather`."),
        "gather_bulk": does("Joins the next run, and starts none for `limits.gather_bulk`."),
        "skip_wait": does("Has the built-in rules step in at once."),
        "sort_again": does("Is sorted at once.", "sort"),
        "sort_next": does("Lets the next mail go to the helper models.", "sort_mail"),
        "show": does("Shows it, with the run's reason.", "mail_found mail_shown"),
        "show_by_rules": does("Shows it, with the rules' reason.", "mail_found mail_shown"),
        "show_by_helpers": does(
            "Shows it, with a reason made from the description.", "mail_found mail_shown"
        ),
        "show_in_doubt": does("Shows it, and says that it may be the wrong one.", "mail_found mail_shown"),
        "count": does("Counts it as sorted.", "work_done"),
        "report_wait": does("Lists the wait as a problem.", "trouble"),
        "end_wait": does("Ends that problem, if it was the last to wait.", "mended"),
        "leave_conversation": passes("Tells its conversation, if it was listed.", "mail_left"),
        "forgive_sender": does("Takes that back.", "sender_restored dismissal_undone"),
        "remember_sender": does("Has the home lean against its sender.", "sender_dismissed mail_dismissed"),
        "note_copy": stores("Notes where the copy is.", "accounts_read"),
        "turn_to_copy": does("Is read from the other account from now on."),
        "take_over": TAKE_OVER,
    }
