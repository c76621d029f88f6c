"""What a start picks up, and what it leaves alone."""


from tests.support.runs import job_home, run
from watchbill.engine.core import Engine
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
