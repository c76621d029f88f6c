"""The rules of delivery, on a simulated clock."""

from datetime import datetime, timedelta

import pytest

from tests.support.runs import job_home, run
from watchbill.engine.effects import Send
from watchbill.simulation.home import SimulatedHome
from watchbill.values import Failure

CONFIG = """
[models.small]
model = "small"
price = { input = 1, output = 1 }
[channels.phone]
url = "ntfy://localhost/me"
[channels.desk]
console = true
[routines.job]
cron = "0 0 1 1 *"
prompt = "Write the report."
"""
CALENDAR = '[calendars.work]\nics = "work.ics"\n'
QUIET = 'quiet_hours = "22:00-07:00"\n'


def home_with(before="", after="", **keys):
    return SimulatedHome(before + CONFIG + after, **keys)


def report(home, text="Ready."):
    home.reply(text, takes="1s", times=1)
    home.do("run", routine="job")
    home.advance("1s")


def answer_sends(home, answer):
    """`answer` gives the phone's outcome for a Send: (delay, failure), or None to hang."""
    sends, perform = [], home.world.perform

    def intercept(effect, config, now):
        if not (isinstance(effect, Send) and effect.channel == "phone"):
            return perform(effect, config, now)
        sends.append(effect.message)
        return answer(effect)

    home.world.perform = intercept
    return sends


def arrivals(home, **selection):
    return [
        datetime.fromisoformat(each["at"]) for each in home.records("delivery", channel="phone", **selection)
    ]


def endings(home):
    lines = home.simulator.store.history("job")
    return {line.get("channel", "run"): line for line in lines}


def test_a_message_is_saved_before_it_is_sent_and_keeps_its_key_across_a_crash():
    home = home_with()
    sends = answer_sends(home, lambda _: None)
    report(home)
    home.do("crash", "1m")
    home.advance("2m")
    assert len(sends) == 2
    assert sends[0] == sends[1]
    assert home.count("model_call") == home.count("delivery", channel="desk") == 1
    report(home)
    assert sends[2].key != sends[0].key


def test_each_channel_is_retried_alone_with_no_new_model_call():
    home = home_with()
    home.do("outage", "30m", channel="phone")
    report(home)
    assert [(each["channel"], each["state"]) for each in home.status()["deliveries"]] == [
        ("phone", "retrying")
    ]
    home.do("crash", "5m")
    home.advance("40m")
    assert len(arrivals(home, text="Ready.")) == 1
    assert home.count("model_call") == home.count("delivery", channel="desk") == 1


def test_a_stale_message_expires():
    home = home_with()
    home.do("outage", "49h", channel="phone")
    report(home)
    home.advance("50h")
    assert not arrivals(home)
    assert endings(home)["phone"]["status"] == "expired"


def test_a_refusal_is_not_retried_and_shows_beside_the_runs_own_status():
    home = home_with()
    sends = answer_sends(home, lambda _: (timedelta(), Failure("Refused.", remedy="Check the address.")))
    report(home)
    home.advance("3h")
    ended = endings(home)
    assert len(sends) == 1
    assert (ended["phone"]["status"], ended["desk"]["status"]) == ("refused", "delivered")
    assert ended["phone"]["cause"] == "Refused. Check the address."
    assert ended["run"]["run"] == ended["phone"]["run"]
    assert not ended["run"].get("cause")


def test_a_channel_that_asks_for_a_wait_gets_it():
    home = home_with()
    sends = answer_sends(home, lambda _: (timedelta(), Failure("Busy.", "transient", wait=3600)))
    report(home)
    home.advance("59m")
    assert len(sends) == 1
    home.advance("1m")
    assert len(sends) == 2


@pytest.mark.parametrize(("outage", "count"), [("58m", 1), ("59m", 1), ("60m", 0)])
def test_a_reminder_is_tried_until_its_meeting_starts(outage, count):
    home = home_with(after=CALENDAR)
    home.do("meeting", id="focus", title="Focus", starts="1h")
    home.do("outage", outage, channel="phone")
    home.advance("2h")
    assert len(arrivals(home, kind="reminder")) == count


@pytest.mark.parametrize(
    ("hours", "start", "released"),
    [
        ("22:00-07:00", "2027-03-01T22:00-05:00", "2027-03-02T07:00-05:00"),
        ("22:00-07:00", "2027-03-02T06:59-05:00", "2027-03-02T07:00-05:00"),
        ("22:00-07:00", "2027-03-02T07:00-05:00", "2027-03-02T07:00:01-05:00"),
        ("22:00-07:00", "2027-03-13T23:00-05:00", "2027-03-14T07:00-04:00"),
        ("22:00-07:00", "2027-11-06T23:00-04:00", "2027-11-07T07:00-05:00"),
        ("22:00-02:30", "2027-03-13T23:00-05:00", "2027-03-14T03:00-04:00"),
        ("22:00-01:30", "2027-11-06T23:00-04:00", "2027-11-07T01:30-04:00"),
        ("22:00-01:30", "2027-11-07T01:10-05:00", "2027-11-07T01:30-05:00"),
    ],
)
def test_quiet_hours_hold_a_message_until_they_end_on_the_wall_clock(hours, start, released):
    home = home_with(
        f'timezone = "America/New_York"\nquiet_hours = "{hours}"\n', start=datetime.fromisoformat(start)
    )
    report(home)
    home.advance("12h")
    assert arrivals(home) == [datetime.fromisoformat(released)]


def test_a_retry_that_falls_in_quiet_hours_is_held():
    home = home_with(QUIET, start="2027-03-01T21:50:00Z")
    home.do("outage", "20m", channel="phone")
    report(home)
    home.advance("12h")
    assert arrivals(home) == [datetime.fromisoformat("2027-03-02T07:00Z")]


@pytest.mark.parametrize("meanwhile", ["nothing", "crash", "reconfigure"])
def test_held_messages_are_released_oldest_first(meanwhile):
    home, texts = home_with(QUIET), [f"Report {number}." for number in range(12)]
    for text in texts:
        report(home, text)
    if meanwhile == "crash":
        home.do("crash", "8h")
    if meanwhile == "reconfigure":
        home.do("reconfigure", config={"quiet_hours": "12:00-13:00"})
        assert len(arrivals(home)) == len(texts)
    home.advance("9h")
    assert [each["text"] for each in home.records("delivery", channel="phone")] == texts


def test_reminders_go_through_quiet_hours():
    home = home_with(QUIET, CALENDAR)
    home.do("meeting", id="focus", title="Focus", starts="1h")
    home.advance("55m")
    assert len(arrivals(home, kind="reminder")) == 1


def test_a_routine_that_delivers_to_the_brief_adds_a_row_and_no_message():
    home = home_with(after='deliver = "brief"\n' + CALENDAR)
    report(home, "Sales are up.")
    home.advance("1h")
    assert "Sales are up." in str(home.brief()["routines"])
    assert not arrivals(home, kind="notify")


def test_a_routine_that_delivers_to_the_brief_still_sends_its_failure_notice():
    home = home_with(after='deliver = "brief"\n' + CALENDAR)
    home.reply(fail="fatal", routine="job")
    home.do("run", routine="job")
    home.advance("1h")
    assert len(arrivals(home, kind="failure")) == 1


def test_a_routine_that_names_its_channels_uses_only_those():
    home = home_with(after='channels = ["desk"]\n')
    report(home, "Sales are up.")
    assert [record["channel"] for record in home.records("delivery")] == ["desk"]


def test_an_urgent_routines_message_goes_through_quiet_hours():
    home = home_with('quiet_hours = "00:00-06:00"\n', "urgent = true\n")
    report(home, "The site is down.")
    assert home.count("delivery") == 2


def lost(home):
    return [each["cause"] for each in home.status()["problems"] if each["kind"] == "undelivered"]


@pytest.mark.parametrize("state", ["held", "sending"])
def test_the_oldest_message_makes_room_and_its_loss_is_listed(state):
    home = home_with(QUIET * (state == "held"), 'channels = ["phone"]\n[limits]\nmax_waiting_messages = 2\n')
    answer_sends(home, lambda _: None)
    for _ in range(3):
        report(home)
    waiting = [(each["run"], each["state"]) for each in home.status()["deliveries"]]
    assert waiting == [(each["run"], state) for each in home.records("run_started")[1:]]
    assert lost(home) == ["It was the oldest of 2 messages."]


def test_a_message_that_a_start_raises_is_not_taken_for_one_that_the_crash_cut_off():
    phone = {"channels": {"phone": {"url": "ntfy://localhost/me"}}}
    home = run(job_home({"tool": "deploy"}, grant="act", config=phone), "5s")
    home.do("outage", "10s", channel="phone")
    home.do("crash")
    home.advance("5m")
    assert [f"{at:%M:%S}" for at in arrivals(home)] == ["00:35"]


def test_a_reload_does_not_cut_short_the_wait_after_a_failure():
    home = home_with()
    home.do("outage", "10s", channel="phone")
    report(home)
    home.advance("15s")
    home.do("reconfigure", config={"timezone": "Europe/Berlin"})
    home.advance("1m")
    assert [f"{at:%M:%S}" for at in arrivals(home)] == ["00:31"]


def test_a_reload_does_not_count_a_removed_channel_as_failing_again():
    home = home_with(QUIET)
    report(home)
    home.do("reconfigure", config={"channels": {"phone": False}})
    home.do("reconfigure", config={"limits": {"batch": 10}})
    assert [(each["id"], each["count"]) for each in home.status()["problems"]] == [("channel:phone", 1)]
