"""The protocol against a real llama.cpp. The model is too small for its judgement to be tested."""

import asyncio
import json

import pytest

from tests.support.llama import llama_server
from watchbill.adapters.models import open_model
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, ModelRequest, ToolCall, ToolSpec, Turn

pytestmark = pytest.mark.live

CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Oslo", "Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}
WEATHER = ToolSpec("weather", "The weather in a city.", CITY)
EVERY_API = pytest.mark.parametrize("api", ["openai", "openai-responses", "anthropic"])
ASK = Turn("user", "Use the weather tool for Oslo.")


@pytest.fixture(scope="module")
def url():
    with llama_server() as url:
        yield url


@pytest.fixture
def ask(url):
    def ask(request, api="openai", limit=60):
        model = open_model(ModelConfig(api=api, model="any", base_url=url, max_output_tokens=limit))
        return asyncio.run(model.reply(request))

    return ask


def test_an_answer_follows_its_schema_and_counts_tokens(ask):
    reply = ask(ModelRequest((ASK,), schema=CITY))
    assert json.loads(reply.text)["city"] in ("Oslo", "Rome")
    assert min(reply.input_tokens, reply.output_tokens) > 0


@EVERY_API
def test_a_tool_is_called_and_its_result_is_taken(ask, api):
    reply = ask(ModelRequest((ASK,), (WEATHER,)), api)
    [call] = reply.calls
    assert (call.name, reply.ending) == ("weather", "whole")
    turns = (ASK, Turn("assistant", "I will look.", reply.calls), Turn("tool", "Rain.", call_id=call.id))
    assert ask(ModelRequest(turns, (WEATHER,)), api).input_tokens > reply.input_tokens


@EVERY_API
def test_a_reply_that_reaches_the_limit_is_cut_off(ask, api):
    assert ask(ModelRequest((Turn("user", "Tell a long story."),)), api, limit=3).ending == "cut_off"


def test_a_schema_does_not_keep_a_tool_from_being_called(ask):
    call = ToolCall("first", "weather", {"city": "Oslo"})
    earlier = (ASK, Turn("assistant", calls=(call,)), Turn("tool", "Rain.", call_id=call.id))
    reply = ask(ModelRequest((*earlier, Turn("user", "Use the weather tool for Rome.")), (WEATHER,), CITY))
    assert [call.name for call in reply.calls] == ["weather"]


@EVERY_API
def test_too_long_a_prompt_is_explained(ask, api):
    with pytest.raises(Failure, match="too long"):
        ask(ModelRequest((Turn("user", "a b " * 5000),)), api)


def test_beside_tools_a_final_answer_still_follows_its_schema(ask):
    turns = (Turn("user", "Say hello in one sentence. Use no tool."),)
    assert json.loads(ask(ModelRequest(turns, (WEATHER,), CITY)).text)["city"] in ("Oslo", "Rome")
