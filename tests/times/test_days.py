import subprocess
import sys
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from watchbill.times import wording
from watchbill.times.days import days_from, months_after, weekday_before

MONDAY = date(2027, 3, 1)


def test_the_weekday_before_a_day_is_never_that_day():
    assert [weekday_before(MONDAY, each) for each in (0, 6)] == [date(2027, 2, 22), date(2027, 2, 28)]


def test_a_range_of_days_holds_both_ends():
    assert [each.day for each in days_from(date(2028, 2, 28), date(2028, 3, 1))] == [28, 29, 1]
    assert days_from(MONDAY, MONDAY) == [MONDAY]


def test_days_come_back_as_plain_dates():
    found = [months_after(MONDAY, 1), weekday_before(MONDAY, 0), *days_from(MONDAY, MONDAY)]
    assert {type(each) for each in found} == {date}


@pytest.mark.parametrize(
    ("instant", "expected"),
    [
        ("2027-03-01 08:00Z", "09:00"),
        ("2027-03-01 23:30Z", "Tue 2 Mar 00:30"),
        ("2027-12-31 23:30Z", "Sat 1 Jan 2028 00:30"),
    ],
)
def test_a_moment_names_its_day_and_year_only_where_they_differ(instant, expected):
    now = datetime(2027, 3, 1, 12, tzinfo=UTC)
    assert wording.moment(datetime.fromisoformat(instant), ZoneInfo("Europe/Berlin"), now) == expected


def test_a_heading_spells_the_day_out():
    assert wording.day_in_full(MONDAY) == "Monday, 1 March"


def test_pendulum_is_not_imported_before_it_is_needed():
    program = "import sys, watchbill.cli, watchbill.service.process; sys.exit('pendulum' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
