from statemachine import State

from watchbill.charts.base import BuiltInChart, passes, stores


class FleetCommandChart(BuiltInChart):
    """Gets one command from its sender to a hosted home, at most once, and its answer back.

    A wake is one worker's turn at running the home. The command is a row in PostgreSQL, outside the home's
    state and journal. In a final state, the row is deleted.
    """

    title = "fleet-command"

    waiting = State(initial=True)
    taken = State()
    applied = State()
    answered = State()
    cut_off = State()
    withdrawn = State(final=True)
    forgotten = State(final=True)

    # The wake that holds the home
    waiting.to(taken, event="wake_polled", unless="expired", on="give_to_wake")
    taken.to(None, event="wake_polled", unless="known_to_wake", on="give_to_wake")
    taken.to(applied, event="committed")
    answered.from_(taken, applied, event="finished", on=["keep_answer", "erase_request"])

    # The next wake
    taken.to(waiting, event="home_claimed")
    applied.to(cut_off, event="home_claimed", on="erase_request")
    forgotten.from_(waiting, answered, cut_off, event="swept", cond="abandoned")

    # The sender
    waiting.to(withdrawn, event="temporal_failed sender_left")
    waiting.to(withdrawn, event="sender_polled", cond="expired")
    forgotten.from_(answered, cut_off, event="sender_left")

    own_events = {
        "wake_polled": "The wake looks for commands: as it begins, and twice a second after that.",
        "committed": "The home stores the command's changes. This step is part of that transaction.",
        "finished": "The command has returned a value or an error.",
        "home_claimed": "A new wake begins, so any earlier one can no longer commit or answer.",
        "swept": "A new wake clears away what senders have left behind.",
        "temporal_failed": "The sender could not ask Temporal to wake the home.",
        "sender_polled": "The sender looks for the answer, ten times a second.",
        "sender_left": "The sender has the outcome, or was interrupted.",
    }
    meanings = {
        "expired": "it had been sent 60 seconds ago or more",
        "known_to_wake": "the wake had received it, which a broken connection can prevent",
        "abandoned": "it had expired, or been answered, more than an hour ago",
    }
    actions = {
        "give_to_wake": passes("Gives it to the wake, which runs it. Commands go in the order sent."),
        "keep_answer": stores("Stores the value or the error for the sender."),
        "erase_request": stores("Erases the operation and its arguments."),
    }
