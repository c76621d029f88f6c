"""Instances and stored events at the command line, with the service down and up."""

import json
from contextlib import nullcontext

import pytest

from tests.support.cli import serving, watchbill
from tests.support.invoices import CHART, CONFIG, invoice, write_home


@pytest.fixture(params=["down", "up"])
def home(request, tmp_path):
    with serving(write_home(tmp_path)) if request.param == "up" else nullcontext(write_home(tmp_path)):
        yield tmp_path


def send(home, data, *options):
    return watchbill(home, "emit", "sent", "--data", json.dumps(data), *options)


def listed(home, *arguments):
    return watchbill(home, *arguments, "--json").json()


def states(home):
    return {each["key"]: (each["state"], each["condition"]) for each in listed(home, "instances")}


def test_emit_says_what_became_of_the_event(home):
    def said(*arguments):
        return watchbill(home, "emit", *arguments).stdout.strip()

    assert send(home, invoice(1), "--id", "a").stdout == "Started dunning 1.\n"
    assert send(home, invoice(2), "--id", "a").stdout == "sent with that id was taken before.\n"
    assert send(home, invoice(1)).stdout == "A duplicate: dunning 1 exists already, so nothing was started.\n"
    assert said("paid", "--key", "1") == "Reached dunning 1."
    assert said("paid", "--key", "7").startswith("Kept for dunning 7. There is no instance 7 yet.")
    assert said("rained") == "Nobody listens for rained."
    code, stdout, _ = send(home, {})
    assert code == 1 and stdout.startswith("Unhandled by dunning") and "gives no key" in stdout
    watchbill(home, "pause", "dunning")
    assert send(home, invoice(3)).stdout == "It waits to start dunning 3. dunning is paused.\n"


def test_instances_are_listed_found_and_repaired_by_key(home):
    for data in (invoice("a/1", customer="Acme"), invoice(2, "soon"), invoice(3, "soon")):
        send(home, data)
    first, _, third = listed(home, "instances", "dunning")
    assert (first["routine"], first["key"], first["data"]["trigger"]["customer"]) == (
        "dunning",
        "a/1",
        "Acme",
    )
    for options in (("--key", "a/1"), ("--key", first["id"]), ("--search", "acme"), ("--condition", "live")):
        assert listed(home, "instances", *options) == [first]
    table = watchbill(home, "instances", "--limit", "2").stdout
    assert "Instance a/1 is in waiting" in table and "Instance 2 failed" in table and "first 2." in table

    code, stdout, _ = watchbill(home, "retry", "dunning", "2")
    assert code == 1 and stdout.startswith("Instance 2 ended as failed.")
    assert "is not a time to wait for" in stdout
    assert watchbill(home, "retry", "dunning", "a/1").code == 1
    assert watchbill(home, "goto", "dunning", "2", "restin").code == 2
    assert "Remind 2?" in watchbill(home, "goto", "dunning", "2", "asking").stdout
    assert watchbill(home, "stop", third["id"]).stdout == f"Stopped {third['id']}.\n"
    assert watchbill(home, "stop", "dunning", "a/1").stdout == "Stopped dunning a/1.\n"
    assert watchbill(home, "stop", "dunning", "a/1").code == 2
    assert states(home) == {"2": ("asking", "live")}
    assert "moved from waiting to asking by owner" in watchbill(home, "why", "dunning", "--key", "2").stdout


def test_unhandled_events_are_listed_and_then_replayed_or_dropped(home):
    for number in range(3):
        send(home, {"number": number, "due": "3d"})
    watchbill(home, "emit", "paid", "--key", "9")
    first, second, _, held = listed(home, "events", "dunning")
    assert (first["state"], first["data"]["number"], held["state"]) == ("unhandled", 0, "held")
    assert f"{first['id']}: sent for dunning is unhandled. Its data gives" in watchbill(home, "events").stdout
    assert watchbill(home, "replay", first["id"]).code == 1
    assert watchbill(home, "drop").code == watchbill(home, "drop", second["id"], "e0").code == 2
    assert watchbill(home, "replay", held["id"]).code == 1
    assert listed(home, "drop", held["id"], second["id"]) == {"dropped": [second["id"], held["id"]]}
    assert len(listed(home, "drop", "--routine", "dunning")["dropped"]) == 2
    assert listed(home, "events") == listed(home, "problems") == []


def test_all_of_a_routines_unhandled_events_are_replayed_in_order_once_the_cause_is_mended(tmp_path):
    for number in range(12):
        send(write_home(tmp_path), {"number": number, "due": "3d"})
    (tmp_path / "watchbill.toml").write_text(CONFIG.replace("trigger.id", "trigger.number"))
    assert watchbill(tmp_path, "replay", "--routine", "dunning").stdout == "Replayed 12 events. 12 started.\n"
    assert list(states(tmp_path)) == list(map(str, range(12)))


def test_stopping_a_routine_ends_its_failed_instances_too(tmp_path):
    for data in (invoice(1), invoice(2, "soon")):
        send(write_home(tmp_path), data)
    assert (len(listed(tmp_path, "stop", "dunning")["stopped"]), states(tmp_path)) == (2, {})


EDITS = {
    "nothing": (CHART, "ok", "3 instances will stay in place."),
    "a longer wait": (CHART.replace("{trigger.due}", "9d"), "ok", "2 timers that are set keep their times"),
    "a rename": (
        CHART.replace("  waiting:", "  open:\n    formerly: waiting"),
        "ok",
        "2 instances will follow the rename of waiting to open: 1, 2",
    ),
    "a lost state": (
        CHART.replace("  waiting:", "  open:"),
        "warning",
        "2 instances would be stranded in waiting: 1, 2",
    ),
    "a new step": (
        CHART.replace("  resting:", "  resting:\n    invoke: {type: notify, content: Hi}").replace(
            "[{event: paid, target: end}]", "[{event: paid done, target: end}]"
        ),
        "ok",
        "1 instance will start a new step at once (the notify of resting): 3",
    ),
}


@pytest.mark.parametrize("edit", EDITS)
def test_doctor_says_what_an_edit_will_do_to_live_instances_and_changes_nothing(edit, tmp_path):
    chart, status, text = EDITS[edit]
    (home := tmp_path / "home").mkdir()
    for number in (1, 2, 3):
        send(write_home(home), invoice(number))
    watchbill(home, "goto", "dunning", "3", "resting")
    before = listed(home, "instances")

    def findings(*options):
        found = listed(home, "doctor", *options)["findings"]
        assert "problems" not in [each["subject"] for each in found]
        return [(each["status"], each["text"]) for each in found if each["subject"] == "routines.dunning"]

    of_draft = findings("--config", write_home(tmp_path, chart=chart) / "watchbill.toml")
    assert any(each[0] == status and each[1].startswith(text) for each in of_draft), of_draft
    write_home(home, chart=chart)
    assert findings() == of_draft
    assert listed(write_home(home), "instances") == before


def test_doctor_does_not_call_it_ok_that_an_instance_stays_stranded(tmp_path):
    send(write_home(tmp_path), invoice(1))
    watchbill(write_home(tmp_path, chart=EDITS["a lost state"][0]), "tick")
    found = [each for each in listed(tmp_path, "doctor")["findings"] if each["subject"] == "routines.dunning"]
    assert (found[0]["status"], found[0]["text"]) == (
        "warning",
        "1 instance would stay stranded in waiting: 1",
    )
