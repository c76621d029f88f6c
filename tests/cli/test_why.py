from datetime import UTC, datetime, timedelta

import pytest
from freezegun import freeze_time

from tests.support.cli import serving, watchbill
from watchbill.charts import CHARTS


@pytest.fixture
def home(tmp_path):
    (tmp_path / "watchbill.toml").write_text('routines.job = { every = "1d", command = ["true"] }')
    return tmp_path


def test_the_answer_is_the_same_with_the_service_up_or_down(home):
    assert watchbill(home, "run", "job").code == 0
    down = watchbill(home, "why", "job", "--json").json()
    assert down["decisions"][0]["outcome"] == "quiet"
    assert "it was started by hand" in watchbill(home, "why", "job").stdout
    with serving(home):
        assert watchbill(home, "why", "job", "--json").json() == down
        assert watchbill(home, "why", "job", "--at", "soon").code == 2


def test_an_overdue_slot_says_that_nothing_is_running(home):
    watchbill(home, "tick")
    with freeze_time(datetime.now(UTC) + timedelta(days=2), tick=True):
        assert "overdue, because Watchbill is not running" in watchbill(home, "why", "job").stdout


def test_an_unknown_routine_is_an_input_error(home):
    code, _, errors = watchbill(home, "why", "jbo")
    assert code == 2
    assert "job" in errors


def test_every_rehearsing_command_takes_home_after_its_name(home):
    (home / "day.toml").write_text('duration = "1h"')
    (home / "one.eml").write_text("From: lee@example.org\nSubject: Hello\n\nHello")
    for words in (("next", "1h"), ("simulate", home / "day.toml"), ("peek", "mail", home / "one.eml")):
        assert watchbill(None, *words, "--home", home).code == 0
    assert watchbill(None, "peek", "--home", home, "mail", home / "one.eml").code == 0


def test_charts_are_the_homes_own_if_it_has_a_config(home, monkeypatch):
    monkeypatch.setattr("watchbill.config.home.charts_of", lambda config: {"mine": CHARTS["note"]})
    export = ("charts", "--out", home / "out", "--json", "--home")
    assert watchbill(None, *export, home).json() == [str(home / "out/mine.mmd"), str(home / "out/system.mmd")]
    assert len(watchbill(None, *export, home / "empty").json()) == len(CHARTS) + 1
