"""Where an event meets a retry, a run by hand and the journal."""

import pytest

from tests.support.runs import job_home
from tests.support.teams import FAIL, RETRY, refusals, script, team
from watchbill.engine.inputs import DropEvent, Replay


@pytest.mark.parametrize(("command", "runs"), [(None, 2), (Replay, 2), (DropEvent, 1)])
def test_a_chief_retries_a_run_only_while_its_events_are_listed(command, runs):
    home = team(job={"on": "built", "prompt": "Ship it."})
    script(home, "ada", FAIL)
    script(home, "boss", RETRY | {"takes": "10m"})
    home.do("emit", event="built")
    home.advance("2m")
    if command:
        home.command(command(home.records("transition", chart="event")[0]["event_id"]))
    home.advance("1h")
    assert home.count("run_started", routine="job") == runs
    assert ("replayed or dropped" in refusals(home)) == bool(command)


def test_a_queued_run_by_hand_of_a_routine_on_an_event_waits_for_its_busy_bot():
    home = job_home({"text": "Done.", "takes": "5m"}, cron=None, on="built", overlap="queue")
    home.do("emit", event="built")
    home.advance("1m")
    home.do("run", routine="job")
    home.do("busy", "20m", bot="ada")
    home.advance("1h")
    assert home.count("run_started", routine="job") == 2


def test_the_journal_says_that_an_event_reached_the_instance_with_its_key():
    workflow = "watchbill.simulation.chaos.orders:Order"
    parcels = {"on": "parcel", "workflow": "watchbill.simulation.chaos.orders:Parcel"}
    routines = {"job": {"on": "order", "workflow": workflow, "key": "{trigger.id}"}, "parcels": parcels}
    home = job_home(config={"routines": routines})
    home.do("emit", event="order", data={"id": "a", "lines": []})
    home.do("emit", event="paid", key="a")
    home.advance("1m")
    assert [move["to"] for move in home.records("transition", chart="event", name="paid")] == [
        "held",
        "handled",
    ]
