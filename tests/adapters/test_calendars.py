from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from watchbill.adapters.calendars import agendas, components, limits, open_calendar, parsing
from watchbill.adapters.calendars.parsing import parse_agenda
from watchbill.cli.samples import write_samples
from watchbill.config.sources import CalendarConfig
from watchbill.values import Failure

ZONE = ZoneInfo("America/New_York")
START = datetime(2027, 3, 1, tzinfo=ZONE)
NOON = "DTSTART:20270301T120000Z"


def text_of(*events, head=""):
    body = "".join("BEGIN:VEVENT\n" + event.replace("|", "\n") + "\nEND:VEVENT\n" for event in events)
    return f"\ufeffBEGIN:VCALENDAR\n{head}{body}END:VCALENDAR\n".encode()


def agenda(*events, head="", days=1):
    return parse_agenda(
        text_of(*events, head=head), START, START + timedelta(days=days), ZONE, ["Ana@example.com"]
    )


def spy(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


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
        f"{NOON}|RRULE:FREQ=HOURLY;BYHOUR=9,10,11;BYSETPOS=2",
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


@pytest.mark.parametrize(
    ("properties", "online"),
    [
        ("DESCRIPTION:Join<https://teams.microsoft.com/l/meetup-join/19%3ameeting_a1/0>", True),
        ("DESCRIPTION:https://x.safelinks.example/?url=https%3A%2F%2Fus02web.zoom.us%2Fj%2F123", True),
        ("LOCATION:meet.google.com/abc-defg-hij", True),
        ("URL:https://acme.webex.com/acme/j.php?MTID=1", True),
        ("LOCATION:https://meet.jit.si/Planning", True),
        ("LOCATION:Microsoft Teams-Besprechung", True),
        ("CONFERENCE;VALUE=URI:https://calls.example/1", True),
        ("X-MICROSOFT-SKYPETEAMSMEETINGURL:", False),
        ("DESCRIPTION:Tickets at https://example.com/meet/1", False),
        ("DESCRIPTION:Watch https://zoom.us/rec/share/1 and get https://zoom.us/download", False),
        ("URL:https://teams.microsoft.com/l/message/1|SUMMARY:Update Microsoft Teams", False),
        ("URL:https://www.meetup.com/chess/|LOCATION:https://notzoom.us/j/1", False),
    ],
)
def test_a_meeting_is_online_if_it_has_a_call_and_not_for_any_link(properties, online):
    assert agenda(f"UID:a|{NOON}|{properties}").meetings[0].online == online


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;BYMONTH=2;BYYEARDAY=1",
        "FREQ=HOURLY;INTERVAL=168;BYDAY=TU",
        "FREQ=WEEKLY;BYDAY=MO;BYSETPOS=2",
    ],
)
def test_a_rule_that_never_matches_is_stopped_named_and_not_tried_again(monkeypatch, rule):
    monkeypatch.setattr(limits, "MAX_SERIES_SECONDS", 0.1)
    raw, runaways = text_of(f"UID:bad|{NOON}|RRULE:{rule}", f"UID:good|{NOON}"), set()
    expansions = spy(monkeypatch, parsing, "time_bound")
    for _ in range(2):
        found = parse_agenda(raw, START, START + timedelta(days=1), ZONE, [], runaways)
        assert [meeting.id for meeting in found.meetings] == ["good"]
        assert found.unreadable[0].startswith("bad: its rule")
    assert len(expansions) == 3


def test_a_custom_zone_outlives_the_parsing_of_another_calendar(monkeypatch):
    def zone(offset):
        rule = f"DTSTART:16010101T000000\nTZOFFSETFROM:+0{offset}00\nTZOFFSETTO:+0{offset}00"
        return f"BEGIN:VTIMEZONE\nTZID:Custom\nBEGIN:STANDARD\n{rule}\nEND:STANDARD\nEND:VTIMEZONE\n"

    def check_after_another_calendar(*_):
        monkeypatch.undo()
        agenda(event, head=zone(3))

    event = "UID:a|DTSTART;TZID=Custom:20270201T120000|RRULE:FREQ=DAILY"
    monkeypatch.setattr(parsing, "check_event", check_after_another_calendar)
    assert agenda(event, head=zone(1)).meetings[0].start.hour == 11


OLD = "DTSTART:20200106T120000Z"


@pytest.mark.parametrize(
    "events",
    [
        [f"{OLD}|DTEND:20280101T120000Z"],
        [f"{OLD}|DURATION:P500W"],
        ["DTSTART:20270220T120000Z|DURATION:P9DT10H"],
        [f"{OLD}|RRULE:FREQ=WEEKLY;COUNT=999"],
        [f"{OLD}|RRULE:FREQ=WEEKLY;UNTIL=20270301T120000Z"],
        [f"{OLD}|DTEND:20200401T120000Z|RRULE:FREQ=YEARLY;UNTIL=20270106T120000Z"],
        [f"{OLD}|RDATE:20270301T120000Z"],
        [f"{OLD}|RRULE:FREQ=DAILY;UNTIL=20200201T000000Z", f"RECURRENCE-ID:20200107T120000Z|{NOON}"],
        ["DTSTART:20300107T120000Z|RRULE:FREQ=DAILY", f"RECURRENCE-ID:20300108T120000Z|{NOON}"],
    ],
)
def test_a_series_from_far_away_that_reaches_the_day_is_read(events):
    assert len(agenda(*(f"UID:a|{event}" for event in events)).meetings) == 1


def test_events_far_from_the_day_are_not_parsed(monkeypatch):
    parsed = spy(monkeypatch, components, "_event")
    far = [
        OLD,
        f"{OLD}|DURATION:PT1H",
        f"{OLD}|RRULE:FREQ=DAILY;UNTIL=20210101",
        "DTSTART;VALUE=DATE:20300101",
    ]
    found = agenda(*(f"UID:{number}|{event}" for number, event in enumerate([NOON, *far])))
    assert len(found.meetings) == len(parsed) == 1


def test_an_unchanged_calendar_is_not_parsed_again_as_the_window_moves(tmp_path, monkeypatch):
    parses, path = spy(monkeypatch, agendas, "parse_agenda"), tmp_path / "work.ics"
    source = open_calendar(CalendarConfig(ics=path))

    def titles(hours, title, stamp):
        path.write_bytes(text_of(f"UID:a|{NOON}|SUMMARY:{title}|DTSTAMP:20270301T00000{stamp}Z"))
        return [it.title for it in source.read(START, START + timedelta(hours=hours), ZONE, []).meetings]

    assert (titles(6, "Lunch", 1), titles(8, "Lunch", 2), len(parses)) == ([], ["Lunch"], 1)
    assert titles(8, "Tapas", 2) == ["Tapas"]
