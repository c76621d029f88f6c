"""A clock that is put right while a routine is paused does not stall it afterwards."""

import pytest

from tests.support.runs import job_home


@pytest.mark.parametrize("schedule", [{"every": "1h"}, {"cron": "0 * * * *"}])
def test_a_routine_that_was_made_and_paused_under_the_wrong_clock_runs_once_resumed(schedule):
    home = job_home()
    home.do("clock", ahead="365d")
    home.do("reconfigure", config={"routines": {"new": schedule | {"prompt": "Hello."}}})
    home.do("pause", routine="new")
    home.do("clock", back="365d")
    home.do("resume", routine="new")
    home.advance("2h")
    assert home.count("run_started", routine="new") == 2
