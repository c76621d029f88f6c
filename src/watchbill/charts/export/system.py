"""The events between the charts, in each format.

One graph of all links is a tangle at any size. So each chart gets a fan of its own, to those that hear it.
"""

import textwrap
from collections.abc import Iterator, Sequence

from watchbill.charts import CHARTS
from watchbill.charts.export.graphviz import lay_out
from watchbill.charts.export.links import PARTIES, hearers, links, raisers, remarked
from watchbill.charts.export.markdown import table
from watchbill.charts.export.notes import Defaults, with_defaults
from watchbill.charts.export.sheet import BORDER, FILL, INK, MARGIN, SIGNAL, Sheet
from watchbill.charts.wiring import WIRING, WORKFLOW_ACTIONS

TITLE = "system"
DESCRIPTION = "Says which charts raise each event, and which hear it."
_QUEUE = (
    "Events wait in one queue, and a document finishes its step before any of them is handled. Most go to "
    "the front, in the order raised, so what they cause is complete before anything else happens. Some go "
    'to the back, and are heard later. "outside" is a command or the driver, and "workflow" is any chart of '
    'a user. A chart gets "review" as a tick ends, if a chart that it reviews took a transition.'
)
_LETTERS, _CELL, _NAMES = 72, 27, 130


def to_markdown(defaults: Defaults) -> str:
    events = [
        (event, route.text, ", ".join(raisers()[event]), "; ".join(_heard(event)), "later" * route.later)
        for event, route in WIRING.items()
    ]
    reviews = [(title, ", ".join(chart.reviews)) for title, chart in CHARTS.items() if chart.reviews]
    around = [
        (moment, with_defaults(action.text, defaults), ", ".join(action.raises))
        for moment, action in WORKFLOW_ACTIONS.items()
    ]
    parts = [
        f"# {TITLE}",
        f"{DESCRIPTION} {_QUEUE}",
        table("Events", ("Event", "Meaning", "Raised by", "Heard by (which documents)", "Queue"), events),
        'A hearer marked "attending" is left out when the engine was started for a single command.',
        table("Reviews", ("Chart", "Reviews"), reviews),
        table("Around a user's chart", ("When instances", "The engine", "May raise"), around),
    ]
    return "\n\n".join(parts) + "\n"


def _heard(event: str) -> Iterator[str]:
    for to, (chart, remark) in zip(WIRING[event].hearers, hearers(event), strict=False):
        details = (to.documents.replace("_", " "), remark, "attending" * to.attending)
        yield remarked(chart, ", ".join(filter(None, details)))


def to_mermaid() -> str:
    lines = ["flowchart LR"]
    for source, fan in links().items():
        lines.append(f'    {_id(source)}["{source}"]')
        for target, events in fan.items():
            label = "<br>".join(_lines(events))
            lines.append(f'    {_id(source)} -- "{label}" --> {_id(source, target)}(["{target}"])')
    return "\n".join([*lines, ""])


def to_dot() -> str:
    font = 'fontname="Arial" fontsize=12'
    lines = [
        f'graph [id="{TITLE}" rankdir=LR nodesep=0.06 ranksep=0.6 pad=0.1 splines=line]',
        f'node [{font} fontcolor="{INK}" color="{BORDER}" shape=box style="rounded,filled" height=0.26]',
        f'node [fillcolor="{FILL}" width=1.4 margin="0.08,0.03"]',
        f'edge [color="{BORDER}" arrowsize=0.7]',
    ]
    # Graphviz stacks separate graphs from the bottom up.
    for source, fan in reversed(links().items()):
        lines.append(f"{_id(source)} [label=<<b>{source}</b>>]")
        for target, events in fan.items():
            to, text = _id(source, target), "".join(f"{line}\\l" for line in _lines(events))
            lines += (
                f'{to}_events [label="{text}" fontcolor="{SIGNAL}" fillcolor=white penwidth=0.4 width=6.2]',
                f'{to} [label="{target}"]',
                f"{_id(source)}:e -> {to}_events:w [dir=none]",
                f"{to}_events -> {to}",
            )
    return "\n".join([f'digraph "{TITLE}" {{', *(f"    {line}" for line in lines), "}", ""])


def to_svg() -> str:
    sheet = Sheet()
    sheet.paragraph((TITLE, "name"), (f"{DESCRIPTION} {_QUEUE}", ""))
    sheet.heading((MARGIN, [("How many events go from each row to each column", "name")]))
    _grid(sheet)
    sheet.heading((MARGIN, [("Which they are", "name")]))
    sheet.figure(lay_out(TITLE, to_dot()))
    return sheet.svg()


def _grid(sheet: Sheet) -> None:
    fans = links()
    columns = [party for party in PARTIES if any(party in fan for fan in fans.values())]
    lefts = {name: _NAMES + _CELL * number for number, name in enumerate(columns)}
    names = (
        f'<text transform="translate({x + 18} 104)rotate(-90)">{name}</text>' for name, x in lefts.items()
    )
    sheet.shapes("".join(names), 110)
    for source, fan in fans.items():
        markup = f'<text x="{MARGIN}" y="15">{source}</text>'
        for target, events in fan.items():
            markup += f'<rect class="band" x="{lefts[target]}" width="{_CELL}" height="20"/>'
            markup += f'<text x="{lefts[target] + 13}" y="15" text-anchor="middle">{len(events)}</text>'
        bars = "".join(f"M{x} 0v20" for x in lefts.values())
        sheet.shapes(f'{markup}<path class="line" d="M{MARGIN} 0H{_NAMES + _CELL * len(lefts)}{bars}"/>', 20)


def _lines(events: Sequence[str]) -> list[str]:
    """An event stays on one line with its remark."""
    unbroken = ", ".join(event.replace(" ", "~") for event in events)
    return [line.replace("~", " ") for line in textwrap.wrap(unbroken, _LETTERS)]


def _id(*parties: str) -> str:
    return "c_" + "_to_".join(parties).replace("-", "_")
