"""What a paused routine still does, and when it cannot be resumed."""

import pytest

from tests.support.runs import job_home, outcomes, run, shown
from tests.support.schedules import home_with
from tests.support.watching import watching
from tests.support.workflows import flow_home, in_a_row, instance_states
from watchbill.engine.inputs import Resume, RunNow
from watchbill.errors import Refused
from watchbill.workflows import wait


def paused(home, routine="job"):
    home.do("pause", routine=routine)
    return home


def test_a_paused_task_runs_by_hand_and_stays_paused():
    home = run(paused(job_home("Ready.")))
    assert (outcomes(home), home.routine("job")["state"]) == (["notify"], "paused")


def test_a_paused_task_is_not_run_beside_its_unfinished_run():
    home = run(paused(job_home({"text": "Ready.", "takes": "10m"})))
    with pytest.raises(Refused, match="is paused and its run is unfinished"):
        home.command(RunNow("job"))


def test_a_paused_watch_is_not_run_by_hand():
    home = watching()
    home.advance("1m")
    with pytest.raises(Refused, match="Resume it first"):
        paused(home, "watch").command(RunNow("watch"))


def test_a_paused_task_repeats_by_hand_the_run_that_failed_on_an_event():
    home = job_home({"fail": "fatal"}, "Shipped.", cron=None, on="order")
    home.do("emit", event="order", data={"number": "A-17"})
    home.advance("1m")
    run(paused(home))
    assert "A-17" in shown(home)
    assert (outcomes(home), home.status()["problems"]) == (["failed", "notify"], [])


def test_a_paused_workflow_starts_no_more_instances_by_hand_than_it_may_have():
    home = flow_home(in_a_row(wait("1h")), overlap="parallel", config={"limits": {"max_instances": 2}})
    run(paused(home))
    with pytest.raises(Refused):
        home.command(RunNow("job"))
    assert instance_states(home) == ["s1", "s1"]


def test_an_expired_routine_is_not_resumed():
    home = home_with(every="1h", expires="2027-03-01 02:30")
    home.advance("3h")
    with pytest.raises(Refused, match="has expired"):
        home.command(Resume("job"))
    assert home.count("transition", routine="job", after="3h", to="idle") == 0


def test_a_briefing_routine_is_not_resumed_in_a_team_home():
    home = watching()
    home.advance("1m")
    home.do("reconfigure", config={"kind": "team"})
    with pytest.raises(Refused, match="A team home has no brief"):
        home.command(Resume("watch"))


def test_a_routine_that_is_resumed_during_its_run_starts_no_second_one():
    home = paused(run(job_home({"text": "Ready.", "takes": "10m"})))
    assert home.command(Resume("job"))["state"] == "running"
    run(home, "1h")
    assert (outcomes(home), home.count("skip", reason="overlap")) == (["notify"], 1)
