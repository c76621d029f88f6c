"""The brief of a day that no check has covered, made from a reading of the calendars."""

from datetime import date

from watchbill.engine.effects import ReadCalendar
from watchbill.engine.inputs import Result
from watchbill.engine.queries import calendar_range, meeting_rows
from watchbill.engine.queries.watch import awaiting_check
from watchbill.engine.view import BRIEF_READER, View
from watchbill.errors import InputError, Refused
from watchbill.times.days import parse_day
from watchbill.values import Json


def day_meant(view: View, text: str | None) -> date:
    try:
        return view.today if text is None else parse_day(text, view.today)
    except ValueError as error:
        raise InputError(str(error)) from None


def calendar_awaits_check(view: View) -> bool:
    watch = view.watch_of(BRIEF_READER)
    return watch is not None and not view.config.calendars.keys().isdisjoint(awaiting_check(view, watch))


def readings(view: View, day: date) -> list[ReadCalendar]:
    if view.config.kind == "team":
        raise Refused("A team home has no brief.")
    watch = view.watch_of(BRIEF_READER)
    bot = view.owner_of(watch) if watch else view.config.proactive_bot
    names = view.sources_of(watch) if watch else view.config.sources_of(bot, ("calendar",))
    return calendar_range.readings(view, (each for each in names if each in view.config.calendars), day, day)


def of_day(view: View, day: date, results: list[Result]) -> Json:
    found = calendar_range.gathered(view, results)
    meetings = meeting_rows.on(view, day, found.meetings)
    needs = [*(("clash", text) for _, text in meeting_rows.clashes(view, day, meetings)), *found.problems]
    return {
        "day": str(day),
        "today": str(view.today),
        "zone": str(view.zone),
        "needs_you": [{"kind": kind, "text": text} for kind, text in needs],
        "your_day": [meeting_rows.row(view, copies) for copies in meetings],
        "unread": ["calendar"] if not results or any(result.failure for result in results) else [],
        "notes": [] if results else ["The brief reads no calendar. Add one to watchbill.toml."],
    }


def filled_in(view: View, brief: Json, results: list[Result]) -> Json:
    """Today's brief before its first check. If a calendar fails, what was kept of it is the better guess."""
    read = of_day(view, view.today, results)
    if read["unread"] and brief["your_day"]:
        return brief
    needs = [row for row in brief["needs_you"] if row["kind"] != "clash"]
    listed = {row["kind"] for row in needs}
    needs += [row for row in read["needs_you"] if row["kind"] not in listed]
    return brief | {
        "exists": brief["exists"] or bool(needs or read["your_day"]),
        "needs_you": needs,
        "your_day": read["your_day"],
        "unread": [kind for kind in brief["unread"] if kind != "calendar"] + read["unread"],
    }
