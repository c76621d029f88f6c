from statemachine import State

from watchbill.charts.base import BuiltInChart, does, passes

_MERGING = "interrupt reading_arrived moved_in recall_later"
_TAKING_IN = f"bot_declared overruled redeclared config_read {_MERGING} taken_in"


class MoveChart(BuiltInChart):
    """Takes a home's bots and routines to another home, and back. Each of the two walks its own half."""

    title = "move"

    new = State(initial=True)

    class leaving(State.Compound):
        draining = State(initial=True)
        frozen = State()
        exported = State()

    undone = State(final=True)

    landing = State()
    arrived = State()
    returning = State()
    checked = State(final=True)
    given_back = State(final=True)

    new.to(leaving.draining, event="freeze", on=["freeze_home", "look_again"])
    leaving.to(None, event="review", on="look_again")
    leaving.to(None, event="look", cond="routine_can_stop", on=["stop_routines", "look_again"])
    leaving.draining.to(
        leaving.frozen, event="look", unless=["routine_can_stop", "work_unfinished"], on="stop_reading"
    )
    leaving.frozen.to(leaving.exported, event="export", cond="assistant_used", on=["take_assistant", "bind"])
    leaving.frozen.to(
        leaving.exported, event="export", cond="assistant_has_routine", on=["take_assistant", "bind"]
    )
    leaving.frozen.to(leaving.exported, event="export", on="bind")
    leaving.exported.to(None, event="export", cond="same_destination")

    undone.from_(leaving.draining, leaving.frozen, event="undo", on="thaw")
    leaving.exported.to(undone, event="undo", cond="destination_let_go", on=["take_back", "thaw"])
    leaving.exported.to(undone, event="undo", cond="forced", on="thaw")

    new.to(None, event="offer", cond="meant_for_another", on="refuse_as_misdirected")
    new.to(None, event="offer", cond="frozen_too", on="refuse_as_frozen")
    new.to(None, event="offer", cond="does_not_fit", on="refuse_as_misfit")
    new.to(None, event="offer", cond="namesake_running", on="refuse_as_running")
    new.to(checked, event="offer", cond="only_checking")
    new.to(landing, event="offer", cond="addressed", on="take_in")
    new.to(landing, event="offer", on="take_in_paused")
    landing.to(arrived, event="taken_in", cond="brings_briefing", on=["pause_own_briefings", "land_routines"])
    landing.to(arrived, event="taken_in", on="land_routines")

    new.to(given_back, event="give_back", on="write_empty_receipt")
    arrived.to(returning, event="give_back", unless=["frozen_too", "arrivals_running"], on="let_go")
    returning.to(
        given_back,
        event="released",
        cond="shares_sources",
        on=["write_receipt", "stop_watching", "clear_out"],
    )
    returning.to(given_back, event="released", on=["write_receipt", "clear_out"])

    kept_states = ("given-back",)
    reviews = ("routine", "run", "note")
    own_events = {
        "look": "More routines may be able to stop.",
        "taken_in": "The other home's bots, routines and reading are stored. They land in the same commit.",
        "released": "What had arrived stands still. It leaves in the same commit.",
    }
    meanings = {
        "routine_can_stop": "a routine without an unfinished run was not handed over yet",
        "work_unfinished": "a run was unfinished, an instance had failed, or a note was at the ingest gate",
        "assistant_used": "the assistant had been spoken to, or remembered something",
        "assistant_has_routine": "the assistant had a routine other than the untouched default watch",
        "same_destination": "it was asked for the same destination as before",
        "destination_let_go": "the destination's receipt showed that it had given the move back",
        "forced": "the person vouched that no other home runs these routines",
        "meant_for_another": "it was exported for another home, or by this one",
        "frozen_too": "this home was frozen for a move of its own",
        "does_not_fit": "this home lacked a model, tool or source for it, or a routine's id was taken",
        "namesake_running": "a routine that both homes declare had an unfinished run here",
        "only_checking": "it was only asked whether the move would fit",
        "addressed": "it was exported for this home, so no other can run it",
        "brings_briefing": "a briefing routine arrived",
        "arrivals_running": "a routine or bot that had arrived had an unfinished run",
        "shares_sources": "this home's own watch would read what the source is about to read again",
    }
    actions = {
        "freeze_home": does("Freezes the home.", "home_freezes"),
        "look_again": passes("Looks at what is left.", "look"),
        "stop_routines": does("Has each such routine stand still.", "hand_over"),
        "stop_reading": does("Ends the reading and sorting under way.", "interrupt"),
        "take_assistant": does("Takes the assistant along."),
        "bind": does("Notes the only home that may import it."),
        "take_back": does(
            "Takes over where the destination stopped. Routines stay on the bots that they had here.",
            f"events_moved redeclared {_MERGING}",
        ),
        "thaw": does("Lets the home run again.", "home_thaws"),
        "refuse_as_misdirected": passes("Refuses the command."),
        "refuse_as_frozen": passes("Refuses the command."),
        "refuse_as_misfit": passes("Refuses the command, and says what this home must add."),
        "refuse_as_running": passes("Refuses the command."),
        "take_in": does(
            "Stores its bots, routines, reading and threads. A team home takes no assistant and no brief.",
            _TAKING_IN,
        ),
        "take_in_paused": does("Does the same, with every routine paused.", _TAKING_IN),
        "pause_own_briefings": does(
            "Pauses this home's own, and makes no default watch.", "pause overruled look_at_setup"
        ),
        "land_routines": does("Lets the routines go on here.", "landed offered routines_arrived"),
        "let_go": does("Has what arrived stand still.", "hand_over interrupt released"),
        "write_empty_receipt": does("Writes down that nothing arrived, and never will."),
        "write_receipt": does("Writes down where each routine and source stopped."),
        "stop_watching": does("Pauses this home's own briefing routines.", "pause watch_given_back"),
        "clear_out": does(
            "Removes what only the move declared.",
            "events_moved given_back bot_given_back redeclared config_read",
        ),
    }
