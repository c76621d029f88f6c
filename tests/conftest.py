import gc
import os
from copy import copy
from functools import cache

import pytest

from tests.support import cli
from tests.transitions import Watch
from watchbill.cli import YOUNG_OBJECTS
from watchbill.simulation import chaos
from watchbill.workflows import loading


def pytest_addoption(parser):
    parser.addoption(
        "--every-transition",
        action="store_true",
        help="fail unless the engine takes every transition of the built-in charts",
    )
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="take no shortcuts: no samples, shared charts or forked services",
    )


def pytest_configure(config):
    gc.set_threshold(YOUNG_OBJECTS)
    cli.may_fork = not config.option.exhaustive
    if config.getoption("every_transition"):
        config.pluginmanager.register(Watch())


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests stay to the end, so no collection need walk them.


@pytest.fixture(scope="session", autouse=True)
def chaos_charts_compiled_once(pytestconfig):
    """A generated home reads its config some twenty times, and its charts are the same in all of them."""
    anew, once = loading._from_class, cache(loading._from_class)

    def from_class(chart):
        of_chaos = isinstance(chart, type) and chart.__module__.startswith(chaos.__name__)
        return copy(once(chart)) if of_chaos else anew(chart)

    with pytest.MonkeyPatch.context() as patch:
        if not pytestconfig.option.exhaustive:
            patch.setattr(loading, "_from_class", from_class)
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WATCHBILL_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr[-1]}"
    return report
