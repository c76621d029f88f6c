"""One list of problems, which needs no watch: what, since when, how often, why, and what to do."""

import pytest

from tests.support import teams
from tests.support.runs import job_home, run, say
from tests.support.watching import asking_mail, mail, meeting, watching
from tests.support.workflows import flow_home, in_a_row
from watchbill.engine.inputs import CloseProblem, ConfigRefused
from watchbill.errors import NotFound
from watchbill.simulation.home import SimulatedHome
from watchbill.workflows import command

FAIL = {"fail": "fatal"}
PHONE = {"channels": {"phone": {"url": "ntfy://localhost/me"}}}


def problems(home):
    return {problem["id"]: problem for problem in home.status()["problems"]}


def test_a_failed_command_is_a_problem_in_a_home_with_no_watch():
    home = job_home(FAIL, FAIL, prompt=None, command=["false"])
    run(run(home))
    problem = problems(home)["failed:job"]
    assert (problem["what"], problem["since"], problem["count"], problem["cause"]) == (
        "job failed.",
        "2027-03-01T00:00:01+00:00",
        2,
        "The simulated request was refused.",
    )
    assert "watchbill run job" in problem["fix"]


def test_it_closes_by_itself_when_the_routine_next_succeeds():
    assert problems(run(run(job_home(FAIL)))) == {}


def test_it_can_be_closed_by_hand_and_opens_anew_at_the_next_failure():
    home = run(job_home(FAIL, FAIL))
    home.command(CloseProblem("failed:job"))
    assert problems(home) == {}
    with pytest.raises(NotFound):
        home.command(CloseProblem("failed:job"))
    assert problems(run(home))["failed:job"]["count"] == 1


def test_it_survives_a_restart_and_does_not_age_out():
    home = run(job_home(FAIL))
    home.do("crash", "30d")
    home.advance("31d")
    assert list(problems(home)) == ["failed:job"]


def test_an_unreadable_checklist_is_a_problem_with_the_fix_that_the_notice_gives():
    home = job_home(prompt=None, checklist="list.md")
    home.do("outage", "1h", source="job")
    run(home)
    fix = problems(home)["failed:job"]["fix"]
    assert fix == "Wait for the outage to end." and home.count("delivery", contains=fix) == 1


def test_the_brief_shows_the_same_list_with_the_fix():
    home = watching(after='[routines.job]\ncron = "0 0 1 1 *"\ncommand = ["false"]\n')
    home.reply(routine="job", fail="fatal")
    home.do("outage", "1h", source="work")
    run(home, "5m")
    listed = [(each["id"], each["text"]) for each in home.status()["problems"]]
    assert [(row["problem"], row["text"]) for row in home.brief()["needs_you"]] == listed
    assert len(listed) == 2 and "Wait for the outage to end." in problems(home)["source:work"]["text"]


def test_a_missed_only_slot_is_told_and_listed():
    home = job_home(cron=None, at="2027-03-01 01:00")
    home.do("crash", "14h")
    home.advance("3d")
    assert home.count("delivery", kind="failure", contains="watchbill run job") == 1
    assert list(problems(home)) == ["missed:job"]
    assert problems(run(home)) == {}


def test_one_instances_success_does_not_close_anothers_failure():
    home = run(flow_home(in_a_row(command("pay")), FAIL))
    [problem] = problems(home).values()
    assert (problem["kind"], len(problem["details"])) == ("instance", 1)


def test_a_model_that_is_down_is_a_problem_until_it_answers():
    home = say(job_home({"fail": "transient", "times": 2}))
    assert list(problems(home)) == ["model:small"]
    assert problems(say(home)) == {}


def test_a_failure_that_the_retry_mends_is_no_problem():
    assert run(job_home({"fail": "transient"})).count("transition", chart="problem") == 0


def test_a_channel_that_is_down_is_a_problem_until_it_accepts():
    home = job_home("Done.", config=PHONE)
    home.do("outage", "5m", channel="phone")
    assert list(problems(run(home))) == ["channel:phone"]
    home.advance("15m")
    assert problems(home) == {}


def test_an_expired_message_stays_listed_by_name_after_its_channel_is_back():
    home = job_home("Done.", "Again.", config=PHONE)
    home.do("outage", "49h", channel="phone")
    run(run(home, "50h"))
    [problem] = problems(home).values()
    [run_id, _] = [record["run"] for record in home.records("run_ended")]
    assert problem["id"] == "undelivered:phone" and run_id in problem["details"][0]


def test_a_question_that_was_answered_elsewhere_is_no_lost_message():
    home = job_home({"tool": "deploy"}, config=PHONE, grant="review")
    home.do("outage", "10m", channel="phone")
    run(home).do("deny", routine="job")
    home.advance("1h")
    assert "undelivered:phone" not in problems(home)


def test_an_expired_reminder_is_listed_without_the_meetings_title():
    home = watching()
    meeting(home, "1h")
    home.do("outage", "2h", channel="phone")
    home.advance("3h")
    [detail] = problems(home)["undelivered:phone"]["details"]
    assert "reminder" in detail and "Meeting e1" not in detail


def test_past_the_bound_on_waiting_messages_the_oldest_is_listed_as_lost():
    home = job_home("One.", "Two.", "Three.", config=PHONE | {"limits": {"max_waiting_messages": 2}})
    home.do("outage", "1h", channel="phone")
    run(run(run(home)), "2h")
    assert sorted(record["text"] for record in home.records("delivery")) == ["Three.", "Two."]
    assert problems(home)["undelivered:phone"]["count"] == 1


def test_a_message_waits_for_a_channel_that_has_left_the_config():
    home = job_home("Done.", config=PHONE | {"quiet_hours": "00:00-06:00"})
    run(home).do("reconfigure", config={"channels": False, "quiet_hours": False})
    assert list(problems(home)) == ["channel:phone"]
    home.do("reconfigure", config=PHONE)
    assert (home.count("delivery", channel="phone", text="Done."), problems(home)) == (1, {})


def test_a_refused_config_is_a_problem_until_a_good_one_is_loaded():
    home = job_home()
    home.command(ConfigRefused("routines.job.promt: unknown key."))
    home.do("open", zone="Europe/Berlin")
    assert "promt" in problems(home)["config:file"]["cause"]
    home.do("reconfigure", config={})
    assert problems(home) == {}


def test_a_draft_that_was_not_written_is_a_problem_until_one_is():
    home = watching()
    asking_mail(home)
    home.advance("5m")
    home.reply("I would rather not.", times=1)
    home.do("draft", item="m1")
    home.advance("1m")
    assert [each["kind"] for each in problems(home).values()] == ["draft"]
    home.reply(tool="save_draft", args={"id": "m1", "body": "Yes."}, times=1)
    home.do("draft", item="m1")
    home.advance("1m")
    assert problems(home) == {}


def test_a_watch_without_a_brief_says_once_that_its_source_is_down():
    watch = {"every": "5m", "checks": ["mail"]}
    home = SimulatedHome({"kind": "team", "mail": {"inbox": {"maildir": "in"}}, "routines": {"w": watch}})
    home.do("outage", "3h", source="inbox")
    home.advance("2h")
    assert (home.count("delivery", kind="failure"), list(problems(home))) == (1, ["source:inbox"])
    home.advance("3h")
    assert problems(home) == {}


def test_a_problem_goes_with_the_thing_that_it_is_about():
    home = watching()
    home.reply(fail="signed_out")
    home.do("outage", "1d", source="work")
    mail(home)
    home.advance("5m")
    assert {"source:work", "model:small"} <= problems(home).keys()
    home.do("reconfigure", config={"calendars": False, "models": False})
    assert not {"source:work", "model:small"} & problems(home).keys()


def test_what_a_chief_says_that_only_the_person_can_fix_is_sent_once_and_listed():
    home = teams.team()
    home.reply("Renew the certificate.", bot="boss")
    teams.fail(teams.fail(home))
    assert home.count("delivery", contains="Renew the certificate.") == 1
    assert "Renew the certificate." in problems(home)["failed:job"]["text"]
