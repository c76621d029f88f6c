import random
import re
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest

from watchbill.times.cron import count_cron_times, cron_times, last_cron_times, parse_cron, schedule_times
from watchbill.times.upgrading import spell_out_schedule

CLOCK_CHANGES = [
    ("America/New_York", "2027-03-13"),
    ("America/New_York", "2027-11-06"),
    ("Australia/Lord_Howe", "2027-04-02"),
    ("Australia/Lord_Howe", "2027-10-01"),
    ("America/Havana", "2027-03-13"),
    ("America/Havana", "2027-11-06"),
    ("Antarctica/Troll", "2027-10-30"),
    ("Pacific/Chatham", "2027-04-02"),
    ("Pacific/Chatham", "2027-09-24"),
]


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("0 0 L * *", ["01-31", "02-28", "03-31"]),
        ("0 0 LW * *", ["01-29", "02-26", "03-31"]),
        ("0 0 * * 5L", ["01-29", "02-26", "03-26"]),
        ("0 0 * * mon#2", ["01-11", "02-08", "03-08"]),
        ("0 0 * * 7", ["01-03", "01-10", "01-17"]),
        ("0 0 * * 6-7", ["01-02", "01-03", "01-09"]),
        ("0 0 13 * fri", ["01-08", "01-13", "01-15"]),
        ("0 0 */2 * fri", ["01-15", "01-29", "02-05"]),
        ("0 0 30 2 mon", ["02-01", "02-08", "02-15"]),
        ("@Monthly", ["02-01", "03-01", "04-01"]),
        ("every 2d", ["01-03", "01-05", "01-07"]),
    ],
)
def test_days_match_as_in_debian_cron(text, days):
    times = schedule_times(text, UTC, datetime(2027, 1, 1, tzinfo=UTC))
    assert [f"{instant:%m-%d}" for instant in islice(times, 3)] == days


@pytest.mark.parametrize(
    "text",
    ["", "@reboot", "* * * *", "* * * * * *", "60 * * * *", "*/0 * * * *", "0 0 31 4 *", "0 0 30 2 */2"],
)
def test_a_malformed_or_impossible_expression_is_refused(text):
    with pytest.raises(ValueError, match=r"cron|Correct|never fire"):
        parse_cron(text)


@pytest.mark.parametrize(("zone", "day"), CLOCK_CHANGES)
@pytest.mark.parametrize(
    ("expression", "minutes", "hours"),
    [
        ("*/15 * * * *", range(0, 60, 15), range(24)),
        ("0 * * * *", [0], range(24)),
        ("30 */2 * * *", [30], range(0, 24, 2)),
        ("*/15 3 * * *", range(0, 60, 15), [3]),
    ],
)
def test_a_wildcard_follows_the_wall_clock_through_a_clock_change(zone, day, expression, minutes, hours):
    start, zone = datetime.fromisoformat(f"{day}T00:00Z"), ZoneInfo(zone)
    quarters = [start + timedelta(minutes=15 * number) for number in range(1, 4 * 72)]
    expected = [
        at for at in quarters if (wall := at.astimezone(zone)).minute in minutes and wall.hour in hours
    ]
    assert list(takewhile(lambda at: at <= quarters[-1], cron_times(expression, zone, start))) == expected


@pytest.mark.parametrize(("zone", "day"), CLOCK_CHANGES)
@pytest.mark.parametrize("expression", ["0,30 0-3 * * *", "*/20 * * * *"])
def test_the_next_slot_is_the_same_from_wherever_it_is_asked(zone, day, expression):
    start, zone = datetime.fromisoformat(f"{day}T00:00Z"), ZoneInfo(zone)
    slots = list(islice(cron_times(expression, zone, start), 200))
    for after in (start + timedelta(minutes=10 * number) for number in range(6 * 48)):
        assert next(cron_times(expression, zone, after)) == next(slot for slot in slots if slot > after)


def assert_counted_as_walked(expression, zone, start, span, unit):
    """Between random bounds, of which many fall on a slot."""
    slots = list(takewhile(lambda at: at <= start + span, cron_times(expression, zone, start)))
    draw = random.Random(1)
    for _ in range(40):
        after, through = sorted(start + unit * draw.randrange(span // unit) for _ in range(2))
        through += timedelta(microseconds=draw.choice([0, 0, -1, 1]))
        walked = [slot for slot in slots if after < slot <= through]
        assert count_cron_times(expression, zone, after, through) == len(walked)
        assert last_cron_times(expression, zone, after, through, 30) == walked[-30:]


@pytest.mark.parametrize(("zone", "day"), [*CLOCK_CHANGES, ("Pacific/Apia", "2011-12-29")])
def test_slots_are_counted_exactly_across_a_clock_change(zone, day):
    start = datetime.fromisoformat(f"{day}T00:00Z")
    for expression in ("*/15 * * * *", "0,30 0-3 * * *", "30 2 * * *", "*/20 2 * * *", "@daily"):
        assert_counted_as_walked(
            parse_cron(expression), ZoneInfo(zone), start, timedelta(days=3), timedelta(minutes=15)
        )


@pytest.mark.parametrize("expression", ["30 2 * * 0", "0 9 LW * *", "0 0 13 * fri", "0 */6 * 2,10 0L"])
def test_slots_are_counted_exactly_over_years(expression):
    start = datetime(2027, 1, 1, tzinfo=UTC)
    assert_counted_as_walked(
        expression, ZoneInfo("Europe/Berlin"), start, timedelta(days=1_100), timedelta(hours=1)
    )


def first_slots(expression):
    return list(islice(cron_times(expression, UTC, datetime(2027, 1, 1, tzinfo=UTC)), 40))


@pytest.mark.parametrize(
    ("pasted", "clean"),
    [
        ("0 9 * * SAT-SUN", "0 9 * * 6,0"),
        ("0 9 * * fri-mon", "0 9 * * 0,1,5,6"),
        ("0 9 * * Mon-Sun", "0 9 * * *"),
        ("0 9 * * 7-1,wed", "0 9 * * 0,1,3"),
        ("0 9 * * fri-tue/2", "0 9 * * 5,0,2"),
        ("0 9 1 nov-feb *", "0 9 1 1,2,11,12 *"),
        ("0 9 * Sept Tues-Friday", "0 9 * 9 2-5"),
        ("0 9 ? * Monday#2", "0 9 * * 1#2"),
        ("0 9 */100,1-7 * MON", "0 9 * * 1#1"),
        ("0 9 15 * ?", "0 9 15 * *"),
        ("0 9, 17 * * mon – fri", "0 9,17 * * 1-5"),
        ("`0\u00a09\t* * *`", "0 9 * * *"),
        ("0 9 * * *  # each morning", "0 9 * * *"),
        ("*/60 */24 * */12 */7", "0 0 * 1 0"),
    ],
)
def test_a_pasted_expression_fires_like_a_clean_one(pasted, clean):
    assert first_slots(parse_cron(pasted)) == first_slots(clean)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("0 22-2 * * *", "write 22-23,0-2"),
        ("0 22-4/2 * * *", "write 22,0,2,4"),
        ("0 0 28-3 * *", "write 28-31,1-3"),
        ("0 0 9 ? * MON-FRI", "Leave out seconds"),
        ("0 9 * * * /usr/bin/backup", "a command at the end"),
        ("CRON_TZ=Europe/Berlin 0 9 * * *", "set timezone"),
        ("H 9 * * *", "set jitter"),
        ("@every 1h", 'every = "1h"'),
        ("0 9 * * monkey", "is not a day-of-week"),
        ("0 9 * * sat-sun/0", "is not a day-of-week"),
        ("0 9 L-2 * *", "is not a day-of-month"),
    ],
)
def test_a_pasted_expression_that_is_ambiguous_is_refused_with_the_fix(text, fix):
    with pytest.raises(ValueError, match=re.escape(fix)):
        parse_cron(text)


@pytest.mark.parametrize(
    "text",
    ["*/90 * * * *", "5,0-30/45 * * * *", "0 */36 * * *", "0 0 */45 * *", "0 0 1 2/18 *", "0 0 * * */14"],
)
def test_a_step_past_its_range_is_refused_and_a_stored_one_keeps_its_slots(text):
    with pytest.raises(ValueError, match="larger than its range"):
        parse_cron(text)
    spell_out_schedule(declared := {"cron": text})
    assert first_slots(parse_cron(declared["cron"])) == first_slots(text)


@pytest.mark.parametrize(
    ("text", "stored"),
    [("1 month", "30d"), ("3mo", "90d"), ("1 Year", "365d"), ("1y 2d", "367d"), ("1M", "1m")],
)
def test_a_period_in_months_or_years_is_refused_and_a_stored_one_keeps_its_length(text, stored):
    with pytest.raises(ValueError, match="cron"):
        schedule_times(f"every {text}", UTC, datetime(2027, 1, 1, tzinfo=UTC))
    spell_out_schedule(declared := {"every": text})
    assert declared == {"every": stored}
