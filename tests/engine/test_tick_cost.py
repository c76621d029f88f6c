"""A tick costs what is due. Lines of Python are counted, since a clock would not be steady."""

import sys
from datetime import timedelta

import pytest

from watchbill.simulation.home import SimulatedHome

CHART = """
states:
  waiting: {initial: true, transitions: [{event: never, target: done}]}
  done: {final: true}
"""
HOME = {
    "me": ["ana@example.com"],
    "mail": {"inbox": {"maildir": "inbox"}},
    "models": {"small": {"model": "small"}},
    "bots": {"assistant": {"assistant": True}, "worker": {}},
}
BYSTANDERS = {
    "routines that are not due": {"cron": "0 0 1 1 *", "call": "jobs:run"},
    "unfinished runs": {"cron": "1 0 * * *", "call": "jobs:run", "stall": "3h"},
    "instances that wait for an event": {"cron": "1 0 * * *", "workflow": "waits.yaml"},
}


def lines_run(work):
    lines, before = 0, sys.gettrace()

    def count(frame, event, argument):
        nonlocal lines
        lines += event == "line"
        return count

    sys.settrace(count)
    try:
        work()
    finally:
        sys.settrace(before)
    return lines


def home_with(number, bystander, folder):
    routines = {f"other-{index}": bystander for index in range(number)}
    routines["due"] = {"every": "1m", "call": "jobs:run"}
    return SimulatedHome(HOME | {"routines": routines}, folder=folder)


def cost_of_ten_minutes(home):
    """The watch checks with a mail in its brief, a routine runs, and a driver asks if all has settled."""
    home.reply(routine="due", text="")
    home.reply(routine="watch", important=["contract"])
    home.reply(fail="hang")
    home.do("mail", id="contract")
    home.advance("20m30s")  # By now the charts have met each case once.
    before = home.count("run_ended", routine="due")
    cost = lines_run(lambda: (home.advance("10m"), home.simulator.engine.unsettled(timedelta(seconds=20))))
    assert home.count("run_ended", routine="due") == before + 10
    assert home.brief()["important"]
    return cost


@pytest.mark.parametrize("kind", BYSTANDERS)
def test_ticks_cost_no_more_beside_many(kind, tmp_path):
    (tmp_path / "waits.yaml").write_text(CHART)
    few, many = (home_with(number, BYSTANDERS[kind], tmp_path) for number in (2, 60))
    assert cost_of_ten_minutes(few) + 58 > cost_of_ten_minutes(many)
    assert len(many.status()["runs"]) >= (0 if kind == "routines that are not due" else 60)


def test_a_freed_bot_costs_no_more_with_many_slots_waiting_for_it(tmp_path):
    def cost_of_two_turns(number):
        home = home_with(number, {"cron": "1 0 * * *", "prompt": "Work.", "bot": "worker"}, tmp_path)
        home.reply(bot="worker", takes="1m")
        home.advance("4m")
        before = home.count("run_ended", bot="worker")
        cost = lines_run(lambda: home.advance("2m"))
        assert home.count("run_ended", bot="worker") == before + 2
        return cost

    assert cost_of_two_turns(10) + 58 > cost_of_two_turns(100)


@pytest.mark.parametrize("command", ["pause", "run", "emit"])
def test_a_command_costs_no_more_beside_many_instances(command, tmp_path):
    (tmp_path / "waits.yaml").write_text(CHART)

    def cost_beside(number):
        routines = {"waits": {"on": "begin", "workflow": "waits.yaml"}}
        home = SimulatedHome({"routines": routines}, folder=tmp_path)
        for key in range(number):
            home.do("emit", event="begin", key=f"k{key}")
        home.do("emit", event="never", key="k0")
        about = {"event": "never", "key": "k1"} if command == "emit" else {"routine": "waits"}
        cost = lines_run(lambda: home.do(command, **about))
        assert len(home.status()["runs"]) == number - 1 + {"pause": 0, "run": 1, "emit": -1}[command]
        return cost

    cost_beside(3)  # The charts meet each case once.
    assert cost_beside(3) + 57 > cost_beside(60)
