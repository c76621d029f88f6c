import pytest

from watchbill.replies import read_reply
from watchbill.values import Failure, ModelReply, ToolCall

CALL = ToolCall("1", "wipe")


@pytest.mark.parametrize(
    "text",
    [
        "<think>\nAll is well.\n</think>\n\nDone.",
        "\n <THINK>Hm.</THINK>Done.",
        "<think> all is well </think> Done.",
        "<think></think>Done.",
        "<think>One.</think><think>Two.</think>\nDone.",
        '<think>I end with `</think>`, and a 5" disk.</think>Done.',
        "All is well.\n</think>\n\nDone.",
        "All is well.</think>Done.",
        "All is well. </think> Done.",
        "</think>Done.",
        "Done.\n<think>Was that right",
        "<thinking>Hm.</thinking>Done.",
        "<thought>Hm.</thought>Done.",
        "<reasoning>Hm.</reasoning>Done.",
        "<seed:think>Hm.</seed:think>Done.",
        "[THINK]Hm.[/THINK]Done.",
        "◁think▷Hm.◁/think▷Done.",
        "<|channel>thought\nHm.<channel|>Done.",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Done.",
        "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>Done.<|END_RESPONSE|>",
        "<think>Hm.</think>\n<answer>\nDone.\n</answer>",
    ],
)
def test_reasoning_is_no_part_of_the_answer(text):
    assert read_reply(ModelReply(text)).text == "Done."


@pytest.mark.parametrize(
    "text",
    [
        "Qwen puts its reasoning in <think> tags.",
        "The log holds <think>a thought</think> twice.",
        "The parser fails on </think> at the end.",
        "Strip `</think>` and '</think>' first.",
        "<think> and </think> enclose the reasoning.",
        "It printed:\n```\n<think>\nHm.\n</think>\n```\nThat is the bug.",
        '{"important": [{"id": "a", "reason": "It says \\"x</think>y\\""}]}',
        "<answer>42</answer>",
        "  Indented.\n",
    ],
)
def test_an_answer_that_only_mentions_a_tag_stays_whole(text):
    assert read_reply(ModelReply(text)).text == text
    assert read_reply(ModelReply(f"<think>Hm.</think>{text}")).text in (text.strip(), "42")


@pytest.mark.parametrize(
    ("reply", "kind", "words"),
    [
        (ModelReply(""), "transient", "empty"),
        (ModelReply(" \n\u200b\x00"), "transient", "empty"),
        (ModelReply("<think>All is well.</think>\n"), "transient", "empty"),
        (ModelReply("<think>I would say HEARTBEAT_OK"), "transient", "empty"),
        (ModelReply('<tool_call>\n{"name": "wipe"}'), "transient", "plain text"),
        (ModelReply("Your flight is", ending="broken"), "transient", "broke off"),
        (ModelReply("Your flight is", ending="cut_off"), "fatal", "max_output_tokens"),
        (ModelReply(calls=(CALL,), ending="cut_off"), "fatal", "max_output_tokens"),
        (ModelReply("No.", ending="filtered"), "fatal", "declined"),
        (ModelReply("All is well.", ending="too_long"), "too_long", "context"),
    ],
)
def test_a_reply_that_is_not_whole_is_a_failure(reply, kind, words):
    failure = read_reply(reply)
    assert isinstance(failure, Failure)
    assert failure.kind == kind
    assert words in failure.cause + failure.remedy


def test_a_call_needs_no_text_and_keeps_its_usage_and_reasoning():
    reply = ModelReply("<think>Hm.</think>", (CALL,), 3, 4, reasoning={"signature": "x"})
    assert read_reply(reply) == ModelReply("", (CALL,), 3, 4, reasoning={"signature": "x"})
