"""A `command` agent has tools of its own, so its work is never repeated unasked."""

import pytest

from tests.support.runs import job_home, outcomes, run

AGENT = {"models": {"small": {"api": "command", "command": ["agent"]}}}


def test_an_agent_that_a_crash_cut_off_is_not_started_again_unasked():
    home = run(job_home({"text": "Deployed.", "takes": "5m"}, config=AGENT))
    home.do("crash", "1s")
    home.advance("1h")
    assert (home.count("model_call"), home.count("delivery", kind="failure")) == (1, 1)


@pytest.mark.parametrize(
    "reply", [{"text": "Deployed.", "takes": "50m"}, {"text": ""}], ids=["stall", "empty"]
)
def test_an_agent_that_may_have_done_its_work_is_not_retried_unasked(reply):
    home = run(job_home(reply, config=AGENT), "2h")
    assert (home.count("model_call"), home.count("delivery", kind="failure")) == (1, 1)


def test_an_agent_that_declares_retry_is_started_again_after_a_crash():
    home = run(job_home({"takes": "5m"}, "Deployed.", config=AGENT, retry={"attempts": 2}))
    home.do("crash", "1s")
    home.advance("1h")
    assert (home.count("model_call"), outcomes(home)) == (2, ["notify"])


def test_an_agent_that_a_rate_limit_kept_from_starting_is_retried():
    assert outcomes(run(job_home({"fail": "rate_limit"}, "Deployed.", config=AGENT), "5m")) == ["notify"]
