from statemachine import State

from watchbill.charts.base import BuiltInChart, does, passes, stores


class ConversationChart(BuiltInChart):
    """Follows one mail thread: who owes whom a reply, and whether the brief lists it."""

    title = "conversation"

    class kept(State.Compound):
        settling = State(initial=True)
        waiting_on_you = State()
        important = State()
        expecting = State()
        waiting_on_them = State()
        snoozed = State()
        done = State()

    forgotten = State(final=True)

    settling, expecting, snoozed, done = kept.settling, kept.expecting, kept.snoozed, kept.done
    waiting_on_you, waiting_on_them, important = kept.waiting_on_you, kept.waiting_on_them, kept.important

    # Whatever happens, it then comes to rest by these.
    settling.to(snoozed, cond=["snoozing", "has_open_end"])
    settling.to(waiting_on_you, cond="asked_of_you")
    settling.to(important, cond="has_picked_mail")
    settling.to(waiting_on_them, cond=["you_asked", "found_unanswered"])
    settling.to(expecting, cond="you_asked")
    settling.to(done, on="end_snooze")

    # The inbox
    kept.to(settling, event="mail_kept reply_found", cond="own_copy", on="link")
    kept.to(None, event="mail_kept reply_found", on=["link", "look_at_theirs"])
    kept.to(None, event="theirs", cond="answers_you", unless="old_news", on="announce_answer")
    kept.to(settling, event="theirs", cond="answered_already", on="release_answered")
    kept.to(settling, event="theirs", on=["take_theirs", "end_snooze"])
    kept.to(settling, event="mail_shown", on=["link", "take_pick"])
    kept.to(settling, event="mail_left")
    kept.to(settling, event="mail_recalled", cond="joins_another", on="link")
    kept.to(None, event="newest_recalled", on="take_text")
    kept.to(settling, event="newest_missing", on="drop_newest")

    # What the person writes
    waiting_on_you.to(None, event="mail_sent", cond="passed_on", on="add_links")
    snoozed.to(None, event="mail_sent", cond="passed_on", on="add_links")
    kept.to(None, event="mail_sent", cond="forwarded", on=["link", "look_at_forward"])
    kept.to(None, event="mail_sent mail_flagged", on=["link", "look_at_yours"])
    kept.to(settling, event="yours", cond="only_flagged", on="release_answered")
    kept.to(settling, event="yours", cond="overtaken", on="release_answered")
    kept.to(settling, event="yours", cond="you_ask", on=["release_answered", "take_yours", "expect_answer"])
    kept.to(settling, event="yours", on=["release_answered", "take_yours"])
    expecting.to(settling, event="replies_sought", cond="answer_overdue", on="note_unanswered")
    kept.to(None, event="replies_sought", on="note_search")

    # The person's commands
    settling.from_(waiting_on_you, important, waiting_on_them, snoozed, event="snooze", on="start_snooze")
    settling.from_(waiting_on_you, important, waiting_on_them, snoozed, event="put_away", on="hide_mails")
    snoozed.to(settling, event="wake bring_back", on=["end_snooze", "list_anew"])
    kept.to(settling, event="bring_back", cond="was_put_away", on=["show_mails", "list_anew"])

    # Ageing
    important.to(settling, event="new_day", cond="too_old", on="let_go")
    important.to(settling, event="new_day", cond="seen_by_owner", on="let_go")
    settling.from_(
        waiting_on_you,
        waiting_on_them,
        event="new_day",
        cond=["seen_by_owner", "waited_long"],
        on=["let_go", "stop_expecting"],
    )
    done.to(forgotten, event="new_day", cond="too_old", unless="you_wrote_last", on="let_go")
    done.to(forgotten, event="new_day", cond="long_over", on="let_go")
    done.to(forgotten, event="crowded", on="let_go")
    kept.to(forgotten, event="crowded", on=["let_go", "report_crowding"])
    kept.to(forgotten, event="absorbed")
    kept.to(forgotten, event="prune", cond="orphaned", unless="has_mail")
    kept.to(settling, event="moved_in", cond="newer_here")
    kept.to(settling, event="moved_in", on="take_theirs_over")

    del settling, expecting, snoozed, done, waiting_on_you, waiting_on_them, important

    timers = {"wake": "When its snooze ends."}
    own_events = {
        "theirs": "Someone else has written in its thread.",
        "yours": "The person has written in its thread.",
    }
    meanings = {
        "snoozing": "you had snoozed it",
        "has_open_end": "it had a picked mail, or a request of yours with no answer",
        "asked_of_you": "a mail in your inbox awaits your reply",
        "has_picked_mail": "it had an important mail",
        "you_asked": "your own mail asks for something",
        "found_unanswered": "no answer had come in time",
        "own_copy": "the mail was your own",
        "answers_you": "the mail is the first answer to one of yours",
        "old_news": "the mail was written before the Sent folder was first read",
        "answered_already": "you had answered that mail already",
        "joins_another": "the mail links it to more of its thread",
        "passed_on": "you passed its mail on to others, which answers nobody",
        "forwarded": "your mail is a forward, which answers nobody",
        "only_flagged": "your mail app had flagged the mail as answered",
        "overtaken": "a later mail of the thread was known",
        "you_ask": "your mail asks others for something, or follows up on one that does",
        "answer_overdue": "its working days were over, and neither the inbox nor the archive had an answer",
        "was_put_away": "you had marked it as done, or dismissed it",
        "too_old": "nothing had happened in it for some days",
        "seen_by_owner": "the owner had seen the brief since it appeared",
        "waited_long": "it had waited for as long as the brief lists it",
        "you_wrote_last": "a mail of yours had no answer yet",
        "long_over": "nothing had happened in it for long",
        "orphaned": "its account or its watch was no longer declared",
        "has_mail": "a mail of it was still kept",
        "newer_here": "it had changed later in this home than in the other",
    }
    settings = {
        "own_copy": "By `me`.",
        "answer_overdue": "After `limits.follow_up_days`, Monday to Friday.",
        "too_old": "For `limits.keep_in_brief`.",
        "waited_long": "For `limits.keep_waiting`.",
        "long_over": "For `limits.keep_conversations`.",
    }
    actions = {
        "link": stores(
            "Keeps digests of the mail's ids, and takes in each conversation that shares one.",
            "absorbed conversations_grew",
        ),
        "add_links": does("Keeps digests of the mail's ids."),
        "look_at_theirs": passes("Looks at the mail.", "theirs"),
        "look_at_yours": stores("Notes which mails it answers, and looks at it.", "yours"),
        "look_at_forward": passes("Looks at it.", "yours"),
        "announce_answer": does("Says that an answer has come, and looks on.", "answer_arrived theirs"),
        "release_answered": does("Lets go of the mails that the person has answered.", "release"),
        "take_theirs": does("Takes it as its newest mail, and expects no answer any more."),
        "take_pick": does("Is listed from now on."),
        "take_text": passes("Holds its newest mail's text in memory."),
        "drop_newest": does("Forgets its newest mail, which is gone."),
        "take_yours": does("Takes it as its newest mail."),
        "expect_answer": does("Expects an answer within `limits.follow_up_days`."),
        "note_unanswered": does("Is listed from now on."),
        "note_search": passes("Seeks replies again after `limits.seek_replies`."),
        "start_snooze": does("Notes until when. No model need sort its mails any more.", "hide"),
        "end_snooze": stores("Is no longer snoozed."),
        "list_anew": does("Counts as unseen.", "recall_later"),
        "hide_mails": does("Hides its mails, and keeps them for an undo.", "release hide dismiss"),
        "show_mails": does("Shows its mails again.", "undismiss"),
        "let_go": does("Lets go of its sorted mails.", "release"),
        "stop_expecting": does("Expects no answer any more."),
        "report_crowding": does("Lists as a problem that `limits.max_conversations` dropped it.", "trouble"),
        "take_theirs_over": stores(
            "Takes over what the other home knew, and takes in each conversation that shares an id.",
            "absorbed conversations_grew",
        ),
    }
