"""A guard or an action that never returns. The watchdog keeps real time, so each hang costs a second."""

import re
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from statemachine import State, StateChart

from tests.support.cli import watchbill
from tests.support.workflows import endings, flow_home, instance_states

LIMITS = {"limits": {"guard_timeout": "1s"}}


def spins():
    while True:
        with suppress(Exception):
            sum(range(100))


def sleeps():
    time.sleep(3_600)


def backtracks():
    re.fullmatch(r"(a+)+", "a" * 80 + "!")


def catches_everything():
    while True:
        try:
            time.sleep(3_600)
        except BaseException:
            continue


def gives_up_and_holds():
    with suppress(BaseException):
        time.sleep(3_600)


def home_that(hang, *numbers, hanging=(1,)):
    """One instance for each number. The guard hangs on `check` for those that are `hanging`."""

    class Flow(StateChart):
        waiting = State(initial=True)
        over = State(final=True)
        check = waiting.to(over, cond="is_ready")

        def is_ready(self, data):
            if data["event"] == "now" and data["trigger"] in hanging:
                hang()
            return True

    home = flow_home(Flow, cron=None, on="order", overlap="parallel", config=LIMITS)
    for number in numbers:
        home.do("emit", event="order", data=number)
    home.advance("1m")
    home.do("emit", event="check", data="now")
    home.advance("1m")
    return home


def stopped(name="is_ready", seconds="1", state="waiting"):
    return f"In {state}: {name} did not return within {seconds} s, and was stopped."


@pytest.mark.parametrize("hang", [spins, sleeps, backtracks, catches_everything, gives_up_and_holds])
def test_a_guard_that_hangs_is_named_and_fails_its_instance_alone(hang):
    home = home_that(hang, 1, 2)
    assert (sorted(endings(home)), instance_states(home)) == ([stopped(), "quiet"], [])


@pytest.mark.parametrize("hang", [spins, sleeps])
def test_it_is_stopped_off_the_main_thread_too(hang):
    with ThreadPoolExecutor(1) as pool:
        assert sorted(endings(pool.submit(home_that, hang, 1, 2).result())) == [stopped(), "quiet"]
    for thread in threading.enumerate() if hang is spins else ():
        if thread.name == "watchbill-guard":
            thread.join(60)
            assert not thread.is_alive()


def test_an_action_that_hangs_is_named():
    class Flow(StateChart):
        first = State(initial=True)
        over = State(final=True)
        first.to(over, on="tally")

        def tally(self):
            sleeps()

    assert endings(flow_home(Flow, config=LIMITS)) == [stopped("tally", state="over")]


def test_each_further_hang_in_a_tick_gets_half_the_time():
    home = home_that(sleeps, *range(6), hanging=range(6))
    assert endings(home) == [stopped(seconds=each) for each in ("1", "0.5", "0.25", "0.125", "0.1", "0.1")]


def test_the_programs_own_alarm_is_put_back():
    before = signal.signal(signal.SIGALRM, own := lambda *_: None), signal.setitimer(signal.ITIMER_REAL, 900)
    try:
        home_that(sleeps, 1, 2)
        assert signal.getsignal(signal.SIGALRM) is own
        assert 0 < signal.getitimer(signal.ITIMER_REAL)[0] <= 899
    finally:
        signal.signal(signal.SIGALRM, before[0])
        signal.setitimer(signal.ITIMER_REAL, *before[1])


STUCK = """
import pathlib, time
from statemachine import State, StateChart

class Flow(StateChart):
    first = State(initial=True)
    over = State(final=True)
    first.to(over, cond="is_ready")

    def is_ready(self):
        with pathlib.Path(__file__).with_name("calls").open("a") as calls:
            calls.write("x")
        time.sleep(3600)
"""


def test_the_real_driver_stores_the_failure_and_a_restart_does_not_call_the_guard_again(tmp_path):
    (tmp_path / "stuck_flow.py").write_text(STUCK)
    (tmp_path / "watchbill.toml").write_text(
        'limits.guard_timeout = "1s"\nroutines.job = { on = "order", workflow = "stuck_flow:Flow" }'
    )
    watchbill(tmp_path, "emit", "order")
    for command in ("tick", "doctor", "tick"):
        watchbill(tmp_path, command)
    assert stopped(state="first") in watchbill(tmp_path, "runs", "--json").stdout
    assert (tmp_path / "calls").read_text() == "x"
