"""A chart as one SVG: its states on top, and under them each event with all that is needed to follow it."""

from collections.abc import Mapping
from itertools import groupby

from watchbill.charts.export.graphviz import lay_out, to_dot
from watchbill.charts.export.maps import endings_inside, events_only
from watchbill.charts.export.notes import HOW_TO_READ, Notes
from watchbill.charts.export.outline import EVENTLESS, Outline, Rule
from watchbill.charts.export.sheet import MARGIN, Sheet, Text, size_of

WIDEST_FIGURE = 930
"""In points. Shrunk from this to a README's width, the labels are still 11 pixels high."""
_RULE, _TEXT, _TARGET = 150, 200, 705


def to_svg(chart: Outline, notes: Notes) -> str:
    figure = lay_out(chart.title, to_dot(chart))
    if _fits(figure) and not notes.actions:
        return figure  # It shows every rule, and there is nothing to explain.
    for less in (events_only(chart), endings_inside(events_only(chart))):
        figure = figure if _fits(figure) else lay_out(chart.title, to_dot(less, tight=True))
    sheet = Sheet()
    sheet.paragraph((chart.title, "name"), *_prose(chart.description))
    sheet.figure(figure)
    _explain(sheet, notes)
    return sheet.svg()


def _explain(sheet: Sheet, notes: Notes) -> None:
    sheet.paragraph(
        ("An arrow without a label needs no event. Each rule below reads: state, try,", ""),
        *(("[guards]", "guard"), ("/ actions", "action"), ("^events that they may raise", "signal")),
        *(("→ target.", "name"), (HOW_TO_READ, "")),
    )
    for event, rules in notes.rules.items():
        # Eventless rules have no event to set them apart, so each state's stand alone.
        for _, group in groupby(rules, lambda each: each[0] if each[1].event == EVENTLESS else ""):
            sheet.heading((MARGIN, [(event, "name")]), (_TEXT, _prose(notes.events[event])))
            _rules(sheet, list(group), notes)
    if notes.result:
        sheet.heading((MARGIN, [("The result of an effect", "name")]), (_TEXT, _prose(notes.result)))
    if notes.sent:
        sheet.heading((MARGIN, [("Events that it sends", "name")]))
        _terms(sheet, notes.sent, "signal")


def _fits(figure: str) -> bool:
    return size_of(figure)[0] <= WIDEST_FIGURE


def _rules(sheet: Sheet, rules: list[tuple[str, Rule]], notes: Notes) -> None:
    for state, rule in rules:
        sheet.row(
            (MARGIN, [(state, "name"), (str(rule.order or ""), "")]),
            (_RULE, [(rule.condition, "guard"), (rule.effect, "action"), (rule.signal, "signal")]),
            (_TARGET, [(f"→ {', '.join(rule.targets)}" if rule.targets else "", "name")]),
            ruled=True,
        )
    guards = (guard.removeprefix("not ") for _, rule in rules for guard in rule.guards)
    actions = (action for _, rule in rules for action in rule.actions)
    _terms(sheet, {name: notes.guards.get(name, "") for name in guards}, "guard")
    _terms(sheet, {name: notes.actions.get(name, "") for name in actions}, "action")


def _terms(sheet: Sheet, texts: Mapping[str, str], style: str) -> None:
    for name, text in texts.items():
        if text:
            sheet.row((MARGIN + 12, [(name, style)]), (_TEXT, _prose(text, "note")))


def _prose(text: str, style: str = "") -> Text:
    return [(word.replace("`", ""), "code" if "`" in word else style) for word in text.split()]
