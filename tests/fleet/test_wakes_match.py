"""A home whose engine is thrown away whenever it is quiet does what one that stays up does."""

from dataclasses import replace
from pathlib import Path

import pytest

from watchbill.engine.core import Engine
from watchbill.engine.inputs import Reload, Start
from watchbill.service.driver import SOON
from watchbill.simulation.chaos.cases import make_case
from watchbill.simulation.chaos.checking import CheckedSimulator
from watchbill.simulation.scenario import load_scenario
from watchbill.simulation.simulator import Simulator

SCENARIOS = sorted([*(Path(__file__).parents[2] / "fixtures/scenarios").rglob("*.toml")])
DEEDS = {"run_started", "run_ended", "skip", "delivery", "tool_call", "model_call", "incident", "check"}
FIELDS = (
    "at",
    "type",
    "routine",
    "bot",
    "source",
    "items",
    "outcome",
    "reason",
    "tool",
    "kind",
    "text",
    "cost",
)


class StaysUp(Simulator):
    wakes = 0

    def _tick(self, inputs):
        super()._tick([replace(it, mode="wake") if isinstance(it, Start) else it for it in inputs])


class Sleeps(StaysUp):
    quiet = None

    def _tick(self, inputs):
        if self.engine is self.quiet:
            self.engine, self.wakes = (
                Engine(self.engine.view.file_config, self.store.load()),
                self.wakes + 1,
            )
            super()._tick([Start("wake", "")])
            if not self.engine:  # It crashed as it woke, so its commands go on waiting.
                self._inputs[:0] = [it for it in inputs if not isinstance(it, Reload)]
                return
        super()._tick(inputs)
        self.quiet = self.engine if self.engine and not self.engine.unsettled(SOON) else None


def deeds(kind, scenario):
    """Things that fall due at one instant may be numbered in another order, so ids are left out."""
    trace = []
    simulator = kind(scenario, lambda tick: trace.extend(tick.trace))
    simulator.run_until(simulator.now + scenario.duration)
    for record in trace:
        if record["type"] == "check":  # At the instant of a handover, either bot may be the one that checks.
            record.pop("bot")
    done = [[record.get(field) for field in FIELDS] for record in trace if record["type"] in DEEDS]
    return sorted(map(str, done)), simulator.wakes


@pytest.mark.parametrize("file", SCENARIOS, ids=lambda file: file.stem)
def test_wakes_give_the_same_checks_runs_and_messages_at_the_same_times(file):
    awake, _ = deeds(StaysUp, load_scenario(file))
    woken, wakes = deeds(Sleeps, load_scenario(file))
    assert wakes and awake
    assert woken == awake


class SleepsUnderChaos(Sleeps, CheckedSimulator):
    """Raises as soon as an invariant breaks."""


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_invariants_hold_across_wakes_under_random_faults(seed):
    scenario = make_case(seed).scenario()
    simulator = SleepsUnderChaos(scenario, lambda tick: None)
    simulator.run_until(simulator.now + scenario.duration)
    simulator.settle()
    assert simulator.wakes > 10
