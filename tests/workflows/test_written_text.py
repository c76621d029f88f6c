"""What a chart's author wrote reaches its guard or its command unchanged."""

from datetime import UTC, datetime

import pytest

from tests.support.workflows import chart_file
from watchbill.workflows.expressions import Scope, from_tree, parse
from watchbill.workflows.loading import load_workflow


def holds(guard, **data):
    return from_tree(parse(guard), set(data), {}, ())(Scope(data, datetime(2027, 1, 1, tzinfo=UTC)))


def loaded(folder, content="[ls]", kind="command", data="{}"):
    text = f"""\
datamodel: {data}
states:
  working:
    invoke:
      type: {kind}
      content: {content}
    transitions: [{{event: done, target: end}}]
  end: {{final: yes}}
"""
    return load_workflow(chart_file(folder, text), folder)


@pytest.mark.parametrize(
    "text",
    ["false alarm", "true", "null", "a && b || c", "a === b", "AT&amp;T", "sign in (SSO)", "2027-10-12"],
)
@pytest.mark.parametrize("quote", ["'", '"'])
def test_quoted_text_in_a_guard_is_compared_as_written(text, quote):
    assert holds(f"said == {quote}{text}{quote} && true", said=text)


def test_a_quote_inside_quoted_text_does_not_end_it():
    assert holds("""one == "it's true" and two == 'it\\'s null' and true""", one="it's true", two="it's null")


def test_ecmascript_operators_need_no_spaces_and_leave_fields_alone():
    assert holds("a&&not b||false", a=True, b=False)
    assert holds("votes.true === 2\n&& votes.null !== null", votes={"true": 2, "null": 1})


def test_a_bare_date_is_not_taken_for_a_subtraction():
    with pytest.raises(ValueError, match="in quotes"):
        holds("day == 2027-10-12", day="2027-10-12")


def test_yaml_leaves_a_commands_arguments_as_written(tmp_path):
    words = "test 15:00 0755 1.10 1_000 0x1F +1 .inf true no null ~ = << 2027-03-01T09:00:00Z"
    assert loaded(tmp_path, f"[{words.replace(' ', ', ')}]").steps[0].content == tuple(words.split())


@pytest.mark.parametrize(("kind", "content"), [("wait", "9:30"), ("notify", "1.50"), ("notify", "true")])
def test_yaml_leaves_other_steps_as_written(tmp_path, kind, content):
    assert loaded(tmp_path, content, kind).steps[0].content == content


@pytest.mark.parametrize("content", ["[echo, {trigger}]", "[echo, note: done]", "[echo, [a]]", "{trigger}"])
def test_text_that_yaml_reads_as_a_table_asks_for_quotes(tmp_path, content):
    with pytest.raises(ValueError, match=r"line 6: .* Put it in quotes"):
        loaded(tmp_path, content)


def test_data_keeps_its_numbers_and_a_time_or_a_leading_zero_is_not_one(tmp_path):
    data = "{n: 3, share: -0.5, open: false, none: null, hours: {at: 15:00, zip: 01234, 404: no}}"
    hours = {"at": "15:00", "zip": "01234", "404": "no"}
    assert loaded(tmp_path, data=data).data == {
        "n": 3,
        "share": -0.5,
        "open": False,
        "none": None,
        "hours": hours,
    }
    with pytest.raises(ValueError, match="quoted text"):
        loaded(tmp_path, data="{at: 15:00}")


def test_scxml_leaves_the_spaces_in_a_quoted_argument(tmp_path):
    text = """<scxml xmlns="http://www.w3.org/2005/07/scxml">
      <state id="working">
        <invoke type="command"><content>
          cut -d "\t"
            'two  spaces'
        </content></invoke>
        <transition event="done" target="end"/>
      </state>
      <final id="end"/>
    </scxml>"""
    workflow = load_workflow(chart_file(tmp_path, text, "flow.scxml"), tmp_path)
    assert workflow.steps[0].content == ("cut", "-d", "\t", "two  spaces")
