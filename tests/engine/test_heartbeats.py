"""A heartbeat asks whether anything is worth saying: hours, gate, checklist, run, sentinel."""

import pytest

from tests.support.effects import intercept
from watchbill.engine.effects import ChecklistRead, ReadChecklist
from watchbill.errors import ConfigError
from watchbill.simulation.home import SimulatedHome

CONFIG = """
models.small = { api = "openai", model = "small", price = { input = 1, output = 1 } }
models.large = { api = "openai", model = "large", price = { input = 9, output = 9 } }
bots.ada = { model = "large", assistant = true, instructions = "Speak like a pirate." }
bots.bob = { model = "small" }
[routines.pulse]
every = "30m"
checklist = "HEARTBEAT.md"
"""
TOOLS = [{"name": "deploy", "writes": True}, {"name": "look", "writes": False}]


def beating(keys="", checklist="- look at the disk"):
    home = SimulatedHome(CONFIG + keys, tools=TOOLS)
    home.do("checklist", routine="pulse", text=checklist)
    return home


def times(home, type, **selection):
    return [record["at"][11:19] for record in home.records(type, **selection)]


def shown(home):
    return "\n".join(turn.text for turn in home.world.prompt)


def test_a_day_of_empty_heartbeats_makes_no_model_call():
    home = beating(checklist="# Checklist\n")
    home.advance("24h")
    assert home.count("skip", reason="empty-checklist", slots=1) == 48
    assert home.count("model_call") == home.count("run_started") == home.count("delivery") == 0


def test_active_hours_may_cross_midnight_and_exclude_their_end():
    home = beating('active_hours = "23:00-01:00"')
    home.advance("24h")
    assert times(home, "run_started") == ["00:30:00", "23:00:00", "23:30:00", "00:00:00"]
    assert home.count("skip", reason="inactive-hours") == 44


def test_active_hours_are_wall_clock_time_in_the_routines_zone():
    home = beating('active_hours = "08:00-09:00"\ntimezone = "Europe/Berlin"')
    home.advance("12h")
    assert times(home, "run_started") == ["07:00:00", "07:30:00"]


def test_hours_come_before_the_gate_and_the_gate_before_the_checklist():
    home = beating('active_hours = "01:00-02:00"', checklist="")
    home.do("busy", "2h", bot="ada")
    home.advance("1h10m")
    assert [skip["reason"] for skip in home.records("skip")] == ["inactive-hours", "busy"]


def test_a_busy_gate_is_tried_again_every_30_seconds():
    home = beating()
    home.do("busy", "31m10s", bot="ada")
    home.advance("40m")
    assert times(home, "run_started") == ["00:31:30"]


def test_after_ten_deferrals_a_beat_skips_with_a_warning_and_the_next_starts_anew():
    home = beating()
    home.do("busy", "1h2m", bot="ada")
    home.advance("1h10m")
    assert times(home, "skip", reason="busy", level="warning") == ["00:35:00"]
    assert times(home, "run_started") == ["01:02:00"]
    assert home.routine("pulse")["counts"]["deferrals"] == 14


def test_deferrals_go_on_after_a_crash():
    home = beating()
    home.do("busy", "50m", bot="ada")
    home.advance("32m10s")
    home.do("crash")
    home.advance("10m")
    assert times(home, "skip", reason="busy") == ["00:35:00"]


def test_the_gate_may_be_another_bot():
    home = beating('gate = "bob"')
    home.do("busy", "32m", bot="bob")
    home.advance("40m")
    assert times(home, "run_started") == ["00:32:00"]


def test_a_bot_works_one_run_at_a_time_whatever_the_gate():
    home = beating('gate = "bob"\n[routines.slow]\nat = "2027-03-01 00:29"\nprompt = "Work."')
    home.reply("Done.", routine="slow", takes="3m")
    home.advance("40m")
    assert times(home, "run_started", routine="pulse") == ["00:32:00"]


def test_two_heartbeats_of_one_bot_take_turns():
    home = beating('[routines.other]\nevery = "30m"\nchecklist = "OTHER.md"')
    home.do("checklist", routine="other", text="- the other thing")
    home.advance("40m")
    assert times(home, "run_started") == ["00:30:00", "00:30:30"]


def test_a_deferred_beat_does_not_run_once_its_hours_have_ended():
    home = beating('active_hours = "00:00-00:31"')
    home.do("busy", "33m", bot="ada")
    home.advance("40m")
    assert (home.count("run_started"), home.count("skip", reason="inactive-hours")) == (0, 1)


def test_a_deferred_beat_later_than_max_late_never_runs():
    home = beating('max_late = "5m"')
    home.do("busy", "32m", bot="ada")
    home.advance("31m")
    home.do("sleep", "20m")
    home.advance("25m")
    assert (home.count("run_started"), home.count("skip")) == (0, 1)


def test_the_checklist_is_read_afresh_after_a_deferral_and_for_each_beat():
    home = beating()
    home.do("busy", "32m", bot="ada")
    home.advance("31m")
    home.do("checklist", routine="pulse", text="- water the fern")
    home.advance("9m")
    assert "fern" in shown(home)
    home.do("checklist", routine="pulse", text="")
    home.advance("30m")
    assert home.count("model_call") == 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \t\r\n\u00a0\n",
        "# One\r\n\r\n  ## Two\r\n#\r\n",
        "Title\n=====\nPart\n---\n",
        "<!-- one -->\n<!--\n- two\n-->",
        "# Title <!-- add items\nbelow -->\n",
        "# Checks\n\n```markdown\n# Nothing so far.\n```\n",
        "# Checks\n- [ ]\n*\n1.\n\n***\n",
    ],
)
def test_blanks_headings_and_comments_make_an_empty_checklist(text):
    home = beating(checklist=text)
    home.advance("31m")
    assert (home.count("skip", reason="empty-checklist"), home.count("model_call")) == (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "# Title\ndisk",
        "<!-- a --> disk <!-- b -->",
        "<!-- never closed\n- disk",
        "- disk\n---",
        "#42: is it merged?",
    ],
)
def test_anything_else_is_an_item(text):
    home = beating(checklist=text)
    home.advance("31m")
    assert home.count("model_call") == 1


def test_an_unreadable_checklist_is_trouble_and_the_person_hears_once():
    home = beating()
    home.do("outage", "70m", source="pulse")
    home.advance("91m")
    assert (home.count("check", result="trouble"), home.count("skip")) == (2, 0)
    assert home.count("delivery", kind="failure") == 1
    assert times(home, "run_started") == ["01:30:00"]
    assert "trouble" not in home.routine("pulse")["line"]


def test_a_beat_may_read_and_is_refused_a_write():
    home = beating()
    home.reply(tool="deploy", times=1)
    home.reply(tool="look", times=1)
    home.advance("31m")
    assert "deploy" not in home.world.offered
    assert [name for name, _ in home.world.tool_calls] == ["look"]
    assert home.count("run_ended", outcome="quiet") == 1


@pytest.mark.parametrize("tool", ["remember", "pause_routine"])
def test_a_beat_changes_neither_memory_nor_routines(tool):
    home = beating()
    home.reply(tool=tool, args={"note": "x"} if tool == "remember" else {"id": "pulse"}, times=1)
    home.advance("31m")
    assert home.count("tool_call", tool=tool, result="refused") == 1


def test_a_heartbeat_cannot_be_given_a_higher_grant():
    with pytest.raises(ConfigError, match="only reads"):
        beating('grant = "review"')


def test_a_beat_stays_on_its_pinned_model_through_a_failure():
    home = beating('model = "small"')
    home.reply(fail="transient", times=1)
    home.advance("31m")
    assert [call["model"] for call in home.records("model_call")] == ["small", "small"]


@pytest.mark.parametrize("budget", ["max_tokens = 500", "max_cost = 0.001"])
def test_a_beat_over_its_budget_fails_and_delivers_no_finding(budget):
    home = beating(budget)
    home.reply("The disk is full.", tokens=1_000)
    home.advance("31m")
    assert (home.count("run_ended", outcome="failed"), home.count("delivery", contains="disk")) == (1, 0)


def test_the_prompt_is_the_checklist_and_the_sentinel_without_the_bots_instructions():
    home = beating()
    home.advance("31m")
    assert [word in shown(home) for word in ("the disk", "HEARTBEAT_OK", "pirate")] == [True, True, False]


@pytest.mark.parametrize(("keys", "remembers"), [("", False), ("keep_thread = true", True)])
def test_a_beat_sees_earlier_beats_only_in_a_kept_thread(keys, remembers):
    home = beating(keys)
    home.reply("The fern is dry.", times=1)
    home.advance("61m")
    assert ("fern" in shown(home)) == remembers


@pytest.mark.parametrize(
    ("answer", "sent"),
    [
        ("HEARTBEAT_OK", []),
        ("**HEARTBEAT_OK**.\n", []),
        ("HEARTBEAT_OK HEARTBEAT_OK\nHEARTBEAT_OK", []),
        ("HEARTBEAT_HEARTBEAT_OKOK", []),
        ("HEARTBEAT_OK 1234567", []),
        ("```\nHEARTBEAT_OK\n```", []),
        ("```text\n[HEARTBEAT\\_OK]\n```", []),
        ("<think>Is all well? It is.</think>HEARTBEAT_OK", []),
        ("数据库宕机了", ["数据库宕机了"]),
        ("HEARTBEAT_OK 12345678", ["12345678"]),
        ("HEARTBEAT_OK disk full HEARTBEAT_OK", ["disk full"]),
        ("Disk is full.\nNOTHING NEW", ["Disk is full.\nNOTHING NEW"]),
    ],
)
def test_each_sentinel_is_removed_and_eight_characters_or_more_are_sent(answer, sent):
    home = beating()
    home.reply(answer)
    home.advance("31m")
    assert [message["text"] for message in home.records("delivery", kind="notify")] == sent
    assert home.count("run_ended", outcome="notify" if sent else "quiet") == 1


def test_a_sentinel_of_ones_own_is_plain_text():
    home = beating('sentinel = "[all.clear]"')
    home.reply("[all.clear]", times=1)
    home.reply("a real alarm [all.clear]")
    home.advance("61m")
    assert [message["text"] for message in home.records("delivery")] == ["a real alarm"]


def test_the_status_counts_every_beat_by_what_became_of_it():
    home = beating()
    for answer in ("HEARTBEAT_OK", "HEARTBEAT_OK Fine.", "The disk is full."):
        home.reply(answer, times=1)
    home.reply(fail="fatal")
    home.advance("2h10m")
    home.do("outage", "30m", source="pulse")
    home.advance("30m")
    home.do("busy", "30m", bot="ada")
    home.do("checklist", routine="pulse", text="")
    home.advance("1h")
    assert home.routine("pulse")["counts"] == {
        "beats": 7,
        "runs": 4,
        "failures": 2,
        "deferrals": 10,
        "outcomes": {"quiet": 2, "notify": 1, "failed": 1},
        "skips": {"busy": 1, "empty-checklist": 1},
        "silences": {"sentinel": 1, "too-short": 1},
    }


def test_a_beat_fired_by_hand_ignores_the_hours_waits_for_its_gate_and_keeps_the_grid():
    home = beating('active_hours = "01:00-02:00"')
    home.do("busy", "1m", bot="ada")
    home.do("run", routine="pulse")
    home.advance("1h")
    assert times(home, "run_started") == ["00:01:00", "01:00:00"]


def test_the_finding_that_it_last_sent_is_not_sent_again_within_a_day():
    home = beating()
    home.reply("The disk is full.", times=3)
    home.reply("The fern is dry.")
    home.advance("27h")
    sent = [(message["at"][8:16], message["text"]) for message in home.records("delivery")]
    assert sent == [
        ("01T00:30", "The disk is full."),
        ("01T02:00", "The fern is dry."),
        ("02T02:00", "The fern is dry."),
    ]


def test_its_next_slot_is_shown_as_the_next_one_within_its_hours():
    assert (
        beating('active_hours = "20:10-23:00"').routine("pulse")["next_slot"] == "2027-03-01T20:30:00+00:00"
    )


def test_a_gate_function_that_stays_busy_skips_the_beat_after_ten_deferrals():
    home = beating('gate_call = "gates:busy"')
    intercept(home, ReadChecklist, gives=ChecklistRead("", gate_busy=True))
    home.advance("45m")
    assert (times(home, "skip", reason="busy"), home.count("run_started")) == (["00:35:00"], 0)
    assert home.routine("pulse")["counts"]["deferrals"] == 10


def test_a_beat_that_a_crash_cut_off_at_its_checklist_reads_it_again():
    home = beating()
    intercept(home, ReadChecklist, takes="5m", times=1)
    home.advance("31m")
    home.do("crash", "1m")
    home.advance("5m")
    assert times(home, "run_started") == ["00:32:00"]
