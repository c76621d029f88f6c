"""The person talks with a bot."""

import pytest

from watchbill.engine.inputs import Declare, Say
from watchbill.errors import InputError, NotFound
from watchbill.simulation.home import SimulatedHome

CONFIG = """
models.small = { api = "openai", model = "small", price = { input = 1, output = 1 } }
bots.ada = { assistant = true }
bots.bob = {}
routines.report = { every = "1h", prompt = "Report." }
routines.pulse = { every = "45m", checklist = "HEARTBEAT.md" }
"""


@pytest.fixture
def home():
    return SimulatedHome(CONFIG)


def say(home, text="Hello.", bot="ada"):
    """What the bot was last shown."""
    home.do("say", bot=bot, text=text)
    home.advance("5s")
    return "\n".join(turn.text for turn in home.world.prompt)


def have_it_call(home, tool, bot="ada", **arguments):
    """The tool's result."""
    home.reply(tool=tool, args=arguments, times=1)
    say(home, bot=bot)
    return home.world.prompt[-1].text


def routines(home):
    return {each["id"]: each for each in home.status()["routines"]}


def starts(home, **selection):
    return [record["at"][11:19] for record in home.records("run_started", **selection)]


def test_a_task_and_a_beat_wait_while_their_bot_talks(home):
    home.do("checklist", routine="pulse", text="- look")
    home.advance("44m")
    home.reply("Hm.", times=1, takes="18m")
    say(home)
    home.advance("20m")
    assert starts(home, routine="report") == ["01:02:00"]
    assert home.count("skip", routine="pulse", reason="busy") == 1


def test_talking_with_one_bot_leaves_another_free(home):
    home.advance("59m")
    home.reply("Hm.", bot="bob", takes="5m")
    say(home, bot="bob")
    home.advance("10m")
    assert starts(home, routine="report") == ["01:00:00"]


def test_the_person_waits_neither_behind_a_routine_nor_for_a_busy_signal(home):
    home.reply("Done at last.", routine="report", takes="10m")
    home.advance("61m")
    home.do("busy", "5m", bot="ada")
    say(home)
    assert (starts(home), home.count("run_ended")) == (["01:00:00", "01:01:00"], 1)
    home.advance("10m")
    assert home.count("delivery", contains="Done at last.") == 1


def test_a_second_message_waits_for_the_answer_to_the_first(home):
    home.reply("First answer.", times=1, takes="1m")
    say(home, "One.")
    say(home, "Two.")
    home.advance("2m")
    assert [turn.text for turn in home.world.prompt[1:]] == ["One.", "First answer.", "Two."]


def test_a_reply_goes_to_no_channel(home):
    home.reply("Hello yourself.")
    say(home)
    assert (home.count("run_ended"), home.count("delivery")) == (1, 0)


def test_the_conversation_survives_a_crash(home):
    say(home, "My fern is called Fred.")
    home.do("crash")
    assert "Fred" in say(home)


def test_a_bot_knows_what_its_own_routines_told_the_person(home):
    home.do("checklist", routine="pulse", text="- look")
    home.reply("HEARTBEAT_OK The disk is full.", routine="pulse")
    home.reply("Sales are up.", routine="report")
    home.advance("61m")
    home.do("crash")
    shown = say(home)
    assert [text in shown for text in ("disk is full", "Sales are up", "HEARTBEAT_OK")] == [True, True, False]
    assert "Sales" not in say(home, bot="bob")


def test_silenced_text_does_not_count_as_told(home):
    home.reply("Checked the Sales sheet.\nNOTHING NEW", routine="report")
    home.advance("61m")
    assert "Sales" not in say(home)


def test_only_the_last_ten_messages_are_known(home):
    for number in range(11):
        home.reply(f"Report {number}.", routine="report", times=1)
    home.advance("11h1m")
    shown = say(home)
    assert ("Report 0." in shown, "Report 1." in shown) == (False, True)


def test_a_bot_creates_a_routine_of_its_own_that_outlives_a_crash(home):
    have_it_call(home, "create_routine", bot="bob", id="tea", prompt="Suggest tea.", cron="10 0 * * *")
    home.do("crash")
    home.advance("20m")
    assert starts(home, routine="tea", bot="bob") == ["00:10:00"]


def test_a_bot_changes_a_schedule_and_the_prompt_stays(home):
    have_it_call(home, "create_routine", id="tea", prompt="Suggest tea.", every="5m")
    have_it_call(home, "change_routine", id="tea", at="2027-03-01 00:12")
    home.advance("20m")
    assert starts(home, routine="tea") == ["00:12:00"]
    assert "Suggest tea." in home.world.prompt[-1].text


def test_a_null_argument_counts_as_left_out(home):
    have_it_call(home, "create_routine", id="tea", prompt="Suggest tea.", every="5m", cron=None, at=None)
    have_it_call(home, "change_routine", id="tea", prompt=None, every="10m")
    assert routines(home)["tea"]["schedule"].startswith("every 10")


def test_a_bot_lists_pauses_resumes_and_deletes(home):
    home.command(Declare("tea", {"every": "5m", "prompt": "Suggest tea."}))
    have_it_call(home, "pause_routine", id="report")
    assert '"id": "report", "state": "paused"' in have_it_call(home, "list_routines")
    have_it_call(home, "resume_routine", id="report")
    have_it_call(home, "delete_routine", id="tea")
    home.advance("1h")
    assert (starts(home, routine="tea"), starts(home, routine="report")) == ([], ["01:00:00"])


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("create_routine", {"id": "tea", "prompt": "x", "every": "5s"}, "too short"),
        ("create_routine", {"id": "tea", "prompt": "x"}, "schedule"),
        ("create_routine", {"id": "t a", "prompt": "x", "every": "5m"}, "letters"),
        ("create_routine", {"id": "tea", "prompt": "x", "every": "5m", "grant": "act"}, "do not fit"),
        ("create_routine", {"id": "tea", "command": ["true"], "every": "5m"}, "do not fit"),
        ("create_routine", {"id": "report", "prompt": "x", "every": "5m"}, "already"),
        ("change_routine", {"id": "report", "every": "5m"}, "declared in"),
        ("delete_routine", {"id": "report"}, "declared in"),
        ("pause_routine", {"id": "reprot"}, "report"),
    ],
)
def test_a_bad_request_is_explained_to_the_bot_and_changes_nothing(home, tool, arguments, named):
    before = routines(home)
    assert named in have_it_call(home, tool, **arguments)
    assert routines(home) == before
    assert home.count("run_ended", outcome="failed") == 0


@pytest.mark.parametrize(
    ("message", "error"),
    [(Say("eve", "Hi."), NotFound), (Say("ada", " "), InputError), (Say("ada", "x" * 100_001), InputError)],
)
def test_a_bad_message_starts_no_run(home, message, error):
    with pytest.raises(error):
        home.command(message)
    assert home.count("run_started") == 0
