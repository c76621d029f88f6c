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
ASK = Turn("user", "Use the weather tool for Oslo.")


@pytest.fixture(scope="module")
def ask():
    with llama_server() as url:
        model = open_model(ModelConfig(model="any", base_url=url, max_output_tokens=60))
        yield lambda request: asyncio.run(model.reply(request))


def test_an_answer_follows_its_schema_and_counts_tokens(ask):
    reply = ask(ModelRequest((ASK,), schema=CITY))
    assert json.loads(reply.text)["city"] in ("Oslo", "Rome")
    assert min(reply.input_tokens, reply.output_tokens) > 0


def test_a_tool_is_called(ask):
    assert [call.name for call in ask(ModelRequest((ASK,), (WEATHER,))).calls] == ["weather"]


def test_a_schema_does_not_keep_a_tool_from_being_called(ask):
    call = ToolCall("first", "weather", {"city": "Oslo"})
    earlier = (ASK, Turn("assistant", calls=(call,)), Turn("tool", "Rain.", call_id=call.id))
    reply = ask(ModelRequest((*earlier, Turn("user", "Use the weather tool for Rome.")), (WEATHER,), CITY))
    assert [call.name for call in reply.calls] == ["weather"]


def test_too_long_a_prompt_is_explained(ask):
    with pytest.raises(Failure, match="too long"):
        ask(ModelRequest((Turn("user", "a b " * 5000),)))


def test_beside_tools_a_final_answer_still_follows_its_schema(ask):
    turns = (Turn("user", "Say hello in one sentence. Use no tool."),)
    assert json.loads(ask(ModelRequest(turns, (WEATHER,), CITY)).text)["city"] in ("Oslo", "Rome")
