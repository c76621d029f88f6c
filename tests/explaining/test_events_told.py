"""`why` on keys, stored events, repairs, children and lists."""

from tests.support.invoices import CHART, dunning_home, invoice
from tests.support.workflows import chart_file, flow_home, in_a_row
from watchbill.simulation.home import SimulatedHome
from watchbill.workflows import command, notify, wait

PARENT = """
states:
  all:
    invoke: {type: workflow, content: kid, each: trigger, at_once: 2}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""


def story(home, routine="dunning", **asked):
    return "\n".join(home.why(routine, **asked)["lines"])


def test_a_key_picks_one_instance_with_its_events(tmp_path):
    home = dunning_home(tmp_path, *map(invoice, range(30)), invoice(3))
    home.do("emit", event="paid", key="3")
    assert home.why("dunning", key="3")["lines"] == [
        "Started nothing 00:00: the event sent for 3 came again, "
        "and an instance with its key was live, had failed, or waited to start (duplicate).",
        "Ran 00:00 as instance 3: the event sent had happened.",
        "  00:00: it began in waiting. It began to wait until Thu 4 Mar 00:00.",
        "  00:01: it went from waiting to end, because the event paid had happened. That was its end.",
    ]
    assert story(home, key="4").endswith("waits until Thu 4 Mar 00:00, or for the event paid.")
    assert story(home, key="99") == "The journal holds no instance or event with the key 99."
    unnamed = 29 - story(home).count(" is in waiting")
    assert f"It has {unnamed} more, which `watchbill instances dunning` lists." in story(home)


def test_an_event_that_waits_says_for_what_and_then_for_how_long_it_did(tmp_path):
    home = dunning_home(tmp_path, invoice(1), invoice(2), config="limits.max_instances = 1")
    assert "1 event has waited to start it since 00:00. dunning has as many instances as it may" in story(
        home
    )
    home.do("emit", event="paid", key=2)
    assert "The event paid has waited since 00:01. The instance 2 waits to start." in story(home, key="2")
    home.advance("1h")
    home.do("stop", routine="dunning", key=1)
    assert "as instance 2: the event sent had happened. Its event had waited since 00:00." in story(home)
    assert "The instance got it at 01:01." in story(home)


def test_an_unhandled_event_is_told_with_its_reason_and_what_was_done(tmp_path):
    home = dunning_home(tmp_path, {})
    home.do("emit", event="paid", key="9")
    home.advance("25h")
    assert "the event sent, because its data lacks what the routine's key is made from (unhandled)" in story(
        home
    )
    assert "the event paid for 9, because no instance with its key had come in time" in story(home)
    assert "2 events are unhandled" in story(home)
    home.do("drop", routine="dunning", event="sent")
    home.do("replay", routine="dunning")
    assert [each["what"] for each in home.why("dunning")["decisions"]][-3:] == ["dropped", "replayed", "kept"]


def test_a_repaired_instance_has_one_story_through_both_of_its_ends(tmp_path):
    home = dunning_home(tmp_path, invoice(1, "soon"))
    assert "It keeps its data, for `watchbill retry`" in story(home)
    home.do("retry", routine="dunning", key=1)
    home.do("goto", routine="dunning", key=1, state="resting")
    [decision] = home.why("dunning")["decisions"]
    assert (decision["key"], decision["outcome"]) == ("1", None)
    assert [move["text"].split(": ")[1].split(".")[0] for move in decision["moves"]] == [
        "it began in waiting",
        "it failed",
        "it was retried by owner",
        "it failed",
        "it was moved from waiting to resting by owner",
    ]


def test_a_retry_by_hand_is_not_told_as_a_chiefs():
    home = flow_home(in_a_row(command(["x"])), {"fail": "fatal", "times": 1}, overlap="skip")
    home.do("retry", routine="job", key="r1")
    assert "it was retried by owner" in story(home, "job") and "chief" not in story(home, "job")


def test_a_rename_is_not_told_as_an_event(tmp_path):
    home = dunning_home(tmp_path, invoice(1))
    renamed = chart_file(tmp_path, CHART.replace("  waiting:", "  open:\n    formerly: waiting"))
    home.do("reconfigure", config={"routines": {"dunning": {"workflow": renamed}}})
    assert "00:01: its state waiting was renamed open." in story(home)


def test_a_parent_tells_its_list_and_each_child_its_parent(tmp_path):
    kid = {"on": "never", "workflow": in_a_row(wait("1m"), notify("Hi")), "key": "{trigger}"}
    parent = chart_file(tmp_path, PARENT)
    home = SimulatedHome({"routines": {"kid": kid, "job": {"on": "go", "workflow": parent}}})
    home.do("emit", event="go", data=["a", "b", "c"])
    home.advance("90s")
    assert "It had 3 items for kid." in story(home, "job") and "(2 of 3 items done)" in story(home, "job")
    assert "as instance a: the instance r2 started it as a child." in story(home, "kid", key="a")
    assert "It sent a message." in story(home, "kid", key="a")
