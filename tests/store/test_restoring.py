"""A restore turns no routine on in two homes, repeats no slot, and needs nothing but the archive."""

import asyncio
import importlib
import shutil
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.cli import watchbill
from tests.support.driving import Clock, driving
from watchbill.cli.access import call
from watchbill.engine.commit import Commit
from watchbill.store.local import LocalStore

JOB = '[routines.job]\nevery = "1h"\ncommand = ["true"]\n'


def do(home, *words):
    return watchbill(home, *words, "--json").json()


def on(home):
    return [it["id"] for it in do(home, "status")["routines"] if it["state"] not in ("paused", "handed-over")]


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def home(name, config=""):
        (tmp_path / name).mkdir()
        (tmp_path / name / "watchbill.toml").write_text(config)
        return tmp_path / name

    return home


@pytest.fixture
def old(make):
    home = make("old", JOB)
    do(home, "run", "job")
    return home


def damage(home):
    (home / "state.json").write_text("{")


def lose_state(home):
    (home / "state.json").unlink()


def lose_commits(home):
    shutil.rmtree(home / "commits")


def lose_all(home):
    shutil.rmtree(home)


def do_nothing(home):
    pass


@pytest.mark.parametrize("mishap", [do_nothing, damage, lose_state, lose_commits, lose_all])
def test_a_home_that_never_moved_gets_its_routines_back_on(old, mishap):
    do(old, "backup", "b")
    do(old, "pause", "job")
    mishap(old)
    for _ in range(2):
        assert (do(old, "restore", "b")["paused"], on(old)) == ([], ["job"])


@pytest.mark.parametrize("mishap", [damage, lose_state, lose_commits])
@pytest.mark.parametrize("used", [True, False], ids=["used", "never started"])
def test_a_backup_from_before_a_move_comes_back_paused_where_the_move_is_forgotten(make, mishap, used):
    old, new = make("old", JOB), make("new")
    if used:
        do(old, "run", "job")
    do(old, "backup", "b")
    do(old, "move", new)
    mishap(old)
    assert do(old, "restore", "b")["paused"] == ["job"]
    do(old, "tick")
    assert (on(old), on(new)) == ([], ["job"])
    do(old, "resume", "job")
    assert do(old, "status")["routines"][0]["next_slot"]


def test_a_backup_from_between_the_freeze_and_the_export_is_refused(old, make):
    call(old, "freeze", wait=True)
    do(old, "backup", "b")
    do(old, "move", make("new"))
    assert "has moved" in watchbill(old, "restore", "b", "--resume").stderr
    lose_all(old)
    do(old, "restore", "b")
    assert on(old) == []


@pytest.mark.parametrize("config", ["", JOB], ids=["stored", "declared alike"])
@pytest.mark.parametrize("backup", ["before", "during"])
@pytest.mark.parametrize("mishap", [do_nothing, damage])
def test_a_move_that_was_given_back_stays_with_its_source(old, make, config, backup, mishap):
    new = make("new", config)
    do(new, "tick")
    do(new, "backup", "before")
    do(old, "move", new)
    do(new, "backup", "during")
    do(old, "move", "--undo", new)
    mishap(new)
    do(new, "restore", backup)
    assert (on(old), on(new)) == (["job"], [])


def test_a_restore_does_not_forget_that_a_move_was_given_back(old, make):
    new = make("new")
    do(new, "backup", "before")
    do(old, "move", "--export", "move")
    do(new, "move", "--import", "move")
    do(old, "move", "--undo", new)
    do(new, "restore", "before", "--resume")
    assert "given back" in watchbill(new, "move", "--import", "move").stderr


def test_an_event_after_a_restore_does_not_wait_for_a_run_that_the_restore_undid(make):
    home = make("home", '[routines.job]\non = "go"\ncommand = ["true"]\n')
    do(home, "tick")
    do(home, "backup", "old.backup")
    do(home, "emit", "go")
    do(home, "restore", "old.backup")
    do(home, "emit", "go")
    assert do(home, "status")["routines"][0]["counts"]["runs"] == 1


def test_a_slot_that_ran_after_the_backup_does_not_run_again(make):
    home, clock = make("home", JOB.replace('["true"]', '["sh", "-c", "echo >> ran"]')), Clock()

    async def tick():
        async with driving(home, clock, "tick") as driver:
            await driver.settle()

    asyncio.run(tick())
    do(home, "backup", "b")
    clock.move(minutes=61)
    asyncio.run(tick())
    do(home, "restore", "b")
    asyncio.run(tick())
    assert (home / "ran").read_text() == "\n"
    clock.move(minutes=60)
    asyncio.run(tick())
    assert (home / "ran").read_text() == "\n\n"


YAML = "states:\n  waiting:\n    transitions: [{event: paid, target: end}]\n  end: {final: true}\n"
PYTHON = """
from statemachine import State, StateChart

class Order(StateChart):
    waiting = State(initial=True)
    end = State(final=True)
    paid = waiting.to(end)
"""


def with_an_instance(make, workflow):
    home = make("old", f'[routines.order]\non = "ordered"\nworkflow = "{workflow}"\n')
    (home / workflow).parent.mkdir(exist_ok=True)
    (home / workflow).write_text(YAML)
    do(home, "emit", "ordered")
    do(home, "backup", "b")
    return home


def test_a_backup_alone_brings_back_an_instance_with_its_chart_and_its_journal(make, tmp_path):
    old, new = with_an_instance(make, "flows/order.yaml"), tmp_path / "new"
    journal = list(LocalStore(old, write=False).journal())
    lose_all(old)
    answer = do(new, "restore", "b")
    assert (answer["config_problem"], answer["charts_aside"]) == (None, {})
    assert journal and list(LocalStore(new, write=False).journal()) == journal
    assert len(do(new, "status")["runs"]) == 1
    do(new, "emit", "paid")
    assert do(new, "status")["runs"] == []


@pytest.mark.parametrize("workflow", ["order.yaml", "../order.yaml"])
def test_a_restore_overwrites_no_chart(make, workflow):
    home = with_an_instance(make, workflow)
    assert do(home, "restore", "b")["charts_aside"] == {}
    (home / workflow).write_text(YAML + "# Mine.")
    aside = home / "restored-charts/order.yaml"
    assert str(aside) in watchbill(home, "restore", "b").stdout
    assert ((home / workflow).read_text(), aside.read_text()) == (YAML + "# Mine.", YAML)


def test_a_restore_writes_no_chart_outside_the_home(make, tmp_path):
    home = with_an_instance(make, "../order.yaml")
    (tmp_path / "order.yaml").unlink()
    answer = do(home, "restore", "b")
    assert answer["charts_aside"] == {"../order.yaml": str(home / "restored-charts/order.yaml")}
    assert "order.yaml" in answer["config_problem"] and not (tmp_path / "order.yaml").exists()


def test_a_restore_names_the_module_that_is_missing_and_an_instance_goes_on_with_it(
    make, tmp_path, monkeypatch
):
    workflow, file, text = "restored_order:Order", "restored_order.py", PYTHON
    monkeypatch.setattr("sys.path", list(sys.path))
    old, new = make("old", f'[routines.order]\non = "ordered"\nworkflow = "{workflow}"\n'), tmp_path / "new"
    (old / file).write_text(text)
    do(old, "emit", "ordered")
    do(old, "backup", "b")
    lose_all(old)
    sys.modules.pop("restored_order", None)
    assert file.partition(".")[0] in do(new, "restore", "b")["config_problem"]
    (new / file).write_text(text)
    importlib.invalidate_caches()
    assert len(do(new, "status")["runs"]) == 1
    do(new, "emit", "paid")
    assert do(new, "status")["runs"] == []


def days_left(home, days, *, restored):
    start = datetime(2030, 1, 1, tzinfo=UTC)
    with closing(LocalStore(home, write=True)) as store:
        for tick, day in enumerate(days, start=1):
            store.commit(Commit(tick, {}, [], [{"at": (start + timedelta(day)).isoformat(), "day": day}], {}))
    if restored:
        do(home, "backup", "b")
        do(home, "restore", "b")
    with closing(LocalStore(home, write=True)) as store:
        store.sweep(*[start + timedelta(3)] * 3)
        return [line["day"] for line in store.history()]


def test_restored_history_is_swept_by_the_day(make):
    assert days_left(make("home"), [0, 1, 1, 2, 3, 4], restored=True) == [4, 3]


def test_a_day_from_a_clock_that_was_ahead_keeps_no_other_from_being_swept(make):
    assert days_left(make("home"), [0, 900, 1, 2, 3], restored=False) == [3, 900]
