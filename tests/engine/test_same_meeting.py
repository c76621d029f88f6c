"""One meeting under several UIDs, meetings that change, and what is not known yet."""

from dataclasses import replace

import pytest

from tests.support.watching import meeting, sent, stored, watching
from watchbill.engine.inputs import Visit
from watchbill.engine.queries.meetings import still_true

BOB = ["bob@example.com"]
SECOND = '[calendars.home]\nics = "home.ics"\n'


def change(home, id="e1", **fields):
    calendar = home.world.calendars["work"]
    changed = replace(calendar.pop(id), **fields)
    calendar[changed.id] = changed


def new_uid(home, uid):
    calendar = home.world.calendars["work"]
    (old,) = calendar.values()
    calendar.clear()
    calendar[uid] = replace(old, id=uid)


def needs(home):
    return [row["text"] for row in home.brief()["needs_you"]]


def test_a_meeting_whose_uid_changes_at_each_download_is_reminded_and_prepared_once():
    home = watching()
    home.reply(important=["e1"])
    meeting(home, "1h", others=BOB)
    for number in range(14):
        home.advance("4m")
        new_uid(home, f"u{number}")
        if number == 12:
            home.do("crash")
    home.advance("1h")
    assert (len(sent(home, "prep")), sent(home, "reminder")) == (1, ["01T00:50"])
    assert home.count("model_call") == 1


@pytest.mark.parametrize("uid", ["e1", "new"])
def test_a_meeting_that_format_1_reminded_is_not_reminded_again(uid):
    home = watching()
    meeting(home, "1h")
    home.advance("51m")
    for kept in home.view().tables.meetings.values():
        kept.title_digest = ""
    new_uid(home, uid)
    home.advance("1h")
    assert sent(home, "reminder") == ["01T00:50"]
    assert [row["title"] for row in home.brief()["your_day"]] == ["Meeting e1"]


def test_a_copy_gives_no_second_row_reminder_or_prep_and_lends_its_link():
    home = watching(after=SECOND)
    home.reply(important=["a", "b"])
    meeting(home, "1h", "a", title="Review", others=BOB, source="work")
    meeting(home, "1h", "b", title="review ", others=BOB, source="home", link="https://zoom.us/j/1")
    home.advance("55m")
    assert [row["join"] for row in home.brief()["your_day"]] == ["https://zoom.us/j/1"]
    assert (needs(home), len(sent(home, "prep"))) == ([], 1)
    meeting(home, "1h", "a", status="cancelled", source="work")
    home.advance("1h")
    assert sent(home, "reminder") == ["01T00:50"]


def test_two_meetings_that_share_a_uid_across_calendars_are_both_kept():
    home = watching(after=SECOND)
    meeting(home, "1h", "1", title="Chess", source="work")
    meeting(home, "2h", "1", title="Pottery", source="home")
    home.advance("3h")
    assert [row["title"] for row in home.brief()["your_day"]] == ["Chess", "Pottery"]
    assert len(sent(home, "reminder")) == 2
    assert "Pottery" not in stored(home)


def test_a_meeting_stops_clashing_once_it_is_free_and_a_visit_of_days_never_does():
    home = watching()
    meeting(home, "1h")
    meeting(home, "1h", "e2")
    meeting(home, "10m", "visit", lasts="3d")
    home.advance("5m")
    assert needs(home) == ["Meeting e1 and Meeting e2 clash at 01:00"]
    change(home, free=True)
    home.advance("5m")
    assert (needs(home), len(home.brief()["your_day"])) == ([], 3)


def test_a_held_prep_is_sent_with_the_room_of_now():
    home = watching('quiet_hours = "22:00-07:00"')
    home.reply(important=["e1"])
    meeting(home, "8h", others=BOB)
    change(home, location="Room 4")
    home.advance("6h")
    change(home, location="Room 9")
    home.advance("90m")
    (prep,) = home.records("delivery", kind="prep")
    assert prep["text"].endswith("\nRoom 9") and "Room 4" not in prep["text"]


def test_a_prep_loses_only_its_sentences_about_a_former_place():
    prep = "Go to Room 4. Bring the plan of Room 41."
    written = f"Review at 10:00\n{prep}\nRoom 4"
    assert still_true(prep, written, "Room 4", "") == prep
    assert still_true(prep, written, "Room 9", "") == "Bring the plan of Room 41."


def test_sources_are_unread_until_checked_after_a_start_in_a_new_zone_and_while_they_fail():
    home = watching()

    def unread_after(span):
        home.advance(span)
        return home.brief()["unread"]

    assert (unread_after("1m"), unread_after("2m")) == (["mail", "calendar"], [])
    home.do("crash")
    assert (unread_after("1m"), unread_after("2m")) == (["mail", "calendar"], [])
    home.command(Visit("Asia/Tokyo"))
    assert (unread_after("1s"), unread_after("6m")) == (["calendar"], [])
    home.do("outage", "1h", source="work")
    assert unread_after("6m") == ["calendar"]
