from statemachine import State

from watchbill.charts.base import Chart


class DeliveryChart(Chart):
    """Gets one saved message to one channel."""

    title = "delivery"

    saved = State(initial=True)
    held = State()
    sending = State()
    retrying = State()
    delivered = State(final=True)
    refused = State(final=True)
    expired = State(final=True)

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
    expired.from_(held, retrying, sending, event="crowded", on="report_crowding")

    meanings = {
        "overtaken": "what it tells of had been decided, cancelled, moved or switched off",
        "stale": "the message was no longer of use",
        "channel_removed": "its channel was no longer in the config",
        "quiet_hours": "it was quiet hours",
        "urgent": "it is a reminder, or urgent",
        "permanent": "the channel refused it for good",
    }
