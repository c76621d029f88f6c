"""Mail that waits for a model is never hidden, and a model's slip loses none."""

import json

import pytest

from tests.support.watching import mail, watching
from watchbill.values import Failure

HELPERS = '[helpers]\nextract = "small"\ndecide = "small"\n'
CHATTER = {"subject": "Minutes", "body": "For your files."}


def shown(home):
    return [row["item"] for row in home.brief()["important"]]


def kinds(home):
    return [problem["kind"] for problem in home.status()["problems"]]


def throttled():
    home = watching(after="[limits]\nruns_per_day = 1\n")
    mail(home, "first", **CHATTER)
    home.advance("3m")
    return home


def failing(after=""):
    home = watching(after=after)
    home.reply(fail="transient")
    return home


def busy():
    home = watching()
    home.do("busy", "5h", bot="assistant")
    return home


def slow():
    home = watching()
    home.reply(takes="19m")
    return home


@pytest.mark.parametrize("home", [failing, lambda: failing(HELPERS), busy, slow])
def test_mail_that_has_waited_ten_minutes_is_sorted_by_the_rules_and_the_brief_says_so(home):
    home = home()
    mail(home)
    home.advance("9m")
    assert shown(home) == []
    home.advance("6m")
    assert shown(home) == ["m1"] and "unsorted" in kinds(home)
    assert "built-in" in json.dumps(home.brief()["needs_you"])


def test_mail_that_no_run_is_left_for_is_sorted_by_the_rules_at_once():
    home = throttled()
    mail(home)
    home.advance("5m")
    assert shown(home) == ["m1"] and "unsorted" in kinds(home)


def test_mail_that_the_rules_skip_meanwhile_does_not_pass_for_an_empty_brief():
    home = busy()
    mail(home, **CHATTER)
    home.advance("15m")
    assert (shown(home), home.brief()["exists"], home.count("delivery")) == ([], True, 0)


@pytest.mark.parametrize(("picks", "left"), [(["m2"], ["m2"]), (["m1"], ["m1"]), ([], [])])
def test_the_model_has_the_last_word_once_it_can(picks, left):
    home = busy()
    home.reply(important=picks, needs_reply=True)
    mail(home)
    mail(home, "m2", **CHATTER)
    home.advance("6h")
    assert (shown(home), kinds(home)) == (left, [])
    assert home.count("delivery") == 1 + (picks == ["m2"])


def test_the_wait_goes_on_across_a_restart():
    home = busy()
    mail(home)
    home.advance("5m")
    home.do("crash", "1h")
    home.advance("61m")
    assert shown(home) == ["m1"]


def test_mail_that_is_shown_meanwhile_can_be_dismissed_for_good():
    home = busy()
    home.reply(important=["m1"])
    mail(home)
    home.advance("15m")
    home.do("dismiss", item="m1")
    home.advance("6h")
    assert (shown(home), kinds(home), home.count("model_call")) == ([], [], 0)


def test_a_full_backlog_does_not_keep_new_mail_from_the_rules():
    home = failing("[limits]\nmax_waiting_mail = 3\n")
    mail(home, "old", repeat=3, **CHATTER)
    home.advance("1h")
    mail(home)
    home.advance("20m")
    assert shown(home) == ["m1"]


def answering(*ids):
    home = watching()
    home.reply(json.dumps({"important": [{"id": id, "reason": "Sign it"} for id in ids]}))
    mail(home, "a1@x.example", **CHATTER)
    mail(home, "news@y.example", automated=True, **CHATTER)
    home.advance("5m")
    return home


@pytest.mark.parametrize(
    "id", ["<a1@x.example>", " A1@X.example ", "mailto:a1@x.example", "a1@x.exmaple", "a1"]
)
def test_a_pick_in_another_spelling_is_the_mail_that_it_means(id):
    assert [(row["item"], row["reason"]) for row in answering(id).brief()["important"]] == [
        ("a1@x.example", "Sign it")
    ]


def test_a_pick_that_fits_no_mail_shows_those_that_it_may_have_meant():
    home = answering("first")
    assert (shown(home), home.count("model_call")) == (["a1@x.example"], 1)
    assert "Sign it" not in json.dumps(home.brief())


@pytest.mark.parametrize(
    "form", ["Here it is:\n```json\n{}\n```\nAnything else?", "Sure {{!}} {}", "<think>{{}}</think>{}"]
)
def test_an_answer_is_found_among_words(form):
    home = watching()
    home.reply(form.format('{"important": ["m1"]}'))
    mail(home)
    home.advance("5m")
    assert shown(home) == ["m1"]


def test_two_answers_that_differ_are_unreadable():
    home = watching()
    home.reply('{"important": ["m1"]} or else {"quiet": true}')
    mail(home)
    home.advance("5m")
    assert home.count("run_ended", outcome="failed") == 1


def test_a_batch_that_is_too_long_for_the_model_is_halved_at_once_and_is_no_failure():
    home = watching()
    home.reply(fail="too_long", times=2)
    mail(home, "m", repeat=8)
    home.advance("4m")
    assert [len(run["items"]) for run in home.records("run_started")] == [8, 4, 2, 2, 2, 2]
    assert (home.count("delivery"), home.count("incident"), kinds(home)) == (0, 0, [])


def test_a_source_that_asks_for_time_gets_it_even_from_a_check_by_hand():
    home = watching()
    home.advance("3m")
    answers, perform = [Failure("It is busy.", "rate_limit", wait=7_200)], home.world.perform
    home.world.perform = lambda effect, *more: (
        (home.now - home.now, answers.pop())
        if answers and getattr(effect, "source", "") == "inbox"
        else perform(effect, *more)
    )
    home.advance("1h")
    home.do("run", routine="watch")
    home.advance("1h")
    assert [check["result"] for check in home.records("check", source="inbox")] == ["nothing", "trouble"]
    home.advance("10m")
    assert kinds(home) == []


def test_a_mail_that_the_rules_picked_stays_shown_when_newer_mail_crowds_it_out():
    home = watching(after="[limits]\nmax_waiting_mail = 1\n")
    home.do("busy", "1h", bot="assistant")
    mail(home, "asks")
    home.advance("15m")
    mail(home, "newer", **CHATTER)
    home.advance("1h")
    assert (shown(home), [run["items"] for run in home.records("run_started")]) == (["asks"], [["newer"]])


@pytest.mark.parametrize(("failure", "listed"), [("transient", ["model"]), ("fatal", [])])
def test_a_deciding_helper_that_is_down_is_a_problem_and_one_that_refuses_a_mail_is_not(failure, listed):
    home = watching(after=HELPERS)
    home.reply(times=1)
    home.reply(fail=failure)
    mail(home)
    home.advance("3m")
    assert (kinds(home), home.count("helper_failed")) == (listed, 1)
