"""`brief --day`, and the brief before its first check."""

from datetime import date, timedelta

import pytest

from tests.adapters.test_calendars import text_of
from tests.support.cli import eventually, serving, watchbill
from tests.support.page import Person
from watchbill.service.address import owner_token
from watchbill.times import wording
from watchbill.times.days import parse_day

CONFIG = 'timezone = "UTC"\n[calendars.work]\nics = "work.ics"\n'
EVENTS = (
    "UID:a|SUMMARY:Night train|DTSTART:20400305T220000Z|DTEND:20400306T063000Z",
    "UID:b|SUMMARY:Breakfast|DTSTART:20400306T060000Z|DTEND:20400306T070000Z",
    "UID:c|SUMMARY:Walk|DTSTART;VALUE=DATE:20200101|RRULE:FREQ=DAILY;UNTIL=20391231",
)


@pytest.fixture
def home(tmp_path):
    (tmp_path / "watchbill.toml").write_text(CONFIG)
    (tmp_path / "work.ics").write_bytes(text_of(*EVENTS))
    return tmp_path


@pytest.mark.parametrize(
    ("text", "day"), [(" Tomorrow", 4), ("wed", 3), ("Tuesday", 9), ("2027-3-5", 5), ("yesterday", 2)]
)
def test_a_day_is_read_as_people_type_it(text, day):
    assert parse_day(text, date(2027, 3, 3)) == date(2027, 3, day)


@pytest.mark.parametrize("text", ["", "t", "2027-02-30", "9999-12-31", "3/4"])
def test_what_is_no_day_is_refused(text):
    with pytest.raises(ValueError, match="is not a day"):
        parse_day(text, date(2027, 3, 3))


@pytest.mark.parametrize(
    ("start", "end", "shown"),
    [
        ("03-02T22:00", "03-03T06:30", ("22:00", "Wed 06:30")),
        ("03-02T22:00", "03-03T00:00", ("22:00", "24:00")),
        ("02-20T09:00", "03-02T11:00", ("20 Feb", "11:00")),
    ],
)
def test_a_time_on_another_day_names_it(start, end, shown):
    assert wording.hours(f"2027-{start}:00+01:00", f"2027-{end}:00+01:00", "2027-03-02") == shown


def test_a_far_day_is_read_with_the_service_down_and_an_unreadable_calendar_is_named(home):
    (home / "watchbill.toml").write_text(f'{CONFIG}[calendars.lost]\nics = "lost.ics"\n')
    shown = watchbill(home, "brief", "--day", "2040-03-06").stdout
    assert "Mon 22:00–06:30" in shown and "Night train and Breakfast clash at 06:00" in shown
    empty = watchbill(home, "brief", "--day", "2040-04-01").stdout
    assert "lost cannot be read" in empty and "Not known" in empty and "No meetings" not in empty


def test_a_service_shows_today_before_its_first_check_and_links_to_tomorrow(home):
    with serving(home) as service, Person(service.url) as person:
        eventually(lambda: watchbill(home, "brief", "--json").json()["on"])
        today = person.sign_in(owner_token(home))
        assert "Walk" in today.text and "Has not checked yet" in today.text
        assert "/?day=tomorrow" in today.links
        assert "Mon 22:00" in person.open("/?day=2040-03-06").text
        assert "is not a day" in person.open("/?day=soon").text
        tomorrow = watchbill(home, "brief", "--day", "tomorrow", "--json").json()
    assert tomorrow["day"] == str(date.fromisoformat(tomorrow["today"]) + timedelta(days=1))
    assert [row["title"] for row in tomorrow["your_day"]] == ["Walk"]
