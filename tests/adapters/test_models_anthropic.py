import asyncio
from datetime import UTC, datetime

import pytest

from tests.support.model_server import Answer, ModelServer, fails
from watchbill.adapters.models import open_model
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, ModelReply, ModelRequest, ToolCall, ToolSpec, Turn

HELLO = ModelRequest((Turn("user", "Hello"),))
TEXT = {"type": "text", "text": "Hi"}
CALL = {"type": "tool_use", "id": "a", "name": "search", "input": {"query": "x"}}
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
LIMIT = "You have reached your specified API usage limits. You will regain access on {} at 00:00 UTC."


def message(*content, stop_reason="end_turn", **usage):
    return Answer({"content": content, "stop_reason": stop_reason, "usage": usage})


def exchange(answer, request=HELLO, path="", **config):
    with ModelServer(answer) as server:
        url = server.url.removesuffix("/v1") + path
        model = open_model(ModelConfig(api="anthropic", model="small", base_url=url, **config))
        return asyncio.run(model.reply(request)), server.requests[0]


def failure_for(answer):
    with pytest.raises(Failure) as caught:
        exchange(answer)
    return caught.value


@pytest.mark.parametrize("path", ["", "/v1/"])
def test_a_request_has_the_key_the_version_and_a_token_limit(monkeypatch, path):
    monkeypatch.setenv("MODEL_KEY", "sk-ant-test")
    _, sent = exchange(message(TEXT), path=path, api_key_env="MODEL_KEY")
    assert (sent.path, sent.body["max_tokens"]) == ("/v1/messages", 8192)
    assert (sent.headers["x-api-key"], sent.headers["anthropic-version"]) == ("sk-ant-test", "2023-06-01")


def test_a_reply_has_text_and_calls_but_no_thinking_and_cached_tokens_count():
    cached = {"cache_creation_input_tokens": 20, "cache_read_input_tokens": 300}
    reply, _ = exchange(message(THINKING, TEXT, CALL, input_tokens=1, output_tokens=7, **cached))
    call = ToolCall("a", "search", {"query": "x"})
    assert reply == ModelReply("Hi", (call,), 321, 7, "whole", reply.reasoning, 300, 20)


def test_thinking_goes_back_unchanged_and_in_its_place():
    blocks = [THINKING, TEXT, {"type": "redacted_thinking", "data": "x"}, CALL]
    reply, _ = exchange(message(*blocks))
    turn = Turn("assistant", reply.text, reply.calls, reasoning=reply.reasoning)
    _, sent = exchange(message(TEXT), ModelRequest((*HELLO.turns, turn)))
    assert sent.body["messages"][1]["content"] == blocks


def test_tools_a_schema_and_the_configured_token_limit_are_sent_together():
    tool, schema = ToolSpec("search", "Finds."), {"type": "object"}
    body = exchange(message(TEXT), ModelRequest(HELLO.turns, (tool,), schema), max_output_tokens=50)[1].body
    assert body["tools"] == [{"name": "search", "description": "Finds.", "input_schema": tool.parameters}]
    assert body["output_config"] == {"format": {"type": "json_schema", "schema": schema}}
    assert body["max_tokens"] == 50


def test_system_turns_are_lifted_results_share_a_message_and_blank_text_is_left_out():
    turns = (
        Turn("system", "One."),
        Turn("user", "Hi"),
        Turn("assistant", ""),
        Turn("system", "Two."),
        Turn("user", "Hi"),
        Turn("assistant", "\n", tuple(ToolCall(name, "search", {"query": "x"}) for name in "ab")),
        Turn("tool", "Found.", call_id="a"),
        Turn("tool", "", call_id="b"),
    )
    body = exchange(message(TEXT), ModelRequest(turns))[1].body
    results = [
        {"type": "tool_result", "tool_use_id": "a", "content": "Found."},
        {"type": "tool_result", "tool_use_id": "b"},
    ]
    assert body["system"] == "One.\n\nTwo."
    assert body["messages"] == [
        {"role": "user", "content": [TEXT, TEXT]},
        {"role": "assistant", "content": [CALL, {**CALL, "id": "b"}]},
        {"role": "user", "content": results},
    ]


@pytest.mark.parametrize(
    ("reason", "block", "ending"),
    [
        ("end_turn", TEXT, "whole"),
        ("tool_use", CALL, "whole"),
        ("tool_use", {"type": "tool_use"}, "broken"),
        ("pause_turn", TEXT, "broken"),
        ("refusal", TEXT, "filtered"),
        ("max_tokens", CALL, "cut_off"),
        ("model_context_window_exceeded", TEXT, "too_long"),
    ],
)
def test_a_reply_says_how_it_ended_and_keeps_its_usage(reason, block, ending):
    reply, _ = exchange(message(block, stop_reason=reason, input_tokens=3, output_tokens=4))
    assert (reply.ending, reply.input_tokens, reply.output_tokens) == (ending, 3, 4)


@pytest.mark.parametrize(
    ("answer", "kind", "wait", "words"),
    [
        (fails(529, type="overloaded_error"), "transient", None, "overloaded_error"),
        (fails(429, {"retry-after": "30"}, type="rate_limit_error"), "rate_limit", 30, "limiting"),
        (fails(429, details={"error_code": "enforced_spend_limit_reached"}), "usage_limit", None, "limit"),
        (fails(400, message=LIMIT.format("2020-01-01")), "usage_limit", 0, "limit"),
        (fails(400, message=LIMIT.format("2020-13-01")), "usage_limit", None, "limit"),
        (fails(401, type="authentication_error"), "signed_out", None, "key"),
        (fails(402, type="billing_error"), "out_of_credit", None, "credit"),
        (fails(400, message="Your credit balance is too low to go on"), "out_of_credit", None, "credit"),
        (fails(400, message="prompt is too long: 9 tokens"), "too_long", None, "too long"),
        (fails(400, type="invalid_request_error", message="Dear Sam"), "fatal", None, "invalid_request"),
        (Answer(b"<html>", 502), "transient", None, "502"),
        (Answer(b"<html>"), "transient", None, "other than a message"),
    ],
)
def test_a_failure_is_classified_without_the_servers_words(answer, kind, wait, words):
    failure = failure_for(answer)
    assert (failure.kind, failure.wait) == (kind, wait)
    assert words in failure.cause
    assert "Sam" not in failure.cause


def test_a_spend_limit_says_when_it_resets():
    reset, before = datetime(2999, 1, 1, tzinfo=UTC), datetime.now(UTC)
    wait = failure_for(fails(400, message=LIMIT.format(reset.date()))).wait
    assert (reset - datetime.now(UTC)).total_seconds() <= wait <= (reset - before).total_seconds()
