from statemachine import State

from watchbill.charts.base import TAKE_OVER, BuiltInChart, stores


class LessonChart(BuiltInChart):
    """Keeps what one sent or dismissed mail teaches the built-in sorter, as digests."""

    title = "lesson"

    new = State(initial=True)
    learned = State()
    forgotten = State(final=True)

    new.to(learned, event="taught", cond="teaches", on="note_lesson")
    new.to(learned, event="moved_in", on=["take_over", "note_lesson"])
    learned.to(forgotten, event="crowded undone")

    meanings = {"teaches": "it was a dismissal, or the person had written it themselves"}
    actions = {
        "note_lesson": stores("Has the oldest past `limits.lessons` of its kind forgotten.", "lessons_grew"),
        "take_over": TAKE_OVER,
    }
