"""The service's side of a call: the thread that is read back, secrets, and the price."""

import asyncio
from types import SimpleNamespace

import pytest

from watchbill.adapters.secrets import own_secrets, remember
from watchbill.config.models import ModelConfig
from watchbill.config.prices import cost_of
from watchbill.engine.effects import CallModel
from watchbill.replies import too_long
from watchbill.service.model_calls import call_model
from watchbill.store.threads import transcript
from watchbill.values import Failure, ModelReply, ToolCall

PRICED = ModelConfig(model="small", price={"input": 1e6, "output": 1e7})
CALL = {"id": "a", "name": "search", "arguments": {}}


def lines_of(runs):
    return [{"run": run, "role": "user", "text": run} for run in runs]


def call(answer, runs="z"):
    async def reply(request):
        return answer("".join(turn.text for turn in request.turns))

    connections = SimpleNamespace(
        model=lambda name: SimpleNamespace(reply=reply), config=SimpleNamespace(models={"m": PRICED})
    )
    store = SimpleNamespace(thread=lambda thread: lines_of(runs))
    effect = CallModel(model="m", purpose="task", routine=None, bot=None, thread="t", run="z")
    return asyncio.run(call_model(connections, store, effect))


def refusing_over(size):
    def answer(seen):
        if len(seen) > size:
            raise too_long()
        return ModelReply(seen)

    return answer


@pytest.mark.parametrize(("size", "seen"), [(9, "abcdz"), (3, "cdz"), (2, "dz"), (1, "z")])
def test_the_oldest_runs_are_left_out_until_the_conversation_fits(size, seen):
    assert call(refusing_over(size), "abcdz").reply.text == seen


def test_a_run_that_alone_does_not_fit_is_too_long():
    with pytest.raises(Failure) as caught:
        call(refusing_over(0), "abz")
    assert caught.value.kind == "too_long"


def test_tries_that_the_server_cut_are_billed_too():
    billed = call(lambda seen: ModelReply(seen, (), 2, 1, "whole" if seen == "z" else "too_long"), "abz")
    assert (billed.reply.text, billed.reply.input_tokens, billed.cost) == ("z", 6, 36)


def test_a_model_that_reports_no_usage_is_still_billed():
    assert call(lambda seen: ModelReply("12345678")).cost == 21


def test_secrets_leave_the_text_the_arguments_and_the_reasoning_but_a_signature_stays():
    def reply(secret, signature):
        thinking = {"anthropic": [[0, {"thinking": secret, "signature": signature}]]}
        return ModelReply(secret, (ToolCall("a", "note", {"data": [secret, 1]}),), 1, 1, reasoning=thinking)

    with own_secrets({}):
        remember("hunter22")
        assert call(lambda seen: reply("hunter22", "xhunter22")).reply == reply("[secret]", "xhunter22")


def test_reasoning_is_handed_back_within_its_run_only():
    said = {"role": "assistant", "text": "", "calls": [CALL]}
    lines = [{"run": run, **said, "reasoning": {"of": run}} for run in "az"]
    turns = [turn for turn in transcript(lines, "z") if turn.role == "assistant"]
    assert [turn.reasoning for turn in turns] == [None, {"of": "z"}]


def test_cached_tokens_have_their_own_prices():
    price = {"input": 10, "output": 0, "cache_read": 1, "cache_write": 20}
    assert cost_of(ModelConfig(model="m", price=price), 1_000_000, 0, 500_000, 100_000) == 4 + 0.5 + 2
    assert cost_of(PRICED, 10, 0, 5, 1) == 10
    claude = ModelConfig(api="anthropic", model="claude-haiku-4-5")
    assert cost_of(claude, 1000, 0, 1000) < cost_of(claude, 1000, 0) < cost_of(claude, 1000, 0, 0, 1000)


def test_a_model_costs_the_same_through_either_of_openais_apis():
    chat, responses = (ModelConfig(api=api, model="gpt-5-mini") for api in ("openai", "openai-responses"))
    assert cost_of(chat, 1000, 10, 500, 100) == cost_of(responses, 1000, 10, 500, 100) > 0
