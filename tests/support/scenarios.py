"""The scenario files, and chaos seeds, as parameters of a test."""

from pathlib import Path

import pytest

from watchbill.simulation.chaos.cases import make_case
from watchbill.simulation.scenario import load_scenario

FILES = sorted((Path(__file__).parents[2] / "fixtures" / "scenarios").rglob("*.toml"))


def for_each_scenario(*seeds):
    return pytest.mark.parametrize("which", [*FILES, *seeds], ids=lambda each: getattr(each, "stem", None))


def scenario(which):
    loaded = load_scenario(which) if isinstance(which, Path) else make_case(which).scenario()
    return loaded.model_copy(update={"invariants": False})
