"""The order of an event's hearers means nothing, nor does that of the machines."""

import json
import re
from collections import Counter
from dataclasses import replace

from tests.support.scenarios import for_each_scenario, scenario
from watchbill.charts.wiring import WIRING
from watchbill.engine import core
from watchbill.simulation.running import play

NUMBERED = re.compile(r"\b([rmin])\d+\b")
"""The id of a run, a message, an incident or a note."""


def trace_of(which):
    trace = []
    play(scenario(which), trace.extend)
    return trace


def outcomes(trace):
    """What happened at each moment, in any order and by any way through the charts."""
    return Counter(NUMBERED.sub(r"\1", json.dumps(each)) for each in trace if each["type"] != "transition")


def reverse(monkeypatch):
    for name, route in WIRING.items():
        monkeypatch.setitem(WIRING, name, replace(route, hearers=route.hearers[::-1]))
    monkeypatch.setattr(core, "MACHINES", core.MACHINES[::-1])


@for_each_scenario(3, 4, 5, 7, 9, 10)
def test_the_reversed_wiring_has_the_same_outcomes(which, monkeypatch):
    declared = trace_of(which)
    reverse(monkeypatch)
    assert outcomes(trace_of(which)) == outcomes(declared)


def test_the_engine_does_follow_the_reversed_wiring(monkeypatch):
    declared = trace_of(7)
    reverse(monkeypatch)
    assert trace_of(7) != declared
