"""The totals of a simulation, for each routine and in all."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, tzinfo

from watchbill.engine.core import Tick
from watchbill.simulation.expectations import Tally
from watchbill.simulation.scenario import Scenario
from watchbill.simulation.simulator import Simulator
from watchbill.times import wording
from watchbill.values import Json
from watchbill.workflows.wording import outcome_of, place


def lane_of(record: Json) -> str:
    """A routine's id, or the name for a bot's work outside routines, or nothing."""
    return record.get("routine") or (f"{record['bot']} (bot)" if record.get("bot") else "")


def begins_check(transition: Json) -> bool:
    return transition["event"] in ("slot", "fire") and bool(transition["guards"].get("is_watch"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def breakdown(counts: Counter[str], between: str = ", ") -> str:
    return between.join(f"{number:,} {name}" for name, number in counts.most_common())


@dataclass(slots=True)
class Totals:
    checks: int = 0
    runs: Counter[str] = field(default_factory=Counter)
    """By outcome. An unfinished instance of a workflow counts under its state."""
    steps: Counter[str] = field(default_factory=Counter)
    """The prompts, commands and calls of a workflow, by outcome."""
    skips: Counter[str] = field(default_factory=Counter)
    """Slots, by reason."""
    messages: Counter[str] = field(default_factory=Counter)
    """By kind. One that goes to several channels counts for each."""
    cost: float = 0.0


class Summary:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.start = scenario.instant(scenario.start)
        self.end = self.start + scenario.duration
        self.zone: tzinfo = UTC
        self.lanes: defaultdict[str, Totals] = defaultdict(Totals)
        self.model_calls = 0
        self.cost = 0.0
        """All that was spent: by unfinished runs and mail-sorting helpers too, which no lane counts."""
        self._spent: dict[date | None, float] = {}
        self._unfinished: dict[str, tuple[str, str]] = {}
        """Each run's lane, and what it counts as there."""
        self._instances: set[str] = set()

    def observe(self, simulator: Simulator, tick: Tick) -> None:
        assert simulator.engine
        context = simulator.engine.view
        self.zone, home = context.zone, context.tables.home
        self.cost += home.spent - self._spent.get(home.spend_day, 0)
        self._spent[home.spend_day] = home.spent
        for record in tick.trace:
            self._take(record)
        for name in self._instances.intersection(record.get("run") for record in tick.trace):
            stranded = context.tables.runs[name].state == "stranded"
            label = "stranded" if stranded else f"in {place(context.tables.instances[name].state)}"
            self._count_as(name, self._unfinished[name][0], label)

    def _count_as(self, run: str, lane: str, label: str) -> None:
        if run in self._unfinished:
            began_in, before = self._unfinished[run]
            self.lanes[began_in].runs -= Counter([before])
        self._unfinished[run] = lane, label
        self.lanes[lane].runs[label] += 1

    def _take(self, record: Json) -> None:
        kind = record["type"]
        if kind == "transition":
            if record["chart"] == "routine":
                self.lanes[record["routine"]].checks += begins_check(record)
            elif record["chart"] == "run" and record["to"] == "following":
                self._instances.add(record["run"])
        elif kind == "model_call":
            self.model_calls += 1
        elif kind == "skip":
            self.lanes[lane_of(record)].skips[record["reason"]] += record["slots"]
        elif kind == "delivery":
            self.lanes[lane_of(record)].messages[record["kind"]] += 1
        elif kind == "run_started" and "step" not in record:
            self._count_as(record["run"], lane_of(record), "unfinished")
        elif kind == "repair":
            # It keeps its id, and counts once, as what it came to last.
            self._unfinished[record["run"]] = lane_of(record), "failed"
            self._count_as(
                record["run"], lane_of(record), "stopped" if record["action"] == "stop" else "unfinished"
            )
        elif kind == "run_ended":
            self._end(record["run"], record)

    def _end(self, run: str, record: Json) -> None:
        totals = self.lanes[lane_of(record)]
        if run in self._instances:
            self._instances.remove(run)
            record = record | {"kind": "workflow", "cost": 0}  # Its steps were counted.
        totals.cost += record["cost"]
        if "step" in record:
            totals.steps[outcome_of(record)] += 1
        else:
            self._count_as(run, lane_of(record), outcome_of(record))
            del self._unfinished[run]

    def local(self, moment: datetime) -> str:
        there = moment.astimezone(self.zone)
        return f"{wording.day(there, with_year=True)} {there:%H:%M}"

    def heading(self) -> str:
        return f"{wording.duration(self.scenario.duration)} from {self.local(self.start)}, in {self.zone}"

    def figures(self) -> dict[str, int]:
        """By noun."""
        lanes = self.lanes.values()
        return {
            "check": sum(lane.checks for lane in lanes),
            "run": sum(lane.runs.total() for lane in lanes),
            "skipped slot": sum(lane.skips.total() for lane in lanes),
            "message": sum(lane.messages.total() for lane in lanes),
            "model call": self.model_calls,
        }


def verdict(tallies: list[Tally]) -> str:
    met = sum(tally.holds for tally in tallies)
    return f"{met} of {counted(len(tallies), 'expectation')} met." if tallies else ""
