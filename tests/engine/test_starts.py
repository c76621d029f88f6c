"""What a start picks up, and what it leaves alone."""

from datetime import timedelta

from tests.support.runs import job_home, run
from tests.support.watching import meeting, watching
from watchbill.engine.core import Engine
from watchbill.engine.effects import Send
from watchbill.engine.inputs import Result, Start


def started(home, mode, now):
    """Runs a new engine until its effects are done, as a command does. Returns its ticks."""
    simulator = home.simulator
    engine, inputs, ticks = Engine(simulator.config, simulator.store.load()), [Start(mode, "n")], []
    while inputs:
        ticks.append(tick := engine.tick(now, inputs))
        if tick.commit:
            simulator.store.commit(tick.commit)
        inputs = [Result(each, home.world.perform(each, simulator.config, now)[1]) for each in tick.effects]
    return ticks


def test_a_question_that_a_start_raises_counts_as_tried_once():
    home = run(job_home({"tool": "deploy"}, grant="act"), "5s")
    first = started(home, "serve", home.now)[0]
    assert [each["attempts"] for each in first.commit.documents["deliveries"].values()] == [1]


def test_after_a_finished_check_a_single_command_has_no_reading_to_give_up_and_sends_no_reminder():
    home = watching(after='[calendars.empty]\nics = "empty.ics"\n')
    meeting(home, "1h", source="work")
    started(home, "tick", home.now + timedelta(minutes=10))
    started(home, "tick", home.now + timedelta(minutes=20))
    ticks = started(home, "command", home.now + timedelta(minutes=55))
    assert [each for tick in ticks for each in tick.effects if isinstance(each, Send)] == []
    assert [each for tick in ticks for each in tick.trace if each.get("chart") == "source"] == []
