"""Who raises each wired event, and who hears it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from watchbill.charts import CHARTS
from watchbill.charts.wiring import RETIME, WIRING, WORKFLOW, WORKFLOW_ACTIONS

OUTSIDE = "outside"
"""A command or the driver."""
ENGINE = "engine"
"""Hears an event that no chart hears."""
REVIEW = "review"
PARTIES = (OUTSIDE, *CHARTS, WORKFLOW, ENGINE)


@cache
def raisers() -> dict[str, list[str]]:
    """For each wired event."""
    actions = {title: [*chart.actions.values(), chart.on_result] for title, chart in CHARTS.items()}
    found = {event: [OUTSIDE] if route.outside else [] for event, route in WIRING.items()}
    for title, declared in {**actions, WORKFLOW: WORKFLOW_ACTIONS.values()}.items():
        for event in found.keys() & {event for action in declared if action for event in action.raises}:
            found[event].append(title)
    return found


def hearers(event: str) -> Iterator[tuple[str, str]]:
    """Each party, and what becomes of the event there, unless it keeps its name."""
    for hearer in WIRING[event].hearers:
        renamed = hearer.heard_as and f"as {hearer.heard_as}"
        yield hearer.chart, "resets timers" if hearer.heard_as == RETIME else renamed
    if not WIRING[event].hearers:
        yield ENGINE, ""


def remarked(name: str, remark: str) -> str:
    return f"{name} ({remark})" if remark else name


def links() -> dict[str, dict[str, list[str]]]:
    """Raiser → hearer → events."""
    found: dict[tuple[str, str], list[str]] = defaultdict(list)
    for event, sources in raisers().items():
        for source in sources:
            for target, remark in hearers(event):
                found[source, target].append(remarked(event, remark))
    for title, chart in CHARTS.items():
        for source in chart.reviews:
            found[source, title].append(REVIEW)
    fans = {source: {to: found[source, to] for to in PARTIES if found[source, to]} for source in PARTIES}
    return {source: fan for source, fan in fans.items() if fan}
