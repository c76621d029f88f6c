"""A step's options and a state's former names read the same in YAML, SCXML and a class."""

from datetime import timedelta

import pytest
from statemachine import State, StateChart

from tests.support.workflows import chart_file
from watchbill.config.loading import parse_config
from watchbill.config.routines import retry_of
from watchbill.errors import ConfigError
from watchbill.workflows import child, command, emit, notify

YAML = """\
states:
  packing:
    formerly: [boxing, wrapping_up]
    invoke:
      {type: command, content: [pack, "{item}"], each: trigger.lines, at_once: 2,
       retry: {attempts: 5, wait: 1m}}
    transitions: [{event: done, target: billing}]
  billing:
    invoke: {type: workflow, content: bill, data: {order: "{key}"}}
    transitions: [{event: done, target: passing}]
  passing:
    invoke: {type: emit, content: order.packed, data: "{billing}", key: "{trigger.id}"}
    transitions: [{event: done, target: telling}]
  telling:
    invoke: {type: notify, content: Packed., channels: [console], urgent: true}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""
SCXML = """\
<scxml xmlns="http://www.w3.org/2005/07/scxml">
  <state id="packing" formerly="boxing wrapping_up">
    <invoke type="command" each="trigger.lines" at_once="2">
      <content>pack {item}</content><retry attempts="5" wait="1m"/>
    </invoke>
    <transition event="done" target="billing"/>
  </state>
  <state id="billing">
    <invoke type="workflow"><content>bill</content><data id="order">{key}</data></invoke>
    <transition event="done" target="passing"/>
  </state>
  <state id="passing">
    <invoke type="emit" data="{billing}" key="{trigger.id}"><content>order.packed</content></invoke>
    <transition event="done" target="telling"/>
  </state>
  <state id="telling">
    <invoke type="notify" channels="console" urgent="true"><content>Packed.</content></invoke>
    <transition event="done" target="end"/>
  </state>
  <final id="end"/>
</scxml>
"""


class Order(StateChart):
    formerly = {"packing": ["boxing", "wrapping_up"]}

    packing = State(
        initial=True,
        invoke=command(
            ["pack", "{item}"], each="trigger.lines", at_once=2, retry={"attempts": 5, "wait": "1m"}
        ),
    )
    billing = State(invoke=child("bill", data={"order": "{key}"}))
    passing = State(invoke=emit("order.packed", data="{billing}", key="{trigger.id}"))
    telling = State(invoke=notify("Packed.", channels=["console"], urgent=True))
    end = State(final=True)

    done = packing.to(billing) | billing.to(passing) | passing.to(telling) | telling.to(end)


class Bill(StateChart):
    class both(State.Parallel):
        class left(State.Compound):
            a = State(initial=True)
            b = State(final=True)
            a.to(b, event="x")

        class right(State.Compound):
            c = State(initial=True)
            d = State(final=True)
            c.to(d, event="y")

    end = State(final=True)
    both.to(end, event="done")


def declare(workflow):
    routines = {
        "job": {"on": "ordered", "workflow": workflow},
        "bill": {"on": "billed", "workflow": Bill},
        "plain": {"on": "other", "command": ["true"]},
    }
    return parse_config({"routines": routines}).routines


@pytest.mark.parametrize("form", ["yaml", "scxml", "class"])
def test_each_form_declares_the_same_options(tmp_path, form):
    text = {"yaml": YAML, "scxml": SCXML}.get(form)
    workflow = declare(chart_file(tmp_path, text, f"flow.{form}") if text else Order)["job"].workflow
    packing, billing, passing, telling = workflow.steps
    assert (packing.each, packing.at_once) == ("trigger.lines", 2)
    assert (retry_of(packing).attempts, retry_of(packing).wait) == (5, timedelta(minutes=1))
    assert (billing.kind, billing.content, billing.data) == ("workflow", "bill", {"order": "{key}"})
    assert retry_of(billing) is None
    assert (passing.content, passing.data, passing.key) == ("order.packed", "{billing}", "{trigger.id}")
    assert (telling.channels, telling.urgent) == (("console",), True)
    assert workflow.renamed == {"boxing": "packing", "wrapping-up": "packing"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("attempts: 5", "attempts: 0", "state packing: retry.attempts: it must be greater"),
        ("attempts: 5", "atempts: 5", "retry.atempts: unknown key. Did you mean 'attempts'?"),
        ("at_once: 2", "at_once: 0", "Give a whole number from 1 to 100"),
        ("at_once: 2", "atonce: 2", "no option 'atonce'. Did you mean 'at_once'?"),
        ("each: trigger.lines,", "", "Add each"),
        ("each: trigger.lines, at_once: 2,", "", "there is no data 'item'"),
        ("each: trigger.lines", "each: triger.lines", "there is no data 'triger'"),
        ("each: trigger.lines", "each: [1, 2]", "does not name a list"),
        ("urgent: true", "retry: 3", "its notify step takes no retry"),
        ("urgent: true", "urgent: very", "Write true or false"),
        ("[console]", "[consol]", "state telling: there is no channel 'consol'. Did you mean 'console'?"),
        ("content: bill", "content: bil", "state billing: there is no routine 'bil'"),
        ("content: bill", "content: plain", "plain has no workflow"),
        ("content: bill", "content: job", "job is this routine"),
        ('"{key}"', "{key}", "Put a placeholder in quotes"),
        ('"{key}"', '"{kee}"', "there is no data 'kee'"),
        ('"{trigger.id}"', "{trigger.id}", "its key is not text"),
        ("order.packed", "order packed", "is not an event name"),
        ("[boxing,", "[billing,", "its former name billing is still a state's"),
        ("  billing:", "  billing:\n    formerly: boxing", "packing was boxing too"),
    ],
)
def test_a_mistake_in_an_option_is_named(tmp_path, old, new, message):
    assert old in YAML
    with pytest.raises(ConfigError) as raised:
        declare(chart_file(tmp_path, YAML.replace(old, new)))
    assert message in str(raised.value)


def test_a_state_entered_by_hand_takes_the_initial_states_that_its_name_leaves_open():
    routines = declare(Order)
    entering = routines["bill"].workflow.entering
    assert [entering(name) for name in ("both", "d", "d+b", "end")] == ["a+c", "a+d", "b+d", "end"]
    assert routines["job"].workflow.entering("boxing") == "packing"
    with pytest.raises(ValueError, match="Did you mean 'both'"):
        entering("bothe")
    with pytest.raises(ValueError, match="cannot be active together"):
        entering("a+b")
