import pytest

from tests.support.runs import (
    MODEL,
    delivered,
    job_home,
    outcomes,
    run,
    say,
    shown,
    times,
)
from watchbill.engine.inputs import Stop
from watchbill.errors import ConfigError


@pytest.mark.parametrize(
    "text",
    [
        *("NOTHING NEW", "Looked.\n**Nothing new.**\n", "_nothing new_!", "Nothing new?", "[NOTHING NEW]"),
        *(
            "```\nNOTHING NEW\n```",
            "```text\nNOTHING NEW\n```",
            '"Nothing new."',
            "# NOTHING_NEW",
            "> (nothing new)",
        ),
        "Checked all.\nNOTHING NEW",
        "I went through the 3 logs. No errors. Everything is fine.\n\nNothing new.",
        "<think>The disk is full, but that is old.</think>NOTHING NEW",
    ],
)
def test_silence_is_success(text):
    home = run(job_home(text))
    assert (outcomes(home), delivered(home)) == (["quiet"], [])


@pytest.mark.parametrize(
    "text",
    [
        *("NOTHING NEW\nBut the disk is full.", "There is nothing new", "Nothing new in A"),
        "Disks:\nThe data disk is 98% full.\n\nUpdates:\nNothing new.",
        "Checked the disks.\n## Updates\nNothing new.",
        "Ben wrote about the contract.\nNOTHING NEW",
        "Checked all, and the backup failed.\nNOTHING NEW",
        "Checked the disk, which is 98% full.\nNOTHING NEW",
        "No backup ran last night.\nNothing new.",
        "All servers are down.\nNothing new.",
    ],
)
def test_a_report_is_delivered_unless_the_phrase_speaks_for_all_of_it(text):
    assert [record["text"] for record in run(job_home(text)).records("delivery")] == [text]


@pytest.mark.parametrize("text", ["", " \n", "<think>Hm.</think>"])
def test_an_empty_reply_is_a_failure_and_not_silence(text):
    home = run(job_home({"text": text, "times": 2}))
    assert (home.count("model_call"), outcomes(home), delivered(home)) == (2, ["failed"], ["failure"])


def test_code_that_gives_nothing_is_silent():
    assert outcomes(run(job_home("", prompt=None, command=["true"]))) == ["quiet"]


@pytest.mark.parametrize("work", [{"command": ["true"]}, {"call": "os:getcwd"}])
def test_code_needs_no_model_and_waits_for_no_bot(work):
    home = job_home("Disk is full.", config={"routines": {"job": {"cron": "0 0 1 1 *"} | work}})
    home.do("busy", "2h", bot="ada")
    assert (delivered(run(home)), home.count("model_call")) == (["notify"], 0)


def test_each_run_has_a_fresh_thread():
    assert "First finding" not in shown(run(run(job_home("First finding"))))


def test_no_failure_moves_a_run_off_its_pinned_model():
    config = {"models": {"small": MODEL, "big": MODEL}, "bots": {"ada": {"model": "small"}}}
    home = run(job_home({"fail": "transient", "times": 2}, config=config, model="big"))
    assert [record["model"] for record in home.records("model_call")] == ["big", "big"]


def test_a_prompt_without_a_model_is_a_config_error():
    with pytest.raises(ConfigError, match="no model"):
        job_home(config={"models": {}})


def test_a_bot_works_one_routine_run_at_a_time():
    home = run(run(job_home({"text": "Done", "takes": "5m"})), "10m", "other")
    assert times(home, "run_started") == ["00:00:00", "00:05:00"]


@pytest.mark.parametrize("reply", [{"tool": "deploy"}, {"fail": "usage_limit", "resets": "2h"}])
def test_a_parked_or_waiting_run_leaves_its_bot_free(reply):
    assert outcomes(run(run(job_home(reply, grant="review")), routine="other"), routine="other") == ["quiet"]


def test_the_person_never_waits_behind_a_routine():
    assert times(say(run(job_home({"fail": "hang"}))), "run_ended") == ["00:01:01"]


def test_a_task_waits_while_its_bot_talks():
    home = run(say(job_home({"text": "Hi", "takes": "5m"})), "10m")
    assert times(home, "run_started", routine="job") == ["00:05:00"]


@pytest.mark.parametrize(("busy", "runs"), [("59m", 1), ("61m", 0)])
def test_a_task_waits_an_hour_for_a_busy_bot_even_across_a_crash(busy, runs):
    home = job_home()
    home.do("busy", busy, bot="ada")
    run(home).do("crash", "5m")
    home.advance("2h")
    assert (home.count("run_started"), home.count("skip", reason="missed")) == (runs, 1 - runs)


@pytest.mark.parametrize(
    ("reply", "again"),
    [
        ({"fail": "transient"}, ["00:00:16"]),
        ({"fail": "hang"}, ["00:20:15"]),
        ({"fail": "rate_limit"}, ["00:01:01"]),
        ({"fail": "rate_limit", "resets": "5m"}, ["00:05:01"]),
        ({"fail": "usage_limit", "resets": "13h"}, []),
        ({"fail": "usage_limit"}, []),
        ({"fail": "signed_out"}, []),
        ({"fail": "out_of_credit"}, []),
        ({"fail": "fatal"}, []),
    ],
)
def test_only_a_passing_failure_is_retried_and_only_once(reply, again):
    home = run(job_home(reply | {"times": 5}), "1d")
    assert times(home, "model_call") == ["00:00:00", *again]
    assert (outcomes(home), delivered(home)) == (["failed"], ["failure"])


def test_a_usage_limit_is_waited_out_and_is_not_work():
    home = run(job_home({"fail": "usage_limit", "resets": "12h"}, "Done"), "13h")
    assert (times(home, "model_call"), outcomes(home)) == (["00:00:00", "12:00:01"], ["notify"])


def test_the_person_hears_once_per_cause_until_a_success():
    fatal = {"fail": "fatal"}
    home, heard = job_home(fatal, fatal, {"fail": "signed_out"}, fatal, "NOTHING NEW", fatal), []
    for _ in range(6):
        heard.append(run(home).count("delivery"))
    assert (heard, home.routine("job")["state"]) == ([1, 1, 2, 2, 2, 3], "idle")


def test_three_hours_of_work_is_the_limit():
    home = run(job_home({"tool": "look", "takes": "19m", "times": 20}), "4h")
    assert times(home, "run_ended", outcome="failed") == ["03:00:00"]


def test_sleep_is_neither_a_stall_nor_work():
    home = run(job_home({"text": "Done", "takes": "5h5m"}))
    home.do("sleep", "5h")
    home.advance("6h")
    assert (outcomes(home), home.count("model_call")) == (["notify"], 1)


def test_an_endless_tool_loop_fails():
    home = run(job_home({"tool": "look", "times": 99}))
    assert (outcomes(home), home.count("model_call")) == (["failed"], 30)


@pytest.mark.parametrize(
    "reply", [{"text": "Late", "takes": "5m"}, {"tool": "deploy"}, {"fail": "usage_limit", "resets": "1h"}]
)
def test_a_person_can_stop_a_working_parked_or_waiting_run(reply):
    home = run(job_home(reply, grant="review"))
    sent = delivered(home)
    home.do("stop", routine="job")
    home.advance("2d")
    assert (outcomes(home), delivered(home), home.count("model_call")) == (["stopped"], sent, 1)


def test_a_run_that_is_stopped_while_it_waits_its_turn_never_starts():
    home = say(job_home({"text": "First.", "takes": "10m"}))
    home.command(Stop(say(home).status()["runs"][-1]["run"]))
    home.advance("1h")
    assert (outcomes(home), home.count("model_call")) == (["stopped", "notify"], 1)
