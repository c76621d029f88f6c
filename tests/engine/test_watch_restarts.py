"""A watch across a stop: it loses nothing, repeats no draft, and reads back only what it needs."""

from tests.support.effects import intercept, single_start
from tests.support.inbox import important, send_mail, watched_home
from tests.support.runs import shown
from watchbill.engine import reports
from watchbill.engine.effects import ReadMail, SaveDraft
from watchbill.engine.inputs import Remember


def showing_a_mail():
    home = watched_home()
    home.reply(important=["one"])
    send_mail(home, "one")
    home.advance("3m")
    return home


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
    home = showing_a_mail()
    assert important(home) == ["one"]
    home.world.inboxes["inbox"].clear()
    home.do("crash")
    assert important(home) == []


def test_a_start_connects_to_no_account_that_has_nothing_to_read_back():
    home = watched_home()
    home.advance("3m")
    reads = intercept(home, ReadMail)
    home.do("crash")
    assert reads == []


def test_a_start_reads_nothing_back_for_a_paused_watch():
    home = showing_a_mail()
    home.do("pause", routine="watch")
    reads = intercept(home, ReadMail)
    home.do("crash")
    assert reads == []


def test_looking_at_the_brief_waits_for_the_reading_back_that_is_under_way():
    home = showing_a_mail()
    reads = intercept(home, ReadMail, takes="30s")
    home.do("crash")
    home.command(Remember())
    assert len(reads) == 1


def test_a_hosted_home_that_is_woken_keeps_its_grid():
    home = showing_a_mail()
    woken = reports.routine(single_start(home, "wake"), "watch")
    assert (woken["checked_at"][11:16], woken["next_slot"][11:16]) == ("00:02", "00:07")
