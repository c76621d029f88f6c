from statemachine import State

from watchbill.charts.base import Chart


class MoveChart(Chart):
    """Takes a home's bots and routines to another home, and back. Each of the two walks its own half."""

    title = "move"

    new = State(initial=True)

    class leaving(State.Compound):
        draining = State(initial=True)
        frozen = State()
        exported = State()

    undone = State(final=True)

    offered = State()
    landing = State()
    arrived = State()
    refused = State(final=True)
    checked = State(final=True)
    given_back = State(final=True)

    new.to(leaving.draining, event="freeze", on="freeze_home")
    leaving.to(None, cond="routine_can_stop", on="stop_routines")
    leaving.draining.to(leaving.frozen, unless="work_unfinished", on="stop_reading")
    leaving.frozen.to(leaving.exported, event="export", cond="assistant_used", on=["take_assistant", "bind"])
    leaving.frozen.to(
        leaving.exported, event="export", cond="assistant_has_routine", on=["take_assistant", "bind"]
    )
    leaving.frozen.to(leaving.exported, event="export", on="bind")
    leaving.exported.to(None, event="export", cond="same_destination")

    undone.from_(leaving.draining, leaving.frozen, event="undo", on="thaw")
    leaving.exported.to(undone, event="undo", cond="destination_let_go", on=["take_back", "thaw"])
    leaving.exported.to(undone, event="undo", cond="forced", on="thaw")

    new.to(offered, event="import", cond="team_home", on="leave_assistant")
    new.to(offered, event="import")
    offered.to(refused, cond="meant_for_another", on="refuse_as_misdirected")
    offered.to(refused, cond="home_frozen", on="refuse_as_frozen")
    offered.to(refused, cond="does_not_fit", on="refuse_as_misfit")
    offered.to(refused, cond="namesake_running", on="refuse_as_running")
    offered.to(checked, cond="only_checking")
    offered.to(landing, cond="addressed", on="take_in")
    offered.to(landing, on=["take_in", "keep_paused"])
    landing.to(arrived, cond="brings_briefing", on=["pause_own_briefings", "land_routines"])
    landing.to(arrived, on="land_routines")

    new.to(given_back, event="give_back", on="write_receipt")
    arrived.to(
        given_back,
        event="give_back",
        unless=["home_frozen", "arrivals_running"],
        on=["let_go", "write_receipt", "clear_out"],
    )

    meanings = {
        "routine_can_stop": "a routine without an unfinished run was not handed over yet",
        "work_unfinished": "a run was unfinished, or a note was at the ingest gate",
        "assistant_used": "the assistant had been spoken to, or remembered something",
        "assistant_has_routine": "the assistant had a routine other than the untouched default watch",
        "same_destination": "it was asked for the same destination as before",
        "destination_let_go": "the destination's receipt showed that it had given the move back",
        "forced": "the person vouched that no other home runs these routines",
        "team_home": "this is a team home, which takes no assistant and no brief",
        "meant_for_another": "it was exported for another home, or by this one",
        "home_frozen": "this home was frozen for a move of its own",
        "does_not_fit": "this home lacked a model, tool or source for it, or a routine's id was taken",
        "namesake_running": "a routine that both homes declare had an unfinished run here",
        "only_checking": "it was only asked whether the move would fit",
        "addressed": "it was exported for this home, so no other can run it",
        "brings_briefing": "a briefing routine arrived",
        "arrivals_running": "a routine or bot that had arrived had an unfinished run",
    }
