"""The W3C's tests of SCXML. Name a folder of them in WATCHBILL_TEST_SCXML: each must end in `pass`."""

import os
import re
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.workflows import flow_home
from watchbill.errors import Refused

COMMITS = 50
"""More than any of the charts needs."""
FOLDER = os.environ.get("WATCHBILL_TEST_SCXML")
_LEFT_OUT = re.compile(r"<(invoke|script)\b|<data\b[^>]*\bsrc=")


def is_in_scope(file):
    text = re.sub(r"<!--.*?-->", "", file.read_text(encoding="utf-8"), flags=re.DOTALL)
    return 'id="pass"' in text and not _LEFT_OUT.search(text)


if FOLDER:

    @pytest.mark.parametrize("crashes", [False, True], ids=["plain", "crashing"])
    @pytest.mark.parametrize(
        "file", sorted(filter(is_in_scope, Path(FOLDER).glob("*.scxml"))), ids=lambda file: file.stem
    )
    def test_the_chart_ends_in_pass(file, crashes):
        home = flow_home(str(file), cron=None, on="go")
        for nth in range(1, COMMITS + 1) if crashes else ():
            home.do("crash", "0s", after="commit", nth=nth)
        with suppress(Refused):  # The event is committed, and the crash swallows the answer.
            home.do("emit", event="go")
        home.advance("1m")
        title = home.simulator.engine.view.workflows["job"].chart.title
        assert home.records("transition", chart=title)[-1]["to"] == "pass"
        assert [each["outcome"] for each in home.records("run_ended")] == ["quiet"]
        assert (0 < len(home.simulator.crash_points) < COMMITS) == crashes
