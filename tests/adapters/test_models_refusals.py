"""What a server accepts is learnt from its refusals."""

import asyncio
import json

import pytest

from tests.support.model_server import Answer, ModelServer, fails, output_text, response, says
from watchbill.adapters.models import open_model
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, ModelRequest, ToolCall, ToolSpec, Turn

TEXT = {"type": "string"}
TURNS = (Turn("system", "Be brief."), Turn("user", "Hello"))
TOOLS = (
    ToolSpec("search"),
    ToolSpec("tag", "Tags.", {"properties": {"id": TEXT, "tags": {"type": "array"}}}),
)
WITH_TOOLS, WITH_SCHEMA = ModelRequest(TURNS, TOOLS), ModelRequest(TURNS, schema={"type": "object"})
USE_RESPONSES = fails(400, param="reasoning_effort", message="Use /v1/responses for function tools.")


def opened(server, **config):
    model = open_model(ModelConfig(model="small", base_url=server.url, max_output_tokens=50, **config))
    return lambda request: asyncio.run(model.reply(request))


def learnt(refusal_of, request, **config):
    """The request that the server took. Asked again, the model gets it right at once."""

    def answer(sent):
        usual = {
            "completions": says({}),
            "responses": response(output_text("{}")),
            "messages": Answer({"content": [{"type": "text", "text": "{}"}]}),
        }
        return refusal_of(sent.body) or usual[sent.path.rpartition("/")[2]]

    with ModelServer(answer) as server:
        ask = opened(server, **config)
        assert ask(request).text == "{}"
        tries = len(server.requests)
        ask(request)
    assert len(server.requests) == tries + 1 > 2
    return server.requests[-1].body


def called(reasoning=None):
    call = Turn("assistant", calls=(ToolCall("a", "search"),), reasoning=reasoning)
    return ModelRequest((*TURNS, call, Turn("tool", "Found.", call_id="a")), TOOLS)


def test_the_token_limit_gets_its_newer_name():
    refusal = fails(400, param="max_tokens", code="unsupported_parameter")
    assert learnt(lambda body: "max_tokens" in body and refusal, WITH_TOOLS)["max_completion_tokens"] == 50


def test_tools_that_chat_completions_refuse_go_to_the_responses_api():
    body = learnt(lambda body: "messages" in body and USE_RESPONSES, WITH_TOOLS)
    assert (len(body["tools"]), body["store"], body["max_output_tokens"]) == (2, False, 50)


def test_behind_a_gateway_without_that_api_reasoning_is_turned_off():
    def refusal(body):
        return fails(404) if "input" in body else "reasoning_effort" not in body and USE_RESPONSES

    assert learnt(refusal, WITH_TOOLS)["reasoning_effort"] == "none"


@pytest.mark.parametrize(("taken", "sent"), [("json_object", {"type": "json_object"}), (None, None)])
def test_a_refused_schema_is_asked_for_in_words(taken, sent):
    body = learnt(
        lambda body: body.get("response_format", {}).get("type") != taken and fails(400), WITH_SCHEMA
    )
    assert body.get("response_format") == sent
    assert body["messages"][0]["content"].endswith('{"type": "object"}')


def test_a_claude_without_structured_outputs_is_asked_in_words():
    body = learnt(lambda body: "output_config" in body and fails(400), WITH_SCHEMA, api="anthropic")
    assert body["system"].endswith('{"type": "object"}')


def test_a_refused_system_turn_joins_the_users():
    refusal = fails(500, message="Jinja Exception: System role not supported")
    body = learnt(lambda body: body["messages"][0]["role"] == "system" and refusal, WITH_TOOLS)
    assert body["messages"] == [{"role": "user", "content": "Be brief.\n\nHello"}]


def test_reasoning_that_the_server_will_not_take_back_is_left_out():
    refusal = fails(400, message="property 'reasoning' is unsupported")
    request = called({"chat": {"message": {"reasoning": "Hm."}}})
    assert "Hm." not in json.dumps(
        learnt(lambda body: "reasoning" in body["messages"][2] and refusal, request)
    )


def test_a_server_that_wants_reasoning_on_earlier_runs_gets_it_blank():
    refusal = fails(400, message="The `reasoning_content` must be passed back.")
    body = learnt(lambda body: "reasoning_content" not in body["messages"][2] and refusal, called())
    assert body["messages"][2]["reasoning_content"] == ""


@pytest.mark.parametrize(
    "error",
    [
        {"param": "tools[1].function.parameters"},
        {"message": "tools[0].function_declarations[1].parameters.properties[tags].items: missing field."},
        {"message": "Invalid schema for function 'tag': array schema missing items."},
    ],
)
def test_a_tool_whose_schema_is_refused_is_still_offered(error):
    def refusal(body):
        return "array" in json.dumps(body["tools"][1]["function"]["parameters"]) and fails(400, **error)

    search, tag = (tool["function"] for tool in learnt(refusal, WITH_TOOLS)["tools"])
    assert (search["description"], tag["parameters"]["properties"]) == ("", {"id": TEXT, "tags": {}})
    assert '"tags": {"type": "array"}' in tag["description"]


def test_alternatives_at_the_root_of_a_schema_become_one_object_and_words():
    by_id = {"properties": {"by": {"const": "id"}, "id": TEXT}}
    schema = {
        "oneOf": [{"$ref": "#/$defs/id"}, {"properties": {"by": {"const": "date"}}}],
        "$defs": {"id": by_id},
    }
    with ModelServer(says("Hi")) as server:
        opened(server)(ModelRequest(TURNS, (ToolSpec("page", "Reads.", schema),)))
    tool = server.requests[0].body["tools"][0]["function"]
    properties = {"by": {"anyOf": [{"const": "date"}, {"const": "id"}]}, "id": TEXT}
    assert tool["parameters"] == {"type": "object", "properties": properties, "$defs": {"id": by_id}}
    assert "oneOf" in tool["description"]


def test_a_refusal_that_nothing_mends_teaches_nothing():
    with ModelServer(*[fails(400, message="No model is loaded.")] * 3, says({})) as server:
        ask = opened(server)
        with pytest.raises(Failure, match="refused"):
            ask(WITH_SCHEMA)
        ask(WITH_SCHEMA)
    assert server.requests[3].body == server.requests[0].body


@pytest.mark.parametrize(
    ("tools", "message", "words"),
    [
        (129, "Invalid 'tools': array too long.", "with 129 tools"),
        (129, "Bad request.", "with 129 tools"),
        (1, "gemma3 does not support tools", "cannot call tools"),
        (1, "max_tokens must be at most 8.", "max_output_tokens"),
    ],
)
def test_no_tool_or_limit_is_dropped_to_get_an_answer(tools, message, words):
    with ModelServer(fails(400, message=message), says("Hi")) as server, pytest.raises(Failure) as caught:
        opened(server)(ModelRequest(TURNS, tuple(ToolSpec(f"t{n}") for n in range(tools))))
    assert words in caught.value.cause + caught.value.remedy
