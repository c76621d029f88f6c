"""Work that format 1 stored half done goes on, and `why` still explains it."""

import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest

from tests.compatibility.make_stored_work import answered, script, simulated, use_workflow
from tests.support.teams import RETRY
from tests.support.workflows import endings, instance_states, resolve, told
from watchbill.engine.commit import Commit
from watchbill.engine.inputs import Export, Undo
from watchbill.store.migrations import migrate

STORED = json.loads(gzip.decompress(Path(__file__).with_name("stored-work-1.json.gz").read_bytes()))
CUT_OFF = ("writing call", "running step", "running command")
RETRY_R1 = RETRY | {"args": RETRY["args"] | {"thread": "r1"}}


@pytest.fixture
def upgraded(tmp_path):
    def open_(name, *replies):
        """At the moment at which it was stored."""
        old = json.loads(json.dumps(STORED[name]))
        home = simulated(old["config"], tmp_path, start=datetime.fromisoformat(old["now"]))
        migrate(old["tables"], 1)
        home.simulator.store.commit(Commit(1, old["tables"], old["journal"], old["history"], old["threads"]))
        script(home, *replies)
        return home

    return open_


def problems(home):
    return [problem["kind"] for problem in home.status()["problems"]]


def calls(home):
    return [record["tool"] for record in home.records("tool_call", result="ran")]


@pytest.mark.parametrize("name", [name for name in STORED if name not in CUT_OFF])
def test_why_tells_what_the_release_told(upgraded, name):
    told_now = "\n".join(upgraded(name).why("job")["lines"])
    reworded = {", or move it with `watchbill goto`": "", "for you at run:r2:1.": "for the model (r2)."}
    for now, then in reworded.items():
        told_now = told_now.replace(now, then)
    assert told_now == "\n".join(STORED[name]["why"]["lines"])


@pytest.mark.parametrize("name", CUT_OFF)
def test_why_tells_what_the_release_told_and_then_that_the_upgrade_cut_the_work_off(upgraded, name):
    old, new = ("\n".join(why["lines"]) for why in (STORED[name]["why"], upgraded(name).why("job")))
    before, restart, _ = new.partition(" A restart cut it off")
    assert restart and old.startswith(before + "\n")


@pytest.mark.parametrize("name", STORED)
def test_nothing_is_left_over_once_all_is_stopped(upgraded, name):
    home = upgraded(name)
    if home.status()["runs"]:
        home.do("stop", routine="job")
    home.advance("1h")
    assert not {"runs", "instances", "live_steps", "requests"} & home.simulator.store.load().tables.keys()
    assert not [line for line in home.why("job")["lines"] if "Stepped" in line]


@pytest.mark.parametrize(("decision", "made"), [("approve", ["deploy"]), ("deny", [])])
def test_a_parked_call_is_decided_and_not_asked_again(upgraded, decision, made):
    home = upgraded("parked call", {"text": "Done."})
    resolve(home, decision, ref="run:r1:1")
    home.advance("1h")
    assert (calls(home), home.count("run_ended"), told(home, "review")) == (made, 1, [])


def test_a_parked_question_passes_its_answer_to_the_model(upgraded):
    home = upgraded("parked question", {"text": "Done."})
    resolve(home, "answer", "the canteen", ref="run:r1:1")
    assert "the canteen" in json.dumps(home.simulator.store.thread("r1"))
    assert (told(home), told(home, "question")) == (["Done."], [])


@pytest.mark.parametrize("name", ["parked call", "parked question", "approve", "parked step"])
def test_a_question_expires_when_it_was_to(upgraded, name):
    home = upgraded(name)
    [waiting] = home.status()["approvals"]
    home.do("pause", routine="job")
    home.advance("30d")
    [expiry] = home.records("decision", decision="expired")
    asked = datetime.fromisoformat(STORED[name]["journal"][-1]["at"])
    assert expiry["ref"] == waiting["ref"]
    assert datetime.fromisoformat(expiry["at"]) == asked + home.simulator.config.limits.approval_expiry
    assert (calls(home), home.status()["runs"]) == ([], [])


def test_a_writing_call_that_was_cut_off_is_not_repeated_unasked(upgraded):
    home = upgraded("writing call")
    home.advance("1h")
    [waiting] = home.status()["approvals"]
    assert (calls(home), "Call it again?" in waiting["text"]) == ([], True)


def test_a_wait_ends_when_it_was_to(upgraded):
    home = upgraded("wait")
    home.advance("3h")
    assert [(it["at"][11:16], it["text"]) for it in home.records("delivery")] == [("02:00", "It went on.")]


def test_an_ask_is_answered_before_its_timeout(upgraded):
    home = answered(upgraded("ask"))
    home.advance("3h")
    assert (told(home), endings(home)) == (["It went on with the canteen."], ["notify"])


def test_an_ask_ends_by_its_timeout(upgraded):
    home = upgraded("ask")
    home.advance("3h")
    [move] = home.records("transition", chart="ask")
    assert (move["at"][11:16], move["event"].partition(".")[0]) == ("02:00", "timeout")
    assert (home.status()["approvals"], endings(home)) == ([], ["quiet"])


def test_an_approve_step_is_approved(upgraded):
    home = upgraded("approve")
    resolve(home, "approve", ref="wf:job:r1:first")
    assert told(home) == ["It went on."]


def test_a_running_step_is_picked_up_as_the_same_run(upgraded):
    home = upgraded("running step", {"text": "the report"})
    home.advance("1h")
    assert (told(home), home.count("run_started")) == (["It went on with the report."], 0)


def test_a_command_step_that_was_cut_off_is_run_again_once_the_person_agrees(upgraded):
    home = upgraded("running command", {"text": "its output"})
    home.advance("1h")
    assert told(home) == []
    resolve(home, "approve")
    assert told(home) == ["It went on with its output."]


def test_a_parked_step_hands_its_result_to_its_instance(upgraded):
    home = upgraded("parked step", {"text": "the report"})
    resolve(home, "approve")
    home.advance("1h")
    assert (calls(home), told(home, "act")) == (["deploy"], ["It went on with the report."])


@pytest.mark.parametrize(
    ("name", "file", "messages"),
    [
        ("stranded wait", "wait.yaml", ["It went on."]),
        ("stranded ask", "ask.yaml", []),
        ("stranded answer", "ask.yaml", ["It went on with the canteen."]),
        ("stranded result", "prompt.yaml", ["It went on with the report."]),
    ],
)
def test_a_stranded_instance_goes_on_with_what_it_had_once_its_state_is_back(upgraded, name, file, messages):
    home = upgraded(name)
    home.advance("3h")
    assert (problems(home), told(home), endings(home)) == (["stranded"], [], [])
    use_workflow(home, file)
    home.advance("1m")
    assert (problems(home), told(home), instance_states(home)) == ([], messages, [])


def test_a_stranded_instance_takes_the_answer_to_its_question(upgraded):
    home = answered(upgraded("stranded ask"))
    use_workflow(home, "ask.yaml")
    home.advance("1m")
    assert told(home) == ["It went on with the canteen."]


@pytest.mark.parametrize("name", ["reported", "report under way"])
def test_a_chief_retries_a_reported_thread(upgraded, name):
    home = upgraded(name, RETRY_R1 | {"bot": "boss"}, {"bot": "ada", "text": "The report."})
    if name == "reported":
        assert problems(home) == ["failed"]
        home.do("say", bot="boss", text="Try it again.")
    home.advance("1h")
    assert "The report." in told(home)
    assert (problems(home), home.status()["runs"]) == ([], [])


def test_a_delegating_run_gets_its_answer(upgraded):
    home = upgraded("delegating", {"bot": "bob", "text": "Here it is."}, {"text": "Bob did it."})
    home.advance("1h")
    assert "Here it is." in json.dumps(home.simulator.store.thread("r1"))
    assert (told(home), home.count("run_started"), home.status()["runs"]) == (["Bob did it."], 0, [])


@pytest.mark.parametrize("name", ["frozen", "exported"])
def test_a_frozen_home_starts_nothing_until_its_move_is_undone(upgraded, name):
    home = upgraded(name)
    home.advance("2d")
    assert (home.count("run_started"), problems(home)) == (0, ["frozen"])
    home.command(Undo(force=True))
    home.advance("1m")
    assert (home.count("run_started"), problems(home)) == (1, [])


def test_a_freezing_home_finishes_its_parked_run_and_can_then_move(upgraded):
    home = upgraded("freezing")
    resolve(home, "approve")
    home.advance("1h")
    assert calls(home) == ["deploy"]
    assert "job" in json.dumps(home.command(Export()))
