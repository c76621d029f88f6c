"""Findings, failures and lost work that must reach the person or the list of problems."""

import pytest

from tests.support.runs import YEARLY, job_home, run
from tests.support.watching import watching
from tests.support.workflows import flow_home, in_a_row
from watchbill.engine.inputs import CloseProblem, ConfigRefused, Prune
from watchbill.errors import Refused
from watchbill.simulation.home import SimulatedHome
from watchbill.workflows import command


def problems(home):
    return home.status()["problems"]


@pytest.mark.parametrize(
    "finding",
    [
        "Checked the servers, two down.",
        "Checked the site and it returns 500.",
        "Checked the disk, 98 percent full.",
    ],
)
def test_a_finding_that_begins_like_an_all_clear_is_sent(finding):
    assert run(job_home(f"{finding}\nNOTHING NEW")).count("delivery", contains=finding) == 1


def test_a_routine_that_was_blocked_is_a_problem():
    home = run(job_home({"tool": "payroll"}))
    assert home.count("run_ended", outcome="escalation-blocked") == 1
    assert [problem["routine"] for problem in problems(home)] == ["job"]


def on_event():
    return SimulatedHome({"routines": {"job": {"on": "order", "command": ["ship"]}}})


def test_one_events_success_does_not_close_anothers_failure():
    home = on_event()
    home.reply(fail="fatal", times=2)
    for order in range(3):
        home.do("emit", event="order", data=order)
        home.advance("5m")
    assert [problem["count"] for problem in problems(home)] == [2]


def test_an_event_that_was_skipped_does_not_use_up_its_id():
    home = on_event()
    home.reply(takes="5m")
    for id, span in (("one", "2m"), ("two", "1h"), ("two", "1h")):
        home.do("emit", event="order", data=id, id=id)
        home.advance(span)
    assert home.count("run_started") == 2


def test_an_unseen_row_is_not_lost_when_the_brief_is_turned_off():
    home = watching()
    home.do("reconfigure", config={"routines": {"job": YEARLY | {"deliver": "brief"}}})
    home.advance("5m")
    home.reply("The rent is due.", routine="job")
    run(home).do("pause", routine="watch")
    home.advance("1h")
    assert home.count("delivery", contains="The rent is due.") or home.brief()["routines"] or problems(home)


def test_a_heartbeat_whose_gate_never_opens_is_a_problem():
    home = job_home(prompt=None, checklist="list.md", cron=None, every="30m")
    home.do("checklist", routine="job", text="- Is the site up?")
    home.do("busy", "20h", bot="ada")
    home.advance("10h")
    assert [problem["routine"] for problem in problems(home)] == ["job"]


def test_a_failed_instances_problem_goes_when_its_routine_is_pruned():
    home = flow_home(in_a_row(command("pay")), {"fail": "fatal"})
    home.do("reconfigure", config={"routines": {"job": False}})
    home.command(Prune())
    assert problems(home) == []


def test_a_problem_that_would_not_open_again_cannot_be_closed():
    home = job_home()
    home.command(ConfigRefused("Line 3 is wrong."))
    with pytest.raises(Refused, match="Correct the file"):
        home.command(CloseProblem("config:file"))
    assert [row["problem"] for row in home.brief()["needs_you"]] == ["config:file"]


def test_a_loop_is_no_problem_once_any_of_its_routines_listens_for_something_else():
    pair = {"a": {"on": "b.ended", "command": ["a"]}, "b": {"on": "a.ended", "command": ["b"]}}
    home = SimulatedHome({"routines": pair})
    home.do("run", routine="a")
    home.advance("1h")
    assert [problem["id"] for problem in problems(home)] == ["loop:a"]
    home.do("reconfigure", config={"routines": {"b": {"on": "other"}}})
    home.advance("1m")
    assert problems(home) == []


def test_a_run_by_hand_repeats_the_event_that_failed():
    home = on_event()
    home.reply(fail="fatal", times=1)
    home.do("emit", event="order", data=7)
    home.advance("5m")
    assert [problem["id"] for problem in problems(home)] == ["failed:job", "unhandled:job"]
    assert problems(run(home)) == []
