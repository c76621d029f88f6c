"""A chart with less on it, for when the whole is too wide to read."""

from dataclasses import replace

from watchbill.charts.export.outline import Box, Outline, Rule


def events_only(chart: Outline) -> Outline:
    """Its states with what their timers raise, and on each arrow only its events."""

    def bare(box: Box) -> Box:
        arrows = (Rule(rule.event, targets=(to,)) for rule in box.rules for to in rule.targets)
        timers = (f"{timer} {_raised_by(timer, box)}".strip() for timer in box.timers)
        children = tuple(map(bare, box.children))
        return replace(box, rules=tuple(dict.fromkeys(arrows)), timers=tuple(timers), children=children)

    return replace(chart, boxes=tuple(map(bare, chart.boxes)))


def endings_inside(chart: Outline) -> Outline:
    """Nearly every state leads to the final ones. Here each names them instead, which spares those arrows."""
    finals = {box.name for box in chart.boxes if box.final and not box.lit}

    def folded(box: Box) -> Box:
        rules = [rule for rule in box.rules if finals.isdisjoint(rule.targets)]
        rules += (Rule(f"→ {target}") for target in box.arrows if target in finals)
        return replace(box, rules=tuple(rules), children=tuple(map(folded, box.children)))

    return replace(chart, boxes=tuple(folded(box) for box in chart.boxes if box.name not in finals))


def _raised_by(timer: str, box: Box) -> str:
    raised = (event for rule in box.inner_rules if rule.event == timer for event in rule.raises)
    return Rule(timer, raises=tuple(dict.fromkeys(raised))).signal
