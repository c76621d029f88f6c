import pytest

from tests.support.effects import intercept
from tests.support.runs import (
    MODEL,
    called,
    decide,
    delivered,
    job_home,
    outcomes,
    run,
    times,
)
from watchbill.engine.effects import CallModel
from watchbill.engine.inputs import Activity, Stopping

HANG, DEPLOY = {"fail": "hang"}, {"tool": "deploy"}


def crash(home, span="1m"):
    home.do("crash")
    home.advance(span)
    return home


def test_a_crashed_run_is_picked_up_as_the_same_run_however_long_the_outage():
    home = run(job_home(HANG, "Done"))
    home.do("crash", "5h")
    home.advance("6h")
    assert (home.count("run_started"), outcomes(home), delivered(home)) == (1, ["notify"], ["notify"])


def test_a_second_crash_fails_the_run():
    assert outcomes(crash(crash(run(job_home(HANG, HANG, "Done"))))) == ["failed"]


def test_a_second_crash_fails_the_run_during_a_write_too():
    home = crash(crash(run(job_home(HANG, DEPLOY, grant="act")), "5s"))
    assert (outcomes(home), called(home)) == (["failed"], ["deploy"])
    assert home.count("delivery", kind="failure", contains="result of deploy is unknown") == 1


def test_a_crash_during_a_write_uses_up_the_one_pick_up():
    home = crash(run(job_home(DEPLOY, HANG, grant="act"), "5s"))
    decide(home, "deny")
    assert outcomes(crash(home)) == ["failed"]


def test_an_orderly_shutdown_is_not_a_crash():
    home = run(job_home(HANG, HANG, "Done"))
    for _ in range(2):
        home.command(Stopping())
        crash(home)
    assert outcomes(home) == ["notify"]


def test_a_crash_keeps_the_time_of_a_retry():
    home = crash(run(job_home({"fail": "rate_limit"}), "30s"))
    assert times(home, "model_call") == ["00:00:00", "00:01:01"]


def test_a_finished_write_is_not_repeated():
    home = crash(run(job_home(DEPLOY, HANG, "Done", grant="act")))
    assert (called(home), outcomes(home)) == (["deploy"], ["act"])


@pytest.mark.parametrize(("decision", "calls"), [("approve", 2), ("deny", 1)])
def test_a_write_of_unknown_result_is_repeated_only_if_asked_and_counts_as_an_act(decision, calls):
    home = crash(run(job_home(DEPLOY, "Done", grant="act"), "5s"))
    assert (called(home), delivered(home)) == (["deploy"], ["review"])
    decide(home, decision)
    assert (len(called(home)), outcomes(home)) == (calls, ["act"])


def test_a_stalled_write_is_not_retried():
    home = run(job_home(DEPLOY, grant="act", stall="5s"))
    assert (called(home), outcomes(home)) == (["deploy"], ["failed"])


def test_an_approved_read_is_picked_up_without_asking_again():
    home = run(job_home({"tool": "payroll"}, "Done", grant="question"))
    home.do("approve", routine="job")
    assert delivered(crash(home)) == ["question", "notify"]


@pytest.mark.parametrize(
    ("removal", "cause"),
    [
        ({"models": {"small": False, "big": MODEL}}, "model small"),
        ({"bots": {"ada": False, "bob": {}}}, "bot ada"),
    ],
)
def test_a_parked_run_whose_model_or_bot_is_removed_fails_before_it_writes(removal, cause):
    home = run(job_home(DEPLOY, grant="review"))
    home.do("reconfigure", config=removal)
    decide(home, "approve")
    assert (outcomes(home), called(home), home.count("model_call")) == (["failed"], [], 1)
    assert home.count("delivery", kind="failure", contains=cause) == 1


@pytest.mark.parametrize("denied", [True, False], ids=["denied", "lapsed"])
def test_a_write_in_doubt_that_was_not_approved_is_asked_about_again_if_the_model_insists(denied):
    home = crash(run(job_home(DEPLOY, DEPLOY, "Done", grant="act"), "5s"))
    decide(home, "deny") if denied else home.advance("25h")
    assert (called(home), delivered(home)) == (["deploy"], ["review", "review"])


def test_a_model_that_shows_progress_has_not_stalled():
    home = job_home({"text": "Ready.", "takes": "30m"})
    calls = intercept(home, CallModel)
    run(home, "15m").command(Activity(calls[0]))
    home.advance("1h")
    assert (len(calls), times(home, "run_ended", outcome="notify")) == (1, ["00:30:00"])


def test_a_usage_limit_is_waited_out_three_times_at_most():
    home = job_home()
    home.reply(fail="usage_limit", resets="1h")
    run(home, "12h")
    assert (home.count("model_call"), times(home, "run_ended", outcome="failed")) == (4, ["03:00:04"])
