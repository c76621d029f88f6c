from statemachine import State

from watchbill.charts.base import BuiltInChart, does, passes, stores


class DeliveryChart(BuiltInChart):
    """Gets one saved message to one channel."""

    title = "delivery"

    saved = State(initial=True)
    held = State()
    sending = State()
    retrying = State()
    delivered = State(final=True, enter="keep_in_history")
    refused = State(final=True, enter="keep_in_history")
    expired = State(final=True, enter="keep_in_history")

    saved.to(None, event="tell", cond="too_many_waiting", on=["make_room", "go_on"])
    saved.to(None, event="tell", on="go_on")
    saved.to(expired, event="go", cond="overtaken")
    saved.to(expired, event="go", cond="stale", on="report_expiry")
    saved.to(held, event="go", cond="channel_removed", on="wait_for_channel")
    saved.to(held, event="go", cond="quiet_hours", unless="urgent", on="hold")
    saved.to(sending, event="go", on="transmit")
    sending.to(delivered, event="accepted", on="note_delivery")
    sending.to(refused, event="errored", cond="permanent", on=["note_failure", "report_refusal"])
    sending.to(retrying, event="errored", on=["note_failure", "back_off"])
    sending.to(saved, event="restarted", on="go_on")
    saved.from_(held, retrying, event="timer", on="go_on")
    held.to(saved, event="configured", cond="hold_changed", on="go_on")
    saved.from_(held, retrying, event="configured", cond="wait_too_long", on="go_on")
    expired.from_(held, retrying, sending, event="crowded", on="report_crowding")

    timers = {"timer": "When its hold or its wait ends, or it expires after `limits.message_expiry`."}
    own_events = {
        "go": "It may be time to send it.",
        "accepted": "The channel took it.",
        "errored": "The channel did not take it.",
    }
    on_result = passes("The channel's answer.", "accepted errored")
    meanings = {
        "too_many_waiting": "as many messages waited as may",
        "overtaken": "what it tells of had been decided, cancelled, moved or switched off",
        "stale": "the message was no longer of use",
        "channel_removed": "its channel was no longer in the config",
        "quiet_hours": "it was quiet hours",
        "urgent": "it is a reminder, or urgent",
        "permanent": "the channel refused it for good",
        "hold_changed": "its quiet hours or its channel had changed",
        "wait_too_long": "its wait had been planned under a clock that was ahead",
    }
    settings = {
        "too_many_waiting": "`limits.max_waiting_messages` may.",
        "stale": "After `limits.message_expiry`, unless the message has an end of its own.",
        "quiet_hours": "By `quiet_hours`.",
        "urgent": "By its routine's `urgent`.",
        "hold_changed": "By `quiet_hours`.",
        "wait_too_long": "It ends more than `limits.message_expiry` from now.",
    }
    actions = {
        "go_on": stores("Goes on at once.", "go"),
        "make_room": does("Has the oldest of `limits.max_waiting_messages` given up.", "messages_crowded"),
        "hold": does("Waits for the end of `quiet_hours`."),
        "wait_for_channel": does("Waits for it to come back, and lists that as a problem.", "trouble"),
        "transmit": does("Sends it, with a key that is the same on every try."),
        "note_delivery": does("Records it, and ends the channel's problem.", "mended"),
        "note_failure": does("Records the cause, and lists the channel as a problem.", "trouble"),
        "back_off": does(
            "Waits `limits.delivery_wait` times 2^(tries - 1), at most `limits.delivery_max_wait` and half "
            "the time that it has left. A channel that asks for longer gets it."
        ),
        "report_expiry": does("Lists the lost message as a problem.", "trouble mended"),
        "report_refusal": does("Lists the lost message as a problem.", "trouble mended"),
        "report_crowding": does("Lists the lost message as a problem.", "trouble mended"),
        "keep_in_history": does("Writes what became of it to the history, if it failed or a run sent it."),
    }
