"""The simulated home that users' tests drive."""

import asyncio
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from watchbill import ConfigError, Home, InputError, NotFound, Simulation
from watchbill.library.reporting import FIELDS

HOURLY = 'routines.backup = { cron = "30 * * * *", command = ["backup"] }'
WATCHING = """
me = "ana@example.com"
mail.inbox.maildir = "none"
calendars.work.ics = "none.ics"
"""
RELEASING = """
models.small.model = "small"
routines.release = { on = "tag", prompt = "Release.", grant = "review" }
"""


@pytest.mark.parametrize("form", ["text", "dict", "file", "name", "folder", "home"])
def test_every_form_of_config_gives_the_same_home(form, tmp_path):
    file = tmp_path / "watchbill.toml"
    file.write_text(HOURLY)
    table = {"routines": {"backup": {"cron": "30 * * * *", "command": ["backup"]}}}
    forms = {"text": HOURLY, "dict": table, "file": file, "name": str(file), "folder": tmp_path}
    home = Simulation(Home(tmp_path) if form == "home" else forms[form])
    home.advance(timedelta(hours=3))
    home.expect("run_started", routine="backup", count=3)
    assert list(tmp_path.iterdir()) == [file]


def test_the_clock_moves_to_a_time_and_never_back():
    home = Simulation(HOURLY, start="2027-06-01T00:00+02:00")
    home.advance_to("2027-06-01T00:00")
    assert home.now == datetime(2027, 6, 1, tzinfo=UTC)
    with pytest.raises(InputError, match="has passed"):
        home.advance_to("1h")


@pytest.mark.parametrize("away", ["sleep", "crash"])
def test_slots_missed_while_away_are_caught_up_once(away):
    home = Simulation(HOURLY)
    getattr(home, away)("3h")
    home.advance("3h10m")
    home.expect("run_started", before="3h", count=0)
    home.expect("run_started", count=1)
    home.expect("skip", reason="missed", cause="late", count=0)
    assert [decision["what"] for decision in home.why("backup")["decisions"]] == ["missed", "ran"]


def test_mail_and_meetings_reach_the_brief():
    home = Simulation(WATCHING)
    first = home.mail("Can you sign?", "Can you sign today?", sender="bo@example.org")
    assert home.mail("Sale", automated=True) != first
    home.meeting("Review", "9h", others="bo@example.org")
    home.advance("10m")
    assert [row["item"] for row in home.brief()["important"]] == [first]
    assert [row["title"] for row in home.brief()["your_day"]] == ["Review"]


def test_a_message_waits_out_an_outage():
    home = Simulation(HOURLY)
    home.reply("Saved.", times=1)
    home.outage("1h", channel="console")
    home.advance("59m")
    assert home.messages == []
    home.advance("1h")
    assert [message.text for message in home.messages] == ["Saved."]


@pytest.mark.parametrize(("decision", "calls"), [("approve", [("deploy", {"site": "blog"})]), ("deny", [])])
def test_a_decision_settles_the_oldest_request(decision, calls):
    home = Simulation(RELEASING, tools=[{"name": "deploy"}])
    home.reply(tool="deploy", args={"site": "blog"}, times=1)
    home.emit("tag")
    home.advance("1m")
    getattr(home, decision)(routine="release")
    assert home.tool_calls == calls
    with pytest.raises(AssertionError, match=r"(?s)No request waits.*result='parked'"):
        home.approve()


def test_an_answer_reaches_a_question():
    home = Simulation(RELEASING)
    home.reply(tool="ask_person", args={"question": "Which?"}, times=1)
    home.run("release")
    home.advance("1m")
    home.answer("Blue.")
    home.expect("decision", decision="answered")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda home: home.expect("run_start", count=0), "Did you mean 'run_started'"),
        (lambda home: home.expect("run_ended", outcom="act", count=0), "Did you mean 'outcome'"),
        (lambda home: home.expect("run_ended", routine="bakup", count=0), "Did you mean 'backup'"),
        (lambda home: home.records("run_ended", count=0), "has no 'count'"),
        (lambda home: home.reply("Hi", routine="bakup"), "Did you mean 'backup'"),
        (lambda home: home.do("pause", routine="bakup"), "Did you mean 'backup'"),
        (lambda home: home.outage("1h", channel="phone"), "there is no channel 'phone'"),
        (lambda home: home.mail("Hi"), "nowhere to go"),
        (lambda home: home.advance("soon"), "soon"),
        (lambda home: home.emit("tag", object()), "not JSON"),
        (lambda home: Simulation("every = "), "not valid TOML"),
        (lambda home: Simulation("absent.toml"), "no such file"),
        (lambda home: Simulation(HOURLY, real=["backup"]), "'backup' has no Python function"),
    ],
)
def test_a_mistake_in_a_test_is_refused(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake(Simulation(HOURLY))


def test_a_removed_routine_can_be_asked_about_but_not_run():
    home = Simulation(HOURLY)
    home.advance("1h")
    home.do("reconfigure", config={"routines": {"backup": False}})
    home.advance("5h")
    home.expect("run_started", routine="backup", count=1)
    with pytest.raises(NotFound):
        home.run("backup")


@pytest.mark.parametrize(
    ("type", "selection", "message"),
    [
        ("run_started", {"max": 1}, r"at most 1 run_started, and found 2:\n.*00:30:00.*\n.*01:30:00"),
        (
            "run_ended",
            {"outcome": "act"},
            r"with outcome='act', and found 0\. The other .*\n.*outcome='quiet'",
        ),
        (
            "delivery",
            {},
            r"at least 1 delivery, and found 0\.\nWhat happened until .*02:00:00 UTC:\n.*run_started",
        ),
    ],
)
def test_an_unmet_expectation_shows_what_happened_instead(type, selection, message):
    home = Simulation(HOURLY)
    home.advance("2h")
    with pytest.raises(AssertionError, match=message):
        home.expect(type, **selection)


def test_every_documented_record_and_field_can_be_expected():
    page = (Path(__file__).parents[2] / "docs/scenarios.md").read_text().partition("\n## Trace")[2]
    rows = dict(re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", page.partition("\n## ")[0], re.MULTILINE))
    del rows["type"]
    assert rows.keys() == FIELDS.keys()
    for type, fields in rows.items():
        names = re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", fields))
        Simulation().expect(type, count=0, **dict.fromkeys(names))


class TestOwnFunctions:
    @pytest.fixture
    def calls(self):
        return []

    @pytest.fixture
    def declared(self, tmp_path, calls):
        home = Home(tmp_path)

        @home.routine(every="1h")
        async def count(run):
            calls.append(run)
            return f"Call {len(calls)}."

        @home.tool(read_only=True)
        def double(number: int):
            calls.append(number)
            return number * 2

        home.add_tools("server", command=["no-such-server"])
        home.add_bot("ada", tools=["server", "double"])
        home.add_model("small", model="small")
        home.add_routine("sum", on="never", prompt="Add up.")
        return home

    @pytest.mark.parametrize(("real", "expected"), [(False, []), (["count"], ["r2"]), (True, [21, "r2"])])
    def test_only_those_asked_for_run(self, declared, calls, real, expected):
        home = Simulation(declared, real=real)
        home.reply(tool="double", args={"number": "21"}, times=1)
        home.run("sum")
        home.advance("90m")
        assert calls == expected

    def test_they_run_inside_an_async_test(self, declared):
        async def test():
            home = Simulation(declared, real=True)
            home.advance("150m")
            return [message.text for message in home.messages]

        assert asyncio.run(test()) == ["Call 1.", "Call 2."]

    def test_an_exception_fails_the_run_with_its_cause(self):
        home = Simulation({"routines": {"a": {"every": "1h", "call": lambda: 1 / 0}}}, real=True)
        home.advance("61m")
        home.expect("run_ended", outcome="failed", contains="ZeroDivisionError")

    def test_one_named_in_a_file_is_found_beside_it(self, tmp_path, monkeypatch):
        monkeypatch.syspath_prepend(tmp_path / "restored-afterwards")
        (tmp_path / "jobs_beside.py").write_text("def hello(): return 'Hello.'")
        (tmp_path / "watchbill.toml").write_text('routines.a = { every = "1h", call = "jobs_beside:hello" }')
        home = Simulation(tmp_path, real=True)
        home.advance("61m")
        home.expect("delivery", text="Hello.")

    @pytest.mark.parametrize("checklist", [lambda: "- fern", "absent.md"])
    def test_a_gate_holds_a_beat_back(self, checklist):
        answers = iter([True, False])
        pulse = {"every": "1h", "checklist": checklist, "gate_call": lambda: next(answers)}
        home = Simulation({"models": {"m": {"model": "m"}}, "routines": {"pulse": pulse}}, real=True)
        if isinstance(checklist, str):
            home.do("checklist", routine="pulse", text="- fern")
        home.advance("65m")
        home.expect("run_started", at="1h30s", count=1)

    def test_a_misspelt_name_is_refused(self, declared):
        with pytest.raises(ConfigError, match="Did you mean 'double'"):
            Simulation(declared, real=["duble"])


def test_an_unticked_box_with_no_words_is_an_empty_checklist(simulated_home):
    home = simulated_home("""
        models.small.model = "small"
        routines.pulse = { every = "30m", checklist = "HEARTBEAT.md" }
    """)
    home.do("checklist", routine="pulse", text="# Today\n- [ ]\n")
    home.advance("40m")
    home.expect("skip", reason="empty-checklist", count=1)
