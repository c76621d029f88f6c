"""A crash in the middle of a watch's work loses nothing, and repeats no draft."""

from tests.support.effects import intercept
from tests.support.inbox import important, send_mail, watched_home
from tests.support.runs import shown
from watchbill.engine.effects import SaveDraft


def test_a_draft_that_a_crash_cut_off_is_not_saved_again_and_the_run_goes_on():
    home = watched_home()
    intercept(home, SaveDraft, takes="5m")
    home.reply(tool="save_draft", args={"id": "one", "body": "Yes."}, times=1)
    home.reply(important=["one"])
    send_mail(home, "one")
    home.advance("3m")
    home.do("crash")
    home.advance("10m")
    assert (len(home.world.drafts), important(home), home.status()["approvals"]) == (1, ["one"], [])
    assert "unknown" in shown(home)


def test_a_mail_that_a_crash_found_at_the_first_helper_is_sorted_after_it():
    home = watched_home('[helpers]\nextract = "small"\ndecide = "small"\n')
    home.reply(takes="5m", times=1)
    home.reply(important=["one"])
    send_mail(home, "one", body="For your files.")
    home.advance("3m")
    home.do("crash")
    home.advance("3m")
    assert (important(home), home.count("helper_failed")) == (["one"], 0)


def test_a_mail_that_left_its_account_during_a_stop_leaves_the_brief():
    home = watched_home()
    home.reply(important=["one"])
    send_mail(home, "one")
    home.advance("3m")
    assert important(home) == ["one"]
    home.world.inboxes["inbox"].clear()
    home.do("crash")
    assert important(home) == []
