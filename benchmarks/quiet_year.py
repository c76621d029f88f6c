"""A simulated year of a quiet watch, beside python-statemachine stepping the routine chart alone.

They take turns, so that a machine's changing pace falls on both, and are timed in processor seconds.
Run `python -m benchmarks.quiet_year`.
"""

import sys
import time
from collections import Counter

from benchmarks import report
from benchmarks.person import HOME
from watchbill.charts.routine import RoutineChart
from watchbill.charts.stepping import stepper_for
from watchbill.config.loading import validate
from watchbill.simulation.running import play
from watchbill.simulation.scenario import Scenario

DAYS = 365
CHECKS_A_DAY = 288


class LibraryAlone:
    """Guards that return a constant and actions that do nothing: no clock, state, journal or source."""

    def __init__(self):
        self.checks, self.seconds = 0, 0.0
        named, true = stepper_for(RoutineChart), {"is_watch", "nothing_new"}
        stand_ins = {name: (lambda _: True) if name in true else (lambda _: False) for name in named.guards}
        stand_ins |= {name: lambda _: None for name in named.actions}
        stand_ins["read_sources"] = lambda _: setattr(self, "checks", self.checks + 1)
        self.machine = RoutineChart(listeners=[type("StandIns", (), stand_ins)()])

    def catch_up(self, checks):
        start = time.process_time()
        for _ in range(checks - self.checks):
            self.machine.send("fire")
            self.machine.send("checked")
        self.seconds += time.process_time() - start
        assert self.checks == checks and "idle" in self.machine.configuration_values


def race(days):
    """The default watch, as `watchbill simulate` plays it. For each side: seconds and transitions."""
    scenario, checks = validate(Scenario, {"duration": f"{days}d", "config": HOME}), days * CHECKS_A_DAY
    library, transitions, others = LibraryAlone(), 0, Counter()

    def count(records):
        nonlocal transitions
        for record in records:
            if record["type"] == "transition":
                transitions += 1
            else:
                others[record["type"], record.get("source"), record.get("result")] += 1

    start = time.process_time()
    play(scenario, count, lambda done: library.catch_up(round(done * checks)))
    seconds = time.process_time() - start - library.seconds
    assert {others["check", source, "nothing"] for source in ("inbox", "work")} == {checks}
    assert library.checks == checks and not any(kind in ("model_call", "run_started") for kind, *_ in others)
    return {
        "Watchbill's simulator": (seconds, transitions),
        "python-statemachine alone": (library.seconds, 2 * checks),
    }


def main(days=DAYS):
    sides = race(days)
    checks = days * CHECKS_A_DAY
    report.table(
        "A quiet year",
        ["", "Checks", "Transitions", "Time", "A check"],
        [
            [name, f"{checks:,}", f"{transitions:,}", f"{seconds:.1f} s", f"{seconds / checks * 1e6:.0f} µs"]
            for name, (seconds, transitions) in sides.items()
        ],
    )
    (ours, _), (theirs, _) = sides.values()
    return report.verdict("The simulator's speed", theirs / ours, must=4, aim=10)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
