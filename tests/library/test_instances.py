"""Instances and stored events through the library, the fixture and scenario files."""

import asyncio
from datetime import timedelta

import pytest

import watchbill
from tests.support import cli
from tests.support.invoices import CHART, invoice, write_home
from tests.support.workflows import in_a_row
from watchbill.service import driver
from watchbill.workflows import wait


def test_a_program_finds_repairs_and_addresses_an_instance(tmp_path):
    async def main():
        async with watchbill.Home(write_home(tmp_path, "limits.max_waiting_events = 1")).open() as running:
            for data in (invoice(1), invoice(2, "soon"), {}):
                await running.emit("sent", data)
            [live] = await running.instances(key="1")
            live["data"].clear()
            assert (await running.instances(key="1"))[0]["data"]["key"] == "1"
            assert (await running.retry("dunning", "2", wait=True))["result"]["outcome"] == "failed"
            assert (await running.goto("dunning", "2", "asking", wait=True))["state"] == "asking"
            assert (await running.webhook("paid", key="2"))["copies"][0]["fate"] == "reached"
            assert await running.stop("dunning", "1") == {"stopped": [live["id"]], "key": "1"}
            [event] = await running.events()
            assert (await running.replay(routine="dunning"))["replayed"][0]["unhandled"]
            assert await running.drop(event["id"]) == {"dropped": [event["id"]]}
            await running.emit("paid", key="8")
            with pytest.raises(watchbill.Overloaded):
                await running.emit("paid", key="9")

    asyncio.run(main())


def test_the_fixture_decides_one_request_among_many(tmp_path):
    home = watchbill.Simulation(write_home(tmp_path))
    for number in (1, 2, 3):
        assert home.emit("sent", invoice(number, "1h"))["copies"][0]["fate"] == "started"
    home.advance("2h")
    home.approve(key="2")
    home.deny(ref=home.instances(key="3")[0]["ref"])
    assert [(each["key"], each["state"]) for each in home.instances()] == [("1", "asking"), ("2", "resting")]
    with pytest.raises(AssertionError, match="No request of dunning 2 waits"):
        home.approve(routine="dunning", key="2")


def test_the_fixture_repairs_instances_and_deals_with_unhandled_events(tmp_path):
    home = watchbill.Simulation(write_home(tmp_path))
    home.expect("repair", key="1", count=0)
    for data in (invoice(1, "soon"), {}):
        home.emit("sent", data)
    home.retry("dunning", "1")
    home.goto("dunning", "1", "resting")
    home.stop("dunning", "1")
    assert [each["outcome"] for each in home.records("run_ended", key="1")] == ["failed", "failed", "stopped"]
    home.replay(routine="dunning")
    home.drop(home.events()[0]["id"])
    assert home.events() == home.instances() == []


def test_a_scenario_addresses_instances_by_key_and_its_summary_counts_each_once(tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    (write_home(tmp_path) / "day.toml").write_text("""
duration = "3h"
config = "watchbill.toml"
steps = [
  { at = "1m", do = "emit", event = "sent", data = { id = 1, due = "1h" } },
  { at = "1m", do = "emit", event = "sent", data = { id = 2, due = "1h" } },
  { at = "1m", do = "emit", event = "sent", data = { id = 3, due = "soon" } },
  { at = "1m", do = "emit", event = "sent", data = { id = 4, due = "soon" } },
  { at = "2m", do = "retry", routine = "dunning", key = 3 },
  { at = "3m", do = "goto", routine = "dunning", key = 3, state = "end" },
  { at = "3m", do = "stop", routine = "dunning", key = 4 },
  { at = "2h", do = "approve", routine = "dunning", key = 2 },
]
expect = [{ type = "decision", count = 1 }, { type = "decision", key = "2" }, { type = "repair", count = 3 }]
""")
    code, printed, errors = cli.watchbill(
        None, "simulate", tmp_path / "day.toml", "--html", tmp_path / "x.html"
    )
    assert code == 0, errors
    assert all(part in printed for part in (" 4 runs", "1 done", "1 stopped", "1 in asking", "1 in resting"))
    assert "failed" not in printed


def test_a_program_declares_a_workflow_by_its_class_or_its_file(tmp_path):
    (tmp_path / "dunning.yaml").write_text(CHART)
    home = watchbill.Home(tmp_path)
    home.add_routine("row", on="sent", workflow=in_a_row(wait("1h")))
    home.add_routine("dunning", on="sent", workflow="dunning.yaml", grant="question")
    with pytest.raises(watchbill.ConfigError, match=r"duning\.yaml: it cannot be read"):
        home.add_routine("other", on="sent", workflow="duning.yaml")

    async def main():
        async with home.open() as running:
            await running.emit("sent", invoice(1))
            return {each["routine"]: each["state"] for each in await running.instances()}

    assert asyncio.run(main()) == {"row": "s1", "dunning": "waiting"}


POLLING = """
states:
  waiting: {transitions: [{event: paid, target: end}]}
  resting:
    invoke: {type: wait, content: 1s}
    transitions: [{event: done, target: resting}, {event: paid, target: waiting}]
  end: {final: true}
"""


def test_waiting_for_a_result_or_for_quiet_ends_beside_an_instance_that_polls(tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "SOON", timedelta(seconds=1.1))

    async def main():
        async with watchbill.Home(write_home(tmp_path, chart=POLLING)).open() as running, asyncio.timeout(10):
            await running.emit("sent", invoice(1))
            moving = running.goto("dunning", "1", "resting", wait=True)
            moved, _ = await asyncio.gather(moving, running.settle())
            assert moved["state"] == "resting"
            assert "the wait was over" in str(await running.why("dunning"))

    asyncio.run(main())


def test_the_fixture_takes_a_number_for_a_key_and_refuses_a_blank_one(tmp_path):
    home = watchbill.Simulation(write_home(tmp_path))
    for data in (invoice(1), invoice(2, "soon")):
        home.emit("sent", data, id=data["id"])
    with pytest.raises(watchbill.InputError, match="The key is blank"):
        home.emit("paid", key="")
    home.emit("paid", key=1)
    home.retry("dunning", 2)
    home.goto("dunning", 2, "resting")
    assert home.instances(key=2) == home.instances() != []
    assert "moved from waiting to resting" in str(home.why("dunning", key=2))
    home.stop("dunning", 2)
    assert home.instances() == []


def test_a_program_finds_an_instance_by_a_number(tmp_path):
    async def main():
        async with watchbill.Home(write_home(tmp_path)).open() as running:
            await running.emit("sent", invoice(0))
            assert len(await running.instances(key=0)) == 1
            assert "as instance 0" in str(await running.why("dunning", key=0))
            assert (await running.emit("paid", key=0))["copies"][0]["key"] == "0"

    asyncio.run(main())
