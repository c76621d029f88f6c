from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from watchbill.errors import InputError
from watchbill.explaining.periods import parse_asked

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime.fromisoformat("2027-03-03T11:30:20Z")
"""A Wednesday, 12:30 in Berlin."""
MEANINGS = {
    "03-03 09:00": (
        "09:00",
        "9:00",
        "9",
        " 9AM ",
        "9 a.m.",
        "9.00",
        "9h00",
        "at 9am",
        "today 09:00",
        "09:00:30",
    ),
    "03-02 21:00": ("21:00", "9pm", "Yesterday 9 PM", "9pm yesterday", "tue 21:00", "Tuesday, at 9pm"),
    "03-01 09:00": (
        *("2027-03-01 09:00", "2027-03-01 9:00", "2027-03-01 9am", "2027-03-01T08:00:00Z"),
        *("2027-03-01t10:00+02:00", "Mon 1 Mar 09:00", "March 1, 2027 9am", "1 march 9am"),
    ),
    "03-03 10:30": ("2h ago", "2 hours ago"),
    "03-03 12:30": ("now",),
    "03-03 14:00": ("in 90m", "today 2pm"),
    "03-04 12:00": ("tomorrow noon",),
    "02-24 09:00": ("last wednesday 9am",),
}


@pytest.mark.parametrize(
    ("text", "meant"), [(text, key) for key, texts in MEANINGS.items() for text in texts]
)
def test_a_time_is_read_as_people_type_it(text, meant):
    asked = parse_asked(text, BERLIN, NOW)
    assert (f"{asked.start.astimezone(BERLIN):%Y-%m-%d %H:%M}", asked.is_day) == (f"2027-{meant}", False)


@pytest.mark.parametrize(("text", "day"), [("yesterday", "2027-03-02"), ("28 Dec", "2026-12-28")])
def test_a_day_alone_is_the_whole_day(text, day):
    asked = parse_asked(text, BERLIN, NOW)
    assert (f"{asked.start.astimezone(BERLIN):%Y-%m-%d %H:%M}", asked.is_day) == (f"{day} 00:00", True)


@pytest.mark.parametrize(
    "text", ["", "soon", "25:00", "01/03/2027", "1.3.2027", "30 Feb", "5 ago", "9999-12-31", "9" * 5000]
)
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(InputError, match=r"is not a time\. Write it like"):
        parse_asked(text, BERLIN, NOW)
