from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from watchbill.adapters.calendars import open_calendar
from watchbill.adapters.calendars.parsing import parse_agenda
from watchbill.cli.samples import write_samples
from watchbill.config.sources import CalendarConfig
from watchbill.values import Failure

ZONE = ZoneInfo("America/New_York")
START = datetime(2027, 3, 1, tzinfo=ZONE)
NOON = "DTSTART:20270301T120000Z"


def agenda(*events, head="", days=1):
    body = "".join("BEGIN:VEVENT\n" + event.replace("|", "\n") + "\nEND:VEVENT\n" for event in events)
    raw = f"\ufeffBEGIN:VCALENDAR\n{head}{body}END:VCALENDAR\n".encode()
    return parse_agenda(raw, START, START + timedelta(days=days), ZONE, ["Ana@example.com"])


@pytest.mark.parametrize(
    ("start", "head", "hour"),
    [
        ("DTSTART", "", 14),
        ("DTSTART", "X-WR-TIMEZONE:Europe/Berlin\n", 8),
        ("DTSTART;TZID=Pacific Standard Time", "", 17),
        ('DTSTART;TZID="(UTC-06:00) Central Time (US & Canada)"', "", 15),
        ('DTSTART;TZID="(GMT+01:00) Bern, Berlin"', "", 8),
    ],
)
def test_times_are_placed_in_their_zone(start, head, hour):
    (meeting,) = agenda(f"UID:a|{start}:20270301T090000", head=head).meetings
    assert meeting.start == datetime(2027, 3, 1, hour, tzinfo=UTC)


def test_each_calendar_has_its_own_custom_zones():
    for offset in (1, 3):
        rule = f"DTSTART:16010101T000000\nTZOFFSETFROM:+0{offset}00\nTZOFFSETTO:+0{offset}00"
        head = f"BEGIN:VTIMEZONE\nTZID:Custom\nBEGIN:STANDARD\n{rule}\nEND:STANDARD\nEND:VTIMEZONE\n"
        (meeting,) = agenda("UID:a|DTSTART;TZID=Custom:20270301T120000", head=head).meetings
        assert meeting.start.hour == 12 - offset


def test_all_day_events_stay_on_their_date():
    (meeting,) = agenda("UID:a|DTSTART;VALUE=DATE:20270228|RRULE:FREQ=DAILY").meetings
    assert (meeting.start, meeting.end) == (date(2027, 3, 1), date(2027, 3, 2))


def test_a_moved_occurrence_keeps_its_id_and_called_off_ones_are_left_out():
    series = f"UID:a|{NOON}|RRULE:FREQ=DAILY|EXDATE:20270302T120000Z"
    (moved,) = agenda(
        series,
        "UID:a|RECURRENCE-ID:20270301T120000Z|DTSTART:20270301T150000Z",
        "UID:a|RECURRENCE-ID:20270303T120000Z|DTSTART:20270303T120000Z|STATUS:CANCELLED",
        f"UID:b|{NOON}|ATTENDEE;PARTSTAT=DECLINED:MAILTO:ana@example.com",
        days=3,
    ).meetings
    assert (moved.id, moved.start.hour) == (agenda(series).meetings[0].id, 15)


@pytest.mark.parametrize(
    ("properties", "link"),
    [
        ("URL:javascript:alert(1)|LOCATION:http://a.example/", ""),
        ("DESCRIPTION:See https://a.example/x then https://meet.example/y.", "https://meet.example/y"),
        ("CONFERENCE;VALUE=URI:https://a.example/x|URL:https://b.example/", "https://a.example/x"),
    ],
)
def test_only_https_links_are_joined(properties, link):
    assert agenda(f"UID:a|{NOON}|{properties}").meetings[0].link == link


@pytest.mark.parametrize(
    "bad",
    [
        "DTSTART:soon",
        "SUMMARY:No start",
        "DTSTART;TZID=Nowhere:20270301T090000",
        f"{NOON}|RRULE:FREQ=SECONDLY",
        f"{NOON}|RRULE:FREQ=HOURLY;BYMONTH=2;BYYEARDAY=1",
        f"{NOON}|RRULE:FREQ=DAILY;INTERVAL=0",
        f"{NOON}|RRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30",
    ],
)
def test_a_bad_event_is_named_and_skipped(bad):
    found = agenda(f"UID:bad|{bad}", f"UID:good|{NOON}")
    assert [meeting.id for meeting in found.meetings] == ["good"]
    assert found.unreadable[0].startswith("bad: ")


@pytest.mark.parametrize("raw", [b"", b"<html>Sign in</html>", b"BEGIN:VCALENDAR\nBEGIN:VEVENT\n"])
def test_nonsense_is_a_failure(raw):
    with pytest.raises(Failure, match="iCalendar"):
        parse_agenda(raw, START, START, ZONE, [])


@pytest.mark.parametrize("hour", [0, 12, 23])
def test_the_sample_meetings_are_today_and_ahead_and_clash(tmp_path, hour):
    now = START.replace(hour=hour, minute=20)
    write_samples(tmp_path, now, ZONE)
    source = open_calendar(CalendarConfig(ics=tmp_path / "calendar.ics"))
    birthday, review, dentist = source.read(START, START + timedelta(days=1), ZONE, []).meetings
    assert birthday.all_day and review.link and review.others
    assert now < review.start < dentist.start < review.end
