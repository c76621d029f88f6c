from statemachine import State

from watchbill.charts.base import GO_ON, BuiltInChart, does, passes, stores


class HandoverChart(BuiltInChart):
    """Puts a routine on another bot, because an assistant appeared or because the person said so."""

    title = "handover"

    class pending(State.Compound):
        new = State(initial=True)
        noticed = State()
        waiting = State()

    released = State()
    landing = State()
    done = State(final=True)
    called_off = State(final=True)

    new, noticed, waiting = pending.new, pending.noticed, pending.waiting

    new.to(called_off, event="assign", cond="owner_already", on="pin_owner")
    pending.to(called_off, event="assign", cond="owner_already", on=["pin_owner", "note_offer"])
    pending.to(noticed, event="assign", on=["aim_at_named_bot", "look_again"])
    pending.to(
        noticed,
        event="assistant_appeared",
        cond="with_former_lead",
        unless=["chosen_by_person", "offered_before"],
        on="aim_at_assistant",
    )
    new.to(noticed, event="routines_arrived", cond="came_with_proactive_bot", on="aim_at_assistant")
    pending.to(called_off, event="owners_declared", cond="file_names_another", on="note_offer")
    pending.to(called_off, event="overruled", on="note_offer")

    noticed.to(waiting, event="look", cond=["still_wanted", "replaced"], on=["resume_routine", "look_again"])
    noticed.to(waiting, event="look", on="look_again")
    waiting.to(called_off, event="look", unless="still_wanted")
    waiting.to(None, event="look", cond="frozen")
    waiting.to(None, event="look", cond="run_unfinished")
    waiting.to(released, event="look", on=["release_routine", "go_on"])
    released.to(
        landing,
        event="go",
        cond="one_on_at_a_time",
        unless="gives_way",
        on=["pause_other_briefings", "land_routine"],
    )
    released.to(landing, event="go", on="land_routine")
    landing.to(done, event="arrived", on="record_handover")

    del new, noticed, waiting

    own_events = {
        "look": "What it waits for may have changed.",
        "go": "The routine stands still.",
        "arrived": "The routine is with its new bot. From release to here is one commit.",
    }
    meanings = {
        "owner_already": "the routine was on that bot already",
        "with_former_lead": "the routine was with a chief, or with the former proactive bot",
        "chosen_by_person": "the person had asked for another handover",
        "offered_before": "this assistant had been offered the routine before",
        "came_with_proactive_bot": "it came with the other home's proactive bot, to a home with an assistant",
        "file_names_another": "the file had come to name a third bot for it",
        "still_wanted": "the routine and its new bot were both still there",
        "replaced": "another briefing routine had replaced it since the handover began",
        "gives_way": "it arrived paused, and the one that was on came along with it or was chosen since",
        "frozen": "the home was frozen for a move",
        "run_unfinished": "the routine had an unfinished run",
        "one_on_at_a_time": "a briefing routine landed on the assistant while another one was on",
    }
    settings = {
        "with_former_lead": "By `bots.*.chief`.",
        "file_names_another": "By the routine's `bot`.",
        "one_on_at_a_time": "By `bots.*.assistant`.",
    }
    actions = {
        "pin_owner": passes(
            "Keeps the routine on that bot, even if the proactive one changes.", "owner_pinned"
        ),
        "aim_at_named_bot": does("Notes the bot that the person named."),
        "aim_at_assistant": does("Notes the assistant."),
        "note_offer": does("Has the routine note that it was offered.", "offered"),
        "resume_routine": does("Turns the routine on again.", "resume"),
        "release_routine": does("Has the routine stand still.", "hand_over"),
        "pause_other_briefings": does("Pauses the other one.", "pause"),
        "land_routine": does("Puts the routine on its new bot.", "offered landed arrived"),
        "record_handover": does("Records from whom to whom."),
        "look_again": stores("Looks again at once.", "look"),
        "go_on": GO_ON,
    }
