from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from watchbill.times import wording
from watchbill.times.parsing import (
    Window,
    after_duration,
    in_utc,
    parse_duration,
    parse_period,
    parse_time_of_day,
    parse_zone,
)


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("15 min", 900), ("1h30m", 5400), ("1.5 days", 129_600)]
)
def test_durations_read_as_people_type_them(text, seconds):
    span = timedelta(seconds=seconds)
    assert parse_duration(text) == parse_duration(wording.duration(span)) == span


@pytest.mark.parametrize("text", ["", "30", "1:30", "soon", "-5m", "999999d", "nan", "inf"])
def test_a_duration_needs_a_unit_and_a_sane_size(text):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(text)


@pytest.mark.parametrize(
    ("text", "expected"), [("8:30 pm", time(20, 30)), ("12am", time()), ("24:00", time())]
)
def test_times_of_day_read_on_either_clock(text, expected):
    assert parse_time_of_day(text) == expected


def test_a_zone_is_named_in_any_case_and_is_never_the_machines():
    assert parse_zone("america/new york") == "America/New_York"
    with pytest.raises(ValueError, match="not a time zone"):
        parse_zone("localtime")


@pytest.mark.parametrize(("wall", "expected"), [("2027-03-28 02:30", "01:00"), ("2027-10-31 02:30", "00:30")])
def test_a_removed_time_is_the_gaps_end_and_a_repeated_one_the_first(wall, expected):
    assert f"{in_utc(datetime.fromisoformat(wall), ZoneInfo('Europe/Berlin')):%H:%M}" == expected


def test_a_window_may_cross_midnight_and_leaves_out_its_end():
    window = Window.parse("22:00-02:00")
    held = [hour for hour in range(24) if window.holds(datetime(2027, 3, 1, hour, tzinfo=UTC), UTC)]
    assert held == [0, 1, 22, 23]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 month", "2028-02-29 09:00"),
        ("3 months", "2028-04-30 09:00"),
        ("1 year 11 months 2h", "2029-12-31 11:00"),
        ("P1M", "2028-02-29 09:00"),
        ("P1Y11MT2H", "2029-12-31 11:00"),
        ("PT1M", "2028-01-31 09:01"),
        ("90 days", "2028-04-30 10:00"),
    ],
)
def test_a_wait_in_months_or_years_follows_the_calendar(text, expected):
    zone = ZoneInfo("Europe/Berlin")
    end = after_duration(text, datetime(2028, 1, 31, 8, tzinfo=UTC), zone)
    assert f"{end.astimezone(zone):%Y-%m-%d %H:%M}" == expected


@pytest.mark.parametrize(
    ("start", "expected"),
    [("2027-02-28 01:30Z", "2027-03-28 01:00Z"), ("2027-08-31 00:30Z", "2027-10-31 00:30Z")],
)
def test_a_wait_in_months_ends_at_a_gaps_end_or_in_the_first_of_a_repeated_hour(start, expected):
    start, expected = datetime.fromisoformat(start), datetime.fromisoformat(expected)
    end = after_duration(f"{expected.month - start.month} months", start, ZoneInfo("Europe/Berlin"))
    assert (type(end), end) == (datetime, expected)


@pytest.mark.parametrize(
    ("iso", "usual"),
    [("PT1H30M", "90m"), ("p2w", "14d"), ("PT0,5S", "0.5s"), ("P0D", "0"), ("P1Y1M1DT1M", "396d 1m")],
)
def test_an_iso_duration_is_a_duration(iso, usual):
    span = parse_duration(iso)
    assert (type(span), span) == (timedelta, parse_duration(usual))


@pytest.mark.parametrize(
    "text", ["P", "PT", "P1", "P1H", "P0.5M", "P1D/P2D", "-P1D", "P101Y", "P999999999Y", "P4294967297D"]
)
def test_a_broken_or_huge_iso_duration_is_refused(text):
    with pytest.raises(ValueError, match="duration"):
        parse_duration(text)


def test_a_period_takes_iso_minutes_but_not_iso_months():
    assert parse_period("PT1M") == timedelta(minutes=1)
    with pytest.raises(ValueError, match="no fixed length"):
        parse_period("P1M")
