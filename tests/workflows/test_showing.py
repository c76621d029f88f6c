"""Instances and their steps in the terminal, on the page and in a simulation's summary."""

import sys

import pytest

from tests.support.cli import serving, watchbill
from tests.support.page import Person

CHART = f"""
states:
  measuring:
    invoke: {{type: command, id: size, content: ['{sys.executable}', -c, print(7)]}}
    transitions: [{{event: done, target: asking}}]
  asking:
    invoke: {{type: approve, content: "Empty {{size}}?"}}
    transitions: [{{event: approved denied cancel, target: end}}]
  end: {{final: true}}
"""


@pytest.fixture
def home(tmp_path):
    config = 'routines.tidy = {on = "go", workflow = "tidy.yaml", grant = "question"}'
    (tmp_path / "watchbill.toml").write_text(config)
    (tmp_path / "tidy.yaml").write_text(CHART)
    watchbill(tmp_path, "run", "tidy")
    return tmp_path


def instance_in(home):
    return watchbill(home, "status", "--json").json()["runs"][0]["run"]


def test_the_terminal_shows_an_instance_its_step_and_the_event_that_moves_it(home, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    instance, runs = instance_in(home), watchbill(home, "runs").stdout
    assert f"tidy: Instance {instance} is in asking, and waits for you at" in watchbill(home, "status").stdout
    assert f"tidy {instance}, step measuring" in runs and "done" in runs and "quiet" not in runs
    assert watchbill(home, "emit", "cancel").stdout == f"Reached tidy {instance}.\n"


def test_the_page_puts_the_users_chart_first_and_has_no_dead_link(home):
    instance = instance_in(home)
    with serving(home) as service, Person(service.url) as person:
        page = person.sign_in(service.token, "/routines/tidy")
        links = {*page.links, *person.open(f"/approvals/wf:tidy:{instance}:asking").links}
        assert {person.open(link).status for link in links if link.startswith("/")} == {200}
    assert page.lit == ["asking", "idle"]
    assert f"Step measuring of {instance}" in page.text and "quiet" not in page.text


def test_the_summary_counts_steps_apart_and_their_cost_once(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    (tmp_path / "flow.yaml").write_text("""
states:
  writing: {invoke: {type: prompt, content: Go.}, transitions: [{event: done, target: resting}]}
  resting: {invoke: {type: wait, content: 1h}, transitions: [{event: done, target: end}]}
  end: {final: true}
""")
    (tmp_path / "scenario.toml").write_text("""
start = 2027-03-01T00:00:00Z
duration = "150m"
config.models.small = {api = "openai", model = "small", price = {input = 1000, output = 1000}}
config.routines.job = {every = "1h", workflow = "flow.yaml"}
""")
    printed = watchbill(tmp_path, "simulate", tmp_path / "scenario.toml").stdout
    row, total = (
        next(line for line in printed.splitlines() if line.startswith(x)) for x in ("job", "In all")
    )
    assert "2 done" in row and "1 in resting" in printed and " 2 runs" in total
    assert row.split()[-1] == total.split()[-1].rstrip(".") != "$0.00"
