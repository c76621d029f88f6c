"""A chart is checked when it is declared, and each error names its place."""

import pytest
from statemachine import State, StateChart

from tests.support.charts import never_taken
from tests.support.workflows import chart_file, flow_home, resolve, told
from watchbill.config.home import charts_of
from watchbill.config.loading import load_config, parse_config
from watchbill.errors import ConfigError
from watchbill.workflows import wait

GOOD = """\
states:
  asking:
    invoke: {type: ask, id: room, content: "Which room?"}
    transitions:
      - {event: answered, cond: room != 'none', target: telling}
      - {event: answered denied, target: end}
  telling:
    invoke: {type: notify, content: "Booked {room}."}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""
SCXML = """\
<?xml version="1.0" encoding="UTF-8"?>
<scxml xmlns="http://www.w3.org/2005/07/scxml" version="1.0" name="rooms" initial="asking">
  <datamodel><data id="floor" expr="1"/></datamodel>
  <final id="end"/>
  <state id="asking">
    <invoke type="ask" id="room"><content>Which room?</content></invoke>
    <transition event="answered" cond="room != 'none' &amp;&amp; floor &lt; 2" target="telling"/>
    <transition event="answered denied" target="end"/>
  </state>
  <state id="telling">
    <onentry><assign location="floor" expr="floor + 1"/></onentry>
    <invoke type="notify"><content>Booked {room}.</content></invoke>
    <transition event="done" target="end"/>
  </state>
</scxml>
"""


def declare(workflow, **keys):
    job = {"every": "1h", "workflow": workflow, "grant": "question"} | keys
    return parse_config({"routines": {"job": job}}, file="watchbill.toml")


def refusal(workflow, **keys):
    with pytest.raises(ConfigError) as raised:
        declare(workflow, **keys)
    assert "watchbill.toml" in str(raised.value) and "routines.job" in str(raised.value)
    return str(raised.value)


@pytest.mark.parametrize(("name", "text"), [("flow.yaml", GOOD), ("FLOW.YML", GOOD), ("flow.scxml", SCXML)])
@pytest.mark.parametrize(
    "saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), "\n{}\n\n".format]
)
def test_yaml_and_scxml_give_the_same_result_however_they_were_saved(tmp_path, name, text, saved):
    home = flow_home(chart_file(tmp_path, saved(text), name))
    resolve(home, "answer", "Blue")
    assert told(home) == ["Booked Blue."]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("room != 'none'", "rom", "state asking: there is no guard or data 'rom'. Did you mean 'room'?"),
        ("room != 'none'", "room.__class__", "state asking:"),
        ("room != 'none'", "open('x')", "is not an expression that is allowed"),
        ("event: done,", "event: done, on: cheer,", "state telling: there is no action 'cheer'"),
        ("event: done,", "event: done, on: [{script: 'x = 1'}],", "script"),
        ("event: done,", "event: done approved,", "state telling: nothing in it ends in approved"),
        ("target: telling", "target: teling", "state asking: there is no state 'teling'. Did you mean"),
        ("type: notify", "type: notifi", "state telling: there is no step 'notifi'. Did you mean 'notify'?"),
        ("{room}", "{rooom}", "state telling: there is no data 'rooom'"),
        ('notify, content: "Booked {room}."', "wait, content: soon", "'soon': is not a time to wait for"),
        ('notify, content: "Booked {room}."', "command, content: '{room} x'", "must start with a fixed"),
        ("  telling:", "  asking:", "line 7 repeats asking"),
        ("{final: true}", "&a {final: true}\n  other: *a", "alias"),
        ("{final: true}", "!!python/object/apply:os.getcwd []", "not well formed"),
        ("{final: true}", "{final: true", "not well formed"),
        ("{final: true}", "{finale: true}", "finale"),
        ("{final: true}", "[" * 5_000 + "]" * 5_000, "nested too deeply"),
        ("states:", "#" * 200_000 + "\nstates:", "larger than 200,000 bytes"),
        ("states:", "name: run\nstates:", "like a built-in chart"),
        (GOOD, "\n", "it is empty"),
        (GOOD, "[]", "must be a mapping"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_in_a_file_is_named_with_its_place(tmp_path, old, new, message):
    assert old in GOOD
    said = refusal(chart_file(tmp_path, GOOD.replace(old, new)))
    assert "flow.yaml" in said and message in said


def test_an_xml_entity_reads_no_file(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "file://{tmp_path}/secret">]>\n<scxml '
    text = SCXML.replace("<scxml ", doctype).replace("Which room?", "&e;")
    assert "hunter2" not in refusal(chart_file(tmp_path, text, "flow.scxml"))


@pytest.mark.parametrize(
    ("state", "transition", "message"),
    [
        ({}, {"cond": "is_redy"}, "there is no guard or data 'is_redy'. Did you mean 'is_ready'?"),
        ({}, {"on": "cheer"}, "there is no action 'cheer'"),
        ({}, {"cond": lambda event: True}, "It can take only data, now and chart"),
        ({}, {"validators": "is_ready"}, "validators are not used"),
        ({"invoke": print}, {}, "is not durable"),
        ({"invoke": [wait("1h"), wait("2h")]}, {}, "it has two steps"),
    ],
)
def test_a_mistake_in_a_class_is_named_with_its_place(state, transition, message):
    class Mine(StateChart):
        first = State(initial=True, **{"invoke": wait("1h")} | state)
        end = State(final=True)
        first.to(end, event="done", **transition)

        def is_ready(self):
            return True

    assert "Mine: state first: " in refusal(Mine)
    assert message in refusal(Mine)


@pytest.mark.parametrize(
    ("workflow", "message"),
    [
        ("missing.yaml", "cannot be read"),
        ("no_such_module:Chart", "ModuleNotFoundError"),
        ("json:loads", "not a statechart"),
        ("flow.txt", "names no chart"),
        (3, "not a statechart"),
    ],
)
def test_what_is_no_chart_is_refused(workflow, message):
    assert message in refusal(workflow)


def test_asking_needs_the_grant_to_ask(tmp_path):
    assert 'Add grant = "question"' in refusal(chart_file(tmp_path, GOOD), grant="notify")


def test_a_prompt_step_needs_a_model(tmp_path):
    assert "model" in refusal(chart_file(tmp_path, GOOD.replace("type: notify", "type: prompt")))


def test_a_state_may_have_any_name(tmp_path):
    text = GOOD.replace("asking", "send").replace("telling", "done").replace(" end", " class")
    home = flow_home(chart_file(tmp_path, text))
    resolve(home, "answer", "Blue")
    assert [each["to"] for each in home.records("transition", chart="flow")] == ["send", "done", "class"]


def test_a_users_chart_can_be_walked_like_a_built_in_one(tmp_path):
    assert never_taken(charts_of(declare(chart_file(tmp_path, GOOD)))["flow"]) == []


def test_an_accent_in_a_charts_name_may_be_saved_either_way(tmp_path):
    assert "caf\u00e9" in charts_of(declare(chart_file(tmp_path, "name: cafe\u0301\n" + GOOD)))


def test_routines_that_name_one_chart_share_it(tmp_path):
    (tmp_path / "flow.yaml").write_text("states: {a: {transitions: [{target: b}]}, b: {final: true}}")
    declared = "\n".join(f'routines.{name} = {{ on = "go", workflow = "flow.yaml" }}' for name in "xy")
    (tmp_path / "watchbill.toml").write_text(declared)
    first, second = load_config(tmp_path / "watchbill.toml").routines.values()
    assert first.workflow is second.workflow
