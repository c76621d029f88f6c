"""Reminders, preps and clashes."""

import pytest

from tests.support.effects import single_start
from tests.support.watching import meeting, sent, watching
from watchbill.engine import reports
from watchbill.engine.inputs import Remember

BOB = ["bob@example.com"]


def test_one_reminder_comes_ten_minutes_ahead_on_the_minute_with_no_model_even_in_quiet_hours():
    home = watching('quiet_hours = "22:00-07:00"')
    meeting(home, "1h30s")
    home.advance("51m")
    home.do("crash")
    home.advance("1h")
    assert [record["at"][11:19] for record in home.records("delivery")] == ["00:50:00"]
    assert home.count("model_call") == 0


def test_one_prep_comes_within_four_hours_and_both_are_cards_in_the_thread():
    home = watching()
    home.reply(important=["e1"])
    meeting(home, "6h", others=BOB)
    home.advance("7h")
    assert sent(home, "prep") == ["01T02:02"]
    cards = [line["card"] for line in home.simulator.store.thread("brief-assistant")]
    assert cards == ["brief", "prep", "reminder"]


def test_a_moved_meeting_is_reminded_at_its_new_time():
    home = watching()
    meeting(home, "1h")
    home.advance("52m")
    meeting(home, "3h")
    home.advance("3h")
    assert sent(home, "reminder") == ["01T00:50", "01T02:50"]


@pytest.mark.parametrize(
    ("away", "change", "reminders"),
    [
        ("sleep", {"starts": "1h"}, ["01T00:55"]),
        ("crash", {"starts": "1h"}, ["01T00:55"]),
        ("sleep", {"starts": "3h"}, ["01T02:50"]),
        ("crash", {"starts": "3h"}, ["01T02:50"]),
        ("sleep", {"starts": "1h", "status": "cancelled"}, []),
        ("crash", {"starts": "1h", "status": "cancelled"}, []),
    ],
)
def test_a_late_reminder_follows_what_the_calendar_says_now(away, change, reminders):
    home = watching()
    meeting(home, "1h")
    home.advance("10m")
    home.do(away, "45m")
    meeting(home, **change)
    home.advance("4h")
    assert sent(home, "reminder") == reminders


def test_a_late_reminder_comes_even_if_the_calendar_is_down():
    home = watching()
    meeting(home, "1h")
    home.advance("10m")
    home.do("outage", "2h", source="work")
    home.do("sleep", "45m")
    home.advance("1h")
    assert sent(home, "reminder") == ["01T00:55"]


def test_no_reminder_comes_once_it_has_started_or_while_the_watch_is_paused():
    home = watching()
    meeting(home, "1h")
    meeting(home, "3h", "e2")
    home.advance("10m")
    home.do("sleep", "55m")
    home.advance("1h")
    home.do("pause", routine="watch")
    home.advance("3h")
    assert sent(home, "reminder") == []


def test_a_held_prep_is_dropped_when_its_meeting_is_cancelled():
    home = watching('quiet_hours = "22:00-07:00"')
    home.reply(important=["e1", "e2"])
    meeting(home, "8h", others=BOB)
    meeting(home, "9h", "e2", others=BOB)
    home.advance("6h")
    meeting(home, "8h", status="cancelled")
    home.advance("4h")
    assert (sent(home, "prep"), home.count("delivery", contains="Meeting e1")) == (["01T07:00"], 0)


def test_a_retried_reminder_is_dropped_when_its_meeting_moves():
    home = watching()
    meeting(home, "1h")
    home.do("outage", "55m", channel="phone")
    home.advance("51m")
    meeting(home, "3h")
    home.advance("3h")
    assert sent(home, "reminder") == ["01T02:50"]


def test_all_day_and_back_to_back_events_never_clash_and_declined_ones_are_left_out():
    home = watching('timezone = "America/Los_Angeles"', start="2027-03-01T16:00:00Z")
    meeting(home, "0s", "day", all_day=True, others=BOB)
    meeting(home, "1h")
    meeting(home, "1h30m", "e2")
    meeting(home, "1h", "e3", status="declined")
    home.advance("3h")
    assert [row["item"] for row in home.brief()["your_day"]] == ["day", "e1", "e2"]
    assert (len(sent(home, "reminder")), sent(home, "brief"), home.count("model_call")) == (2, [], 0)
    home.advance("1d")
    assert home.brief()["your_day"] == []


@pytest.mark.parametrize(
    ("link", "offered"), [("https://example.com/a", True), ("http://example.com/a", False)]
)
def test_only_https_links_are_offered_to_join(link, offered):
    home = watching()
    meeting(home, "1h", link=link)
    home.advance("1h")
    assert bool(home.brief()["your_day"][0]["join"]) == (link in home.world.messages[0].text) == offered


def test_a_meeting_that_gains_a_guest_is_prepared_and_still_reminded_once():
    home = watching()
    home.reply(important=["e1"])
    meeting(home, "1h")
    home.advance("10m")
    meeting(home, "1h", others=BOB)
    home.advance("1h")
    assert (sent(home, "prep"), sent(home, "reminder")) == (["01T00:12"], ["01T00:50"])


def test_a_single_look_at_the_brief_reads_the_titles_back():
    home = watching()
    meeting(home, "9h")
    home.advance("10m")
    day = reports.brief(single_start(home, "look", Remember()))["your_day"]
    assert [row["title"] for row in day] == ["Meeting e1"]


def test_an_all_day_event_tomorrow_gets_no_reminder_before_midnight():
    home = watching()
    meeting(home, "1d", all_day=True)
    home.advance("25h")
    assert sent(home, "reminder") == []


def test_a_meeting_that_is_first_seen_under_way_gets_no_reminder_and_is_no_problem():
    home = watching()
    meeting(home, "1m")
    home.advance("10m")
    assert (sent(home, "reminder"), home.status()["problems"]) == ([], [])
