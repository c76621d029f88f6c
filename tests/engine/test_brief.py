"""The day's card, its notifications and the owner's presence."""

import pytest

from tests.support.watching import SUBJECT, asking_mail, mail, meeting, sent, watching
from watchbill.engine.effects import Send
from watchbill.engine.inputs import Visit
from watchbill.values import Failure


def visit(home):
    return home.command(Visit(None))["show_brief"]


def test_there_is_no_card_until_there_is_something_to_show():
    home = watching()
    mail(home)
    meeting(home, "30h")
    home.advance("1h")
    assert (home.count("brief"), home.brief()["exists"], visit(home)) == (0, False, False)


def test_each_local_day_has_one_card_and_only_the_first_introduces_itself():
    home = watching('timezone = "Europe/Berlin"', start="2027-03-27T12:00:00Z")
    asking_mail(home)
    home.advance("2d")
    cards = [(card["at"][8:16], card["day"][8:], "introduction" in card) for card in home.records("brief")]
    assert cards == [("27T12:02", "27", True), ("27T23:00", "28", False), ("28T22:00", "29", False)]


def test_the_day_still_turns_after_a_change_of_zone_took_the_date_back():
    home = watching()
    asking_mail(home)
    home.advance("1h")
    home.do("reconfigure", config={"timezone": "America/New_York"})
    home.advance("5h")
    assert home.count("brief", day="2027-03-01", after="4h") == 1


def test_a_need_is_announced_once_by_count_with_a_link_to_the_thread():
    home = watching()
    asking_mail(home)
    home.advance("3m")
    home.reply(important=["m2"], times=1)
    mail(home, "m2")
    home.advance("10m")
    home.do("crash", "1m")
    home.advance("2d")
    assert [(message.text, message.link) for message in home.world.messages] == [
        ("1 mail awaits your reply.", "/threads/brief-assistant")
    ]


def test_a_card_made_just_after_a_start_has_its_subjects_and_titles():
    home = watching()
    asking_mail(home)
    meeting(home, "30h")
    home.advance("23h")
    home.do("crash", "2h")
    home.advance("3h")
    (card,) = home.records("brief", day="2027-03-02")
    assert (card["important"][0]["subject"], card["your_day"][0]["title"]) == (SUBJECT, "Meeting e1")


def test_needs_you_lists_failures_clashes_sources_models_and_approvals():
    routines = '[routines.job]\nat = 2027-03-01T00:10:00Z\nprompt = "Go."\n'
    routines += '[routines.ask]\nat = 2027-03-01T00:05:00Z\nprompt = "Go."\ngrant = "question"'
    home = watching(after=routines)
    home.reply(fail="signed_out", routine="job")
    home.reply(tool="ask_person", routine="ask")
    meeting(home, "5h")
    meeting(home, "5h15m", "e2")
    home.do("outage", "1h", source="inbox")
    home.advance("20m")
    kinds = {row["kind"] for row in home.brief()["needs_you"]}
    assert kinds == {"failed", "clash", "source", "model", "approval"}


def test_dismiss_takes_the_mail_out_and_starts_no_run():
    home = watching()
    asking_mail(home)
    home.advance("3m")
    home.do("dismiss", item="m1")
    home.advance("1h")
    assert home.records("brief")[-1]["important"] == home.brief()["needs_you"] == []
    assert home.count("run_started") == 1


def test_pausing_turns_the_brief_off_and_drops_its_held_notification():
    home = watching('quiet_hours = "22:00-07:00"')
    asking_mail(home)
    home.advance("3m")
    home.do("pause", routine="watch")
    home.advance("2d")
    assert (home.brief()["exists"], home.count("brief"), sent(home, "brief")) == (False, 1, [])


def test_it_is_shown_on_the_days_first_visit_and_after_three_hours_away():
    home = watching(start="2027-03-01T16:00:00Z")
    asking_mail(home)
    shown = []
    for away in ("1h", "2h59m", "3h", "1m", "1h"):
        home.advance(away)
        shown.append(visit(home))
    assert shown == [True, False, True, False, True]


def test_a_visit_on_waking_does_not_drop_the_unseen_mail_of_the_day_before():
    home = watching()
    home.reply(important=["m1"])
    mail(home)
    home.advance("23h")
    home.do("sleep", "8h")
    home.do("open")
    home.advance("9h")
    assert len(home.brief()["important"]) == 1


def test_the_status_line_says_what_it_does_and_when_it_last_checked():
    home = watching()
    home.advance("3m")
    line = home.routine("watch")["line"]
    assert line.startswith("Only reads and drafts. Last checked") and "00:02" in line


def test_a_channels_refusal_is_a_problem_until_it_next_accepts_and_the_lost_message_stays_listed(monkeypatch):
    home = watching()
    perform = home.world.perform

    def refusing(effect, *rest):
        takes, value = perform(effect, *rest)
        return takes, Failure("It answered 403.") if isinstance(effect, Send) else value

    monkeypatch.setattr(home.world, "perform", refusing)
    meeting(home, "1h")
    meeting(home, "2h", "e2")
    home.advance("1h")
    monkeypatch.undo()
    home.do("crash")
    assert [each["id"] for each in home.status()["problems"]] == ["channel:phone", "undelivered:phone"]
    home.advance("1h")
    [lost] = home.status()["problems"]
    assert "It answered 403." in lost["cause"]


def delivering(every):
    home = watching(after=f'[routines.sales]\n{every}\ncommand = ["sales"]\ndeliver = "brief"\n')
    home.reply("Sales are up.", routine="sales")
    return home


def results(home):
    return [row["text"] for row in home.brief()["routines"]]


def test_a_result_stays_until_the_midnight_after_the_owner_has_had_a_chance_to_see_it():
    home = delivering('at = "2027-03-01 23:55"')
    home.advance("32h")
    assert (results(home), visit(home)) == (["Sales are up."], True)
    home.advance("15h")
    assert results(home) == ["Sales are up."]
    home.advance("2h")
    assert results(home) == []


def test_unseen_results_that_no_longer_fit_are_counted_and_say_where_they_are():
    home = delivering('every = "10m"')
    home.advance("10h5m")
    summary, *rows = results(home)
    assert len(rows) == 50 and summary.startswith("10 earlier results") and "watchbill runs sales" in summary


@pytest.mark.parametrize(
    ("seen", "needs_reply", "stays"), [(True, False, False), (False, False, True), (True, True, True)]
)
def test_a_mail_leaves_with_the_day_once_it_was_seen_unless_it_awaits_a_reply(seen, needs_reply, stays):
    home = watching()
    home.reply(important=["m1"], needs_reply=needs_reply)
    mail(home)
    home.advance("1h")
    if seen:
        visit(home)
    home.advance("1d")
    assert bool(home.brief()["important"]) == stays


def seen_mail():
    home = watching()
    home.reply(important=["m1"])
    mail(home)
    home.advance("1h")
    visit(home)
    return home


def test_a_mail_that_was_seen_stays_for_the_rest_of_the_day():
    home = seen_mail()
    home.advance("1h")
    visit(home)
    assert [row["item"] for row in home.brief()["important"]] == ["m1"]


def test_the_day_turns_even_if_the_service_was_down_at_midnight():
    home = seen_mail()
    home.do("crash", "1d")
    home.advance("25h")
    assert home.brief()["important"] == []


@pytest.mark.parametrize(("checks", "rows"), [('["mail", "runs"]', ["Sales are up."]), ('["mail"]', [])])
def test_a_result_that_was_sent_is_in_the_brief_too_only_if_the_watch_checks_runs(checks, rows):
    sales = '[routines.sales]\nevery = "1h"\ncommand = ["sales"]\n'
    home = watching(after=f"[routines.watch]\nchecks = {checks}\n{sales}")
    home.reply("Sales are up.", routine="sales")
    home.advance("90m")
    assert (results(home), sent(home, "notify")) == (rows, ["01T01:00"])


def test_only_a_zone_that_is_new_is_journaled():
    home = watching()
    for zone in ("Asia/Tokyo", "Asia/Tokyo", "Europe/Berlin"):
        home.command(Visit(zone))
    assert home.count("transition", event="zone_reported") == 2
