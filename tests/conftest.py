import gc
import os

import pytest

from tests.support import cli
from tests.transitions import Watch
from watchbill.cli import YOUNG_OBJECTS


def pytest_addoption(parser):
    parser.addoption(
        "--every-transition",
        action="store_true",
        help="fail unless the engine takes every transition of the built-in charts",
    )
    parser.addoption(
        "--exhaustive",
        action="store_true",
        help="try every case, and start every service in a new interpreter",
    )


def pytest_configure(config):
    gc.set_threshold(YOUNG_OBJECTS)
    cli.may_fork = not config.option.exhaustive
    if config.getoption("every_transition"):
        config.pluginmanager.register(Watch())


def pytest_collection_finish():
    gc.freeze()  # The modules and the tests stay to the end, so no collection need walk them.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WATCHBILL_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr[-1]}"
    return report
