"""Events as Outlook, iCloud, Google and home-made feeds write them."""

import pytest

from tests.adapters.test_calendars import NOON, agenda

FREE = "X-MICROSOFT-CDO-BUSYSTATUS:FREE"
OUTLOOK = "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"
ZOOM = "https://acme.zoom.us/j/5?pwd=a&region=eu"


def days(*events):
    found = agenda(*events, days=30)
    assert not found.unreadable
    return [meeting.start.day for meeting in found.meetings]


@pytest.mark.parametrize(
    ("properties", "shown"),
    [
        *(
            (f"SUMMARY:{word} Budget|{FREE}", False)
            for word in ("Canceled:", "Abgesagt:", "Annulé\u00a0:", "Отменено:", "已取消：", "Declined:")
        ),
        ("SUMMARY:Cancelled: claim the flight's refund", True),
        (f"SUMMARY:Project: Budget|{FREE}", True),
        ("ATTENDEE;EMAIL=ANA@example.com;PARTSTAT=DECLINED:/a1/principal/", False),
        ("ATTENDEE;PARTSTAT=DECLINED:mailto:ana%2Bclub@example.com", False),
        ("ATTENDEE;EMAIL=bo@example.com;PARTSTAT=DECLINED:urn:uuid:1", True),
        (
            "ATTENDEE;PARTSTAT=DECLINED:mailto:ana+a@example.com|ATTENDEE;PARTSTAT=ACCEPTED:mailto:ana@example.com",
            True,
        ),
    ],
)
def test_only_what_is_cancelled_or_declined_is_left_out(properties, shown):
    assert bool(days(f"UID:a|{NOON}|{properties}")) == shown


def test_a_guest_is_known_by_the_email_parameter():
    people = "ORGANIZER;EMAIL=ana@example.com:/a/|ATTENDEE;EMAIL=bo@example.com:/b/"
    assert agenda(f"UID:a|{NOON}|{people}").meetings[0].others == ("bo@example.com",)


@pytest.mark.parametrize(
    ("properties", "free"), [("TRANSP:transparent", True), (FREE, True), ("TRANSP:OPAQUE", False)]
)
def test_an_event_may_take_no_time(properties, free):
    assert agenda(f"UID:a|{NOON}|{properties}").meetings[0].free == free


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        (f"UNTIL=20270314T230000Z|{OUTLOOK}", [1, 8, 15]),
        (f"UNTIL=20270314T110000Z|{OUTLOOK}", [1, 8, 15]),
        (f"UNTIL=20270315T070000Z|{OUTLOOK}", [1, 8, 15]),
        ("UNTIL=20270314T235959Z", [1, 8]),
        ("UNTIL=20270315T035959Z", [1, 8]),
        ("UNTIL=20270315|EXDATE;TZID=America/Chicago:20270308T000000", [1, 15]),
        (f"UNTIL=20270315|EXDATE:20270307T230000Z|{OUTLOOK}", [1, 15]),
    ],
)
def test_an_all_day_series_ends_and_pauses_on_the_days_meant(rest, expected):
    assert days(f"UID:a|DTSTART;VALUE=DATE:20270301|RRULE:FREQ=WEEKLY;{rest}") == expected


def test_a_moved_day_of_an_all_day_series_is_listed_once():
    series = f"UID:a|DTSTART;VALUE=DATE:20270301|RRULE:FREQ=WEEKLY;COUNT=2|{OUTLOOK}"
    assert days(series, "UID:a|RECURRENCE-ID:20270307T230000Z|DTSTART;VALUE=DATE:20270309") == [1, 9]


@pytest.mark.parametrize(
    "start", [NOON, "DTSTART:20270301T120000", "DTSTART;TZID=Asia/Tokyo:20270301T200000"]
)
def test_a_timed_series_that_ends_on_a_date_has_that_day(start):
    assert days(f"UID:a|{start}|RRULE:FREQ=WEEKLY;UNTIL=20270308") == [1, 8]


def test_outlooks_midnight_to_midnight_is_all_day():
    times = "DTSTART;TZID=Asia/Tokyo:20270301T000000|DTEND;TZID=Asia/Tokyo:20270302T000000"
    assert [str(it.start) for it in agenda(f"UID:a|{times}|{OUTLOOK}").meetings] == ["2027-03-01"]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("SUMMARY:Pottery|DTSTART:20270302T120000Z", [1, 2]),
        (f"SUMMARY:Chess|{NOON}", [1, 1]),
        ("SUMMARY:Chess|DTSTART:20270302T120000Z|SEQUENCE:1", [1, 2]),
        ("SUMMARY:Chess|DTSTART:20270302T120000Z|RRULE:FREQ=DAILY;COUNT=2", [1, 2, 3]),
        ("SUMMARY:Pottery|DTSTART:20270302T120000Z|SEQUENCE:1", [2]),
        (f"SUMMARY:Pottery|{NOON}", [1]),
    ],
)
def test_events_that_share_a_uid_are_all_listed_unless_one_revises_the_other(second, expected):
    assert days(f"UID:a|SUMMARY:Pottery|{NOON}", f"UID:a|{second}") == expected


@pytest.mark.parametrize(
    ("properties", "link"),
    [
        ("DESCRIPTION:To cancel: https://dentist.example/cancel/1", ""),
        ("LOCATION:https://maps.example/harbour|URL:https://zoom.us/rec/share/1", ""),
        ("DESCRIPTION:https://evil.example/zoom.us/j/1 https://zoom.us@evil.example/j/1", ""),
        (f"URL:https://docs.example/agenda|DESCRIPTION:https://zoom.us/u/a or {ZOOM}.", ZOOM),
        (f'DESCRIPTION:<a href="{ZOOM.replace("&", "&amp;")}">Join</a>', ZOOM),
        (
            "DESCRIPTION:https://www.google.com/url?q=https://zoom.us/j/5?pwd%3Da&sa=D",
            "https://zoom.us/j/5?pwd=a",
        ),
        ("DESCRIPTION:https://urldefense.com/v3/__https://zoom.us/j/5__;!!a$", "https://zoom.us/j/5"),
        (
            "DESCRIPTION:https://urldefense.proofpoint.com/v2/url?u=https-3A__zoom.us_j_5&d=a",
            "https://zoom.us/j/5",
        ),
        ("DESCRIPTION:https://a.example/agenda Join the call: https://b.example/1", "https://b.example/1"),
        ("LOCATION:https://cloud.example/call/a1", "https://cloud.example/call/a1"),
        (
            "CONFERENCE;FEATURE=CHAT:https://a.example/|CONFERENCE;FEATURE=VIDEO,MODERATOR:https://b.example/"
            "|CONFERENCE;FEATURE=AUDIO,VIDEO:https://c.example/",
            "https://c.example/",
        ),
    ],
)
def test_join_is_the_call_and_no_other_link(properties, link):
    assert agenda(f"UID:a|{NOON}|{properties}").meetings[0].link == link
