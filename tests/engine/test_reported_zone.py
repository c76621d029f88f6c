"""The zone that the owner's device reports."""

from tests.support.watching import meeting, watching
from watchbill.engine.inputs import Visit


def test_the_day_turns_at_midnight_in_the_newly_reported_zone():
    home = watching()
    meeting(home, "2027-03-02T03:00:00Z")
    home.advance("5h")
    home.command(Visit("Asia/Tokyo"))
    home.advance("20h")
    first = home.records("brief")[0]
    assert (first["day"], first["at"][:16]) == ("2027-03-02", "2027-03-01T15:00")
