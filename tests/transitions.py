"""A pytest plugin. With `--every-transition`, the run fails unless the engine took every declared transition.

A transition with several events counts once for each. Only the engine's own machines are watched, so a walk
over a chart counts for nothing. Only the tests of `RULES` count: chaos takes transitions by chance.
"""

import pytest

from watchbill.charts.base import guards_of, label, transitions
from watchbill.engine.concerns import MACHINES
from watchbill.engine.machine import BuiltIn

RULES = ("tests/engine", "tests/workflows", "tests/simulation/test_scenario_files.py")
"""The tests that say what the engine does."""
BUILT_IN = [machine for machine in MACHINES if isinstance(machine, BuiltIn)]


def describe(title, transition, event):
    guards = " and ".join(name if value else f"not {name}" for name, value in guards_of(transition))
    target = label(transition.target) if transition.target else "itself"
    return f"{title}: {label(transition.source)} -> {target} on {event or 'no event'} [{guards}]"


def declared():
    return [
        describe(machine.title, transition, str(event))
        for machine in BUILT_IN
        for transition in transitions(machine.chart)
        for event in list(transition.events) or [""]
    ]


class _Watched:
    """Stands in for one machine's stepper, which others share."""

    def __init__(self, machine, watch):
        self._stepper, self._title, self._watch = machine.stepper, machine.title, watch

    def __getattr__(self, name):
        setattr(self, name, value := getattr(self._stepper, name))
        return value

    def step(self, state, event, *rest):
        if step := self._stepper.step(state, event, *rest):
            self._watch.steps[id(step)] = self._title, step, event
        return step


class Watch:
    def __init__(self):
        self.steps = {}
        """Those of the test that is running."""
        self.taken, self.missing = set(), []

    def pytest_sessionstart(self):
        self._patch = pytest.MonkeyPatch()
        for machine in BUILT_IN:
            self._patch.setattr(machine, "stepper", _Watched(machine, self))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.steps = {}
        result = yield
        if item.nodeid.startswith(RULES):
            for title, step, event in list(self.steps.values()):
                self.taken.update(describe(title, transition, event) for transition in step.taken)
        return result

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        self.taken.update(getattr(node, "workeroutput", {}).get("transitions", ()))

    def pytest_sessionfinish(self, session):
        self._patch.undo()
        if hasattr(session.config, "workeroutput"):
            session.config.workeroutput["transitions"] = sorted(self.taken)
            return
        self.missing = [each for each in declared() if each not in self.taken]
        if self.missing and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        title = f"the engine took {len(self.taken)} of {len(declared())} transitions"
        terminalreporter.section(title, red=bool(self.missing))
        for each in self.missing:
            terminalreporter.line(f"No test takes {each}")
