"""Plays a case with the invariants on, counts what happened, and shrinks a case that fails."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

from watchbill.engine.core import Tick
from watchbill.errors import ConfigError
from watchbill.simulation.chaos.cases import Case
from watchbill.simulation.chaos.checking import CheckedSimulator
from watchbill.simulation.chaos.oracles.evidence import Violation
from watchbill.values import Json

MAX_SHRINK_TICKS = 60_000
"""Shrinking stops after this much work. A time limit would make the saved file depend on the machine."""


_COUNTED = {
    "run_started": "runs",
    "model_call": "model_calls",
    "tool_call": "tool_calls",
    "handover": "handovers",
}


@dataclass(slots=True)
class Trial:
    violation: Violation | None = None
    span: timedelta = timedelta()
    """Simulated, settling included."""
    counts: Counter[str] = field(default_factory=Counter)


def try_case(case: Case, on_tick: Callable[[Tick], None] = lambda tick: None) -> Trial:
    trial, scenario = Trial(), case.scenario()

    def observe(tick: Tick) -> None:
        trial.counts["ticks"] += 1
        trial.counts.update(_COUNTED[record["type"]] for record in tick.trace if record["type"] in _COUNTED)
        on_tick(tick)

    simulator = CheckedSimulator(scenario, observe)
    start = simulator.now
    try:
        simulator.run_until(start + scenario.duration)
        simulator.settle()
    except Violation as violation:
        trial.violation = violation
    trial.span = simulator.now - start
    trial.counts.update(crashes=simulator.crashes, mails=sum(map(len, simulator.world.inboxes.values())))
    return trial


def shrink(case: Case, failed: Trial) -> tuple[Case, Trial]:
    """Leaves out ever smaller parts, for as long as the same invariant breaks."""
    assert failed.violation
    invariant, work = failed.violation.invariant, 0

    def keeps(**changes: object) -> bool:
        nonlocal case, failed, work
        if work > MAX_SHRINK_TICKS:
            return False
        smaller = replace(case, table=case.table | changes)
        try:
            trial = try_case(smaller)
        except ConfigError:
            return False
        work += trial.counts["ticks"] + 50
        if trial.violation is None or trial.violation.invariant != invariant:
            return False
        case, failed = smaller, trial
        return True

    def cut_short() -> None:
        scenario = case.scenario()
        if failed.span < scenario.duration:
            end = scenario.instant(failed.span)
            pairs = zip(case.table["steps"], scenario.steps, strict=True)
            steps = [written for written, step in pairs if scenario.instant(step.at) <= end]
            keeps(duration=f"{int(failed.span.total_seconds()) + 1}s", steps=steps)

    cut_short()
    for key, field_name in (("steps", "do"), ("replies", "bot"), ("replies", "routine")):
        for kind in dict.fromkeys(entry[field_name] for entry in case.table[key] if field_name in entry):
            keeps(**{key: [entry for entry in case.table[key] if entry.get(field_name) != kind]})
    for name, keys in _routines(case.table).items():
        if "checks" not in keys:  # The default watch would take its place, at many times the ticks.
            keeps(**_without_routine(case.table, name))
    cut_short()
    for key in ("steps", "replies"):
        for size in _halves(len(case.table[key])):
            for end in range(len(case.table[key]), 0, -size):
                keeps(**{key: case.table[key][: max(0, end - size)] + case.table[key][end:]})
    cut_short()
    return case, failed


def _halves(size: int) -> Iterator[int]:
    while size:
        yield size
        size //= 2


def _routines(table: Json) -> Json:
    """None, if the config is a file of the user's."""
    return dict(table["config"].get("routines", {})) if isinstance(table.get("config"), dict) else {}


def _without_routine(table: Json, name: str) -> Json:
    def others(entries: list[Json]) -> list[Json]:
        return [
            entry
            for entry in entries
            if name not in (entry.get("routine"), entry.get("source"), *_routines(entry))
        ]

    routines = {other: keys for other, keys in _routines(table).items() if other != name}
    config = table["config"] | {"routines": routines}
    return {"config": config, "steps": others(table["steps"]), "replies": others(table["replies"])}
