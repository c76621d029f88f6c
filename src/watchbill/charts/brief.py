"""The charts of the day's card and of the morning push."""

from statemachine import State

from watchbill.charts.base import Chart


class BriefChart(Chart):
    """Makes the day's one card when there is something to show, edits it, and announces what is new."""

    title = "brief"

    off = State(initial=True)
    no_card = State()
    shown = State()

    off.to(no_card, cond="watch_on")
    off.from_(no_card, shown, cond="frozen", unless="watch_on")
    off.from_(no_card, shown, unless="watch_on", on="send_unseen_results")
    no_card.to(shown, cond="worth_showing", on="make_card")
    shown.to(no_card, cond="card_outdated")
    shown.to(None, cond="rows_changed", on="edit_card")
    shown.to(None, cond="unannounced_need", unless="morning_due", on="announce")

    meanings = {
        "watch_on": "a briefing routine is on",
        "frozen": "the home was frozen for a move, which takes the results along",
        "worth_showing": "there was a need, an important mail, a meeting today, or a result shown only here",
        "card_outdated": "the card is of another day, or the watch has a new owner",
        "rows_changed": "its rows had changed",
        "unannounced_need": "Needs you had something not yet announced",
        "morning_due": "the morning push was about to announce it",
    }


class MorningChart(Chart):
    """Wakes early, refreshes the brief, and pushes it at the `morning` time."""

    title = "morning"

    asleep = State(initial=True)
    early = State()
    refreshing = State()
    ready = State()

    asleep.to(None, event="rescheduled", on="plan_next")

    asleep.to(early, event="timer", on="check_now")
    asleep.from_(early, refreshing, event="rescheduled", on="plan_next")
    early.to(asleep, event="timer", cond="too_late", on="plan_next")
    early.to(refreshing, event="timer", on="check_now")
    refreshing.to(asleep, cond="too_late", on="plan_next")
    refreshing.to(ready, unless="still_sorting")
    refreshing.to(ready, cond="grace_over")
    ready.to(asleep, cond="brief_empty", on="plan_next")
    ready.to(asleep, on=["push", "plan_next"])

    meanings = {
        "too_late": "the morning was longer ago than max_late, or the watch was off",
        "brief_empty": "there was nothing on the brief, and no mail waited to be sorted",
        "still_sorting": "the watch was still reading or sorting",
        "grace_over": "the sorting had had its extra time",
    }
