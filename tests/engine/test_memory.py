import pytest

from tests.support.effects import intercept
from tests.support.runs import (
    YEARLY,
    job_home,
    run,
    shown,
)
from watchbill.engine.effects import AskGate
from watchbill.engine.inputs import Say
from watchbill.errors import ConfigError
from watchbill.values import Failure


def note(text="Ana likes tea"):
    return {"tool": "remember", "args": {"note": text}}


def remembers(home):
    return "Ana likes tea" in shown(run(home, routine="other"))


@pytest.mark.parametrize("gate", [None, "builtin", "gates:admit"])
def test_a_note_reaches_later_runs_even_after_a_crash(gate):
    home = run(job_home(note(), config={"ingest_gate": gate}))
    home.do("crash")
    assert remembers(home)


@pytest.mark.parametrize("tool", ["deploy", "ask_person"])
@pytest.mark.parametrize("gate", ["builtin", None])
def test_nothing_from_a_refused_or_blocked_run_is_remembered(tool, gate):
    assert not remembers(run(job_home(note(), {"tool": tool}, config={"ingest_gate": gate})))


@pytest.mark.parametrize("confined", [True, False])
def test_the_built_in_gate_admits_nothing_from_a_confined_run(confined):
    home = job_home(note(), config={"routines": {"job": {"on": "push", "prompt": "Look."}, "other": YEARLY}})
    home.do("emit", event="push", confined=confined)
    home.advance("1m")
    assert remembers(home) != confined


def test_memory_is_small_and_the_oldest_note_goes_first():
    home = run(job_home(note(), note("Ben likes jam"), config={"limits": {"memory_notes": 1}}))
    assert not remembers(home) and "Ben likes jam" in shown(home)


def test_each_bot_has_its_own_memory():
    assert not remembers(run(job_home(note(), config={"bots": {"ada": {}, "bob": {}}}, bot="bob")))


def test_act_without_a_gate_is_a_config_error():
    with pytest.raises(ConfigError, match="ingest gate"):
        job_home(config={"ingest_gate": None}, grant="act")


@pytest.mark.parametrize("guest", [None, "ben"])
def test_the_built_in_gate_admits_nothing_that_a_guest_dictates(guest):
    home = job_home(note())
    home.command(Say("ada", "Note this.", guest))
    home.advance("1m")
    assert remembers(home) == (guest is None)


@pytest.mark.parametrize("answer", [False, Failure("The gate raised an error.")], ids=["no", "error"])
def test_a_note_that_the_homes_own_gate_does_not_admit_is_not_remembered(answer):
    home = job_home(note(), config={"ingest_gate": "gates:admit"})
    intercept(home, AskGate, gives=answer)
    assert not remembers(run(home))


def test_a_gate_that_a_crash_cut_off_is_asked_again():
    home = job_home(note(), config={"ingest_gate": "gates:admit"})
    asked = intercept(home, AskGate, takes="1h", times=1)
    run(home).do("crash")
    assert (remembers(home), len(asked)) == (True, 2)
