import os

import pytest

from tests.transitions import Watch


def pytest_addoption(parser):
    parser.addoption(
        "--every-transition",
        action="store_true",
        help="fail unless the engine takes every transition of the built-in charts",
    )


def pytest_configure(config):
    if config.getoption("every_transition"):
        config.pluginmanager.register(Watch())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WATCHBILL_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip here. {report.longrepr[-1]}"
    return report
