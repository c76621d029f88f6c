"""Values keep their type on the way into and out of a step."""

import pytest

from tests.support.workflows import chart_file, in_a_row
from watchbill import Simulation
from watchbill.workflows import call, wait
from watchbill.workflows.loading import load_workflow

VALUES = [False, True, 0, 5, 2.5, "5", "false", '"quoted"', "text", [1], {"a": None}]


def test_what_a_function_returns_keeps_its_type_and_it_may_take_its_item():
    flow = in_a_row(call(lambda item: item, name="echoed", each="trigger"), wait("1h"))
    home = Simulation({"routines": {"job": {"on": "go", "workflow": flow}}}, real=True)
    home.emit("go", VALUES)
    home.advance("1m")
    assert repr(home.instances()[0]["data"]["echoed"]) == repr(VALUES)


def test_a_number_in_a_yaml_steps_data_is_a_number(tmp_path):
    step = "{type: emit, content: paid, data: {amount: 9, code: 0755, at: 15:00}}"
    chart = f"states: {{a: {{invoke: {step}, transitions: [{{event: done}}]}}}}"
    [emit] = load_workflow(chart_file(tmp_path, chart), tmp_path).steps
    assert emit.data == {"amount": 9, "code": "0755", "at": "15:00"}


SCXML = """<scxml xmlns="http://www.w3.org/2005/07/scxml" xmlns:ed="urn:editor">
<state id="a" ed:ids="1"><onentry><send event="x" delay="1s"/></onentry>
<invoke type="notify" channels="console"><content>Hi</content></invoke>
<transition event="x" cond="true" target="b"/></state><final id="b"/></scxml>"""


@pytest.mark.parametrize(
    ("right", "wrong"), [("delay", "dealy"), ("target", "taget"), ("cond", "con"), ("channels", "channel")]
)
def test_a_misspelt_scxml_attribute_is_refused(tmp_path, right, wrong):
    assert load_workflow(chart_file(tmp_path, SCXML, "right.scxml"), tmp_path).steps
    with pytest.raises(ValueError, match=f"has no attribute '{wrong}'. Did you mean '{right}'"):
        load_workflow(chart_file(tmp_path, SCXML.replace(f"{right}=", f"{wrong}="), "x.scxml"), tmp_path)
