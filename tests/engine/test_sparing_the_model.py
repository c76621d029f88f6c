import pytest

from tests.support.inbox import batches, minutes, send_mail, watched_home

SOON = "[limits]\ngather_after = 1\n"
PROMPT = '[routines.watch]\nprompt = "Mail from the school matters."\n'
NEWS = {"subject": "Report", "body": "The report went out this morning."}
LETTER = {"subject": "This week", "body": "Here is what is new this week.", "automated": True}


def after_one_run(more=""):
    home = watched_home(more + SOON)
    send_mail(home, "first")
    home.advance("5m")
    return home


def test_bulk_mail_alone_starts_no_run():
    home = watched_home()
    send_mail(home, "letter", **LETTER)
    home.advance("5h")
    assert batches(home) == [] and not home.view().tables.mail


@pytest.mark.parametrize("subject", ["Your flight was cancelled", "Invoice 7 is overdue"])
def test_an_automated_notice_reaches_the_model(subject):
    home = watched_home()
    send_mail(home, "notice", **LETTER | {"subject": subject})
    home.advance("5m")
    assert batches(home) == [["notice"]]


@pytest.mark.parametrize(
    ("more", "mail", "starts"), [("", NEWS, 67), (PROMPT, NEWS, 7), (PROMPT, LETTER, 247)]
)
def test_mail_that_can_wait_is_gathered_and_is_no_problem(more, mail, starts):
    home = after_one_run(more)
    send_mail(home, "later", **mail)
    home.advance("1h")
    assert home.status()["problems"] == []
    home.advance("4h")
    assert minutes(home, "run_started") == [2, starts]


def test_nothing_is_gathered_on_a_quiet_day():
    home = watched_home()
    send_mail(home, "news", **NEWS)
    home.advance("5m")
    assert batches(home) == [["news"]]


def test_gathered_mail_joins_the_run_of_a_request():
    home = after_one_run()
    send_mail(home, "news", **NEWS)
    home.advance("10m")
    send_mail(home, "request")
    home.advance("5m")
    assert batches(home)[1:] == [["news", "request"]]


def test_a_check_by_hand_takes_gathered_mail():
    home = after_one_run()
    send_mail(home, "news", **NEWS)
    home.advance("10m")
    home.do("run", routine="watch")
    home.advance("1m")
    assert batches(home)[1:] == [["news"]]


@pytest.mark.parametrize(("more", "quoted"), [("", False), (PROMPT, True)])
def test_the_model_gets_own_words_and_a_late_request_and_with_a_prompt_the_quotation_too(more, quoted):
    home = watched_home(more)
    send_mail(home, "long", body=f"{'The report went out. ' * 30}Could you sign it?\n\n> Earlier words")
    home.advance("5m")
    shown = home.world.prompt[-1].text
    assert "Could you sign it?" in shown
    assert ("Earlier words" in shown, '"more": true' in shown) == (quoted, not quoted)
