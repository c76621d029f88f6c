import asyncio

import pytest

from tests.support.model_server import ModelServer, output_text, response
from watchbill.adapters.models import open_model
from watchbill.config.models import ModelConfig
from watchbill.values import ModelRequest, ToolCall, ToolSpec, Turn

HELLO = ModelRequest((Turn("system", "Be brief."), Turn("user", "Hello")))
CALL = {"type": "function_call", "call_id": "a", "name": "search", "arguments": '{"query": "x"}'}
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAA"}


def exchange(answer, request=HELLO, **config):
    with ModelServer(answer) as server:
        model = open_model(ModelConfig(api="openai-responses", model="small", base_url=server.url, **config))
        return asyncio.run(model.reply(request)), server.requests[0]


def test_a_request_is_never_stored_and_has_the_schema_and_the_limit():
    request = ModelRequest(HELLO.turns, schema={"type": "object"})
    reply, sent = exchange(response(output_text("{}")), request, max_output_tokens=50)
    assert (reply.text, reply.input_tokens, reply.output_tokens, reply.cache_read_tokens) == ("{}", 11, 7, 4)
    assert sent.path == "/v1/responses"
    assert sent.body == {
        "model": "small",
        "input": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}],
        "store": False,
        "text": {"format": {"type": "json_schema", "name": "answer", "schema": {"type": "object"}}},
        "max_output_tokens": 50,
    }


def test_a_call_goes_back_after_its_encrypted_reasoning_and_never_by_a_stored_id():
    unstored = {"type": "reasoning", "id": "rs_0", "summary": []}
    tools = (ToolSpec("search"),)
    reply, sent = exchange(
        response(unstored, THOUGHT, {**CALL, "id": "fc_1"}), ModelRequest(HELLO.turns, tools)
    )
    assert reply.calls == (ToolCall("a", "search", {"query": "x"}),)
    assert (sent.body["include"], sent.body["tools"][0]["strict"]) == (["reasoning.encrypted_content"], False)
    turns = (
        Turn("assistant", "", reply.calls, reasoning=reply.reasoning),
        Turn("tool", "Found.", call_id="a"),
    )
    _, sent = exchange(response(output_text("Done")), ModelRequest(HELLO.turns + turns, tools))
    result = {"type": "function_call_output", "call_id": "a", "output": "Found."}
    assert sent.body["input"][2:] == [THOUGHT, CALL, result]


def test_a_reply_that_used_every_token_is_cut_off_even_if_it_is_called_completed():
    assert exchange(response(output_text("Half")), max_output_tokens=7)[0].ending == "cut_off"


@pytest.mark.parametrize(("fields", "ending"), [({}, "too_long"), ({"incomplete_details": None}, "whole")])
def test_a_full_context_is_noticed_where_the_server_cannot_say_so(fields, ending):
    usage = {"input_tokens": 4086, "output_tokens": 10, "total_tokens": 4096}
    assert exchange(response(output_text("Half"), usage=usage, **fields))[0].ending == ending


def test_commentary_is_no_part_of_the_answer():
    answer = response({**output_text("Let me see."), "phase": "commentary"}, output_text("Done."))
    assert exchange(answer)[0].text == "Done."


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (response(CALL, status="incomplete", incomplete_details={"reason": "max_output_tokens"}), "cut_off"),
        (response(status="incomplete", incomplete_details={"reason": "content_filter"}), "filtered"),
        (response({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}), "filtered"),
        (response(output_text("Half"), status="failed", error={"code": "server_error"}), "broken"),
        (response({**CALL, "status": "incomplete"}), "broken"),
        (response(status="queued"), "broken"),
    ],
)
def test_a_reply_says_how_it_ended_and_keeps_its_usage(answer, ending):
    reply, _ = exchange(answer)
    assert (reply.ending, reply.output_tokens) == (ending, 7)
