"""No ref or key ever means two things, though a restore or a move takes the counter back."""

from datetime import UTC, datetime, timedelta

from tests.support.effects import single_start
from tests.support.runs import MODEL, job_home
from watchbill.config.loading import parse_config
from watchbill.engine.commit import Snapshot
from watchbill.engine.core import Engine
from watchbill.engine.inputs import Identify, RunNow, Start

NOW = datetime(2027, 3, 1, tzinfo=UTC)
CONFIG = parse_config({"models": {"small": MODEL}, "routines": {"job": {"on": "go", "command": ["pay"]}}})


def first_run(nonce, now=NOW):
    engine = Engine(CONFIG, Snapshot())
    return engine.tick(now, [Start("serve", nonce), RunNow("job")]).answers[1]["run"]


def test_two_starts_from_one_state_give_different_ids():
    assert first_run("a") != first_run("b")


def test_so_does_one_process_that_a_snapshot_of_its_machine_takes_back():
    assert first_run("a") != first_run("a", NOW + timedelta(seconds=1))


def test_a_home_keeps_its_name_at_every_later_start():
    home = job_home()
    name = home.command(Identify())["home"]
    assert single_start(home, "serve").tables.home.identity == name
