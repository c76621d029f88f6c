import asyncio
import socket

import pytest

from tests.support.model_server import DROP, HANG, Answer, ModelServer, calls, completion, fails, says
from watchbill.adapters.models import http, open_model
from watchbill.adapters.secrets import read_secret, redact
from watchbill.config.models import ModelConfig
from watchbill.replies import read_reply
from watchbill.service.doctor.models import listed_models
from watchbill.values import Failure, ModelReply, ModelRequest, ToolCall, ToolSpec, Turn

HELLO = ModelRequest((Turn("user", "Hello"),))
SEARCH = ToolSpec("search", "Finds things.")


def ask(url, request=HELLO, **config):
    return asyncio.run(open_model(ModelConfig(model="small", base_url=url, **config)).reply(request))


def failure_for(answer, **config):
    with ModelServer(answer) as server, pytest.raises(Failure) as caught:
        ask(server.url, **config)
    assert len(server.requests) == 1
    return caught.value


def call_with(arguments):
    return completion({"tool_calls": [{"function": {"name": "search", "arguments": arguments}}]})


def test_a_reply_has_text_and_usage():
    with ModelServer(says("Hi")) as server:
        assert ask(server.url + "/?version=1") == ModelReply("Hi", (), 11, 7)
    [request] = server.requests
    assert request.path == "/v1/chat/completions?version=1"
    assert request.body == {"model": "small", "messages": [{"role": "user", "content": "Hello"}]}
    assert "Authorization" not in request.headers


def test_a_tool_call_and_its_result_go_back_to_the_model():
    with ModelServer(calls("search", query="é"), says("Done")) as server:
        reply = ask(server.url, ModelRequest(HELLO.turns, (SEARCH,)))
        turns = (Turn("assistant", calls=reply.calls), Turn("tool", "half \ud83d", call_id="call_search"))
        ask(server.url, ModelRequest(HELLO.turns + turns))
    assert reply.calls == (ToolCall("call_search", "search", {"query": "é"}),)
    assert server.requests[0].body["tools"][0]["function"]["description"] == "Finds things."
    _, call, result = server.requests[1].body["messages"]
    assert call["tool_calls"][0]["function"] == {"name": "search", "arguments": '{"query": "é"}'}
    assert result == {"role": "tool", "content": "half ?", "tool_call_id": "call_search"}


@pytest.mark.parametrize(("sent", "read"), [("", {}), (None, {}), ({"a": 1}, {"a": 1})])
def test_calls_without_an_id_or_with_bare_arguments_are_understood(sent, read):
    with ModelServer(call_with(sent)) as server:
        [call] = ask(server.url).calls
    assert (len(call.id), call.name, call.arguments) == (9, "search", read)


def test_two_calls_never_share_an_id():
    with ModelServer(completion({"tool_calls": [{"id": "0", "function": {"name": "search"}}] * 2})) as server:
        assert len({call.id for call in ask(server.url).calls}) == 2


def test_of_content_in_parts_only_the_text_is_the_answer():
    parts = [
        {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
        {"type": "text", "text": "Hi"},
    ]
    with ModelServer(completion({"content": parts})) as server:
        assert ask(server.url).text == "Hi"


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (completion({"content": "Hi"}, None), "whole"),
        (completion({"content": "Hi"}, "eos"), "whole"),
        (completion({"content": "Hi"}, "length"), "cut_off"),
        (completion({"tool_calls": [{"function": {"name": "a", "arguments": '{"'}}]}, "length"), "cut_off"),
        (completion({"content": "Hi"}, "model_length"), "too_long"),
        (completion({"refusal": "No."}), "filtered"),
        (completion({"content": "Hi"}, "content_filter: RECITATION"), "filtered"),
        (completion({"content": "Hi"}, "error"), "broken"),
        (completion({"content": "Hi"}, "insufficient_system_resource"), "broken"),
        (completion({}, "function_call_filter: MALFORMED_FUNCTION_CALL"), "broken"),
        (completion({"content": "I will look."}, "tool_calls"), "broken"),
        (Answer({**says("Hi").body, "error": {"code": 502}}), "broken"),
        (call_with("[1"), "broken"),
        (call_with([1]), "broken"),
        (call_with('{"a": NaN}'), "broken"),
    ],
)
def test_a_reply_says_how_it_ended_and_keeps_its_usage(answer, ending):
    with ModelServer(answer) as server:
        reply = ask(server.url)
    assert (reply.ending, reply.input_tokens, reply.output_tokens) == (ending, 11, 7)
    assert isinstance(read_reply(reply), Failure) == (ending != "whole")


@pytest.mark.parametrize(
    ("usage", "counted"),
    [
        ({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 1000}, (100, 900, 0)),
        ({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 0}, (100, 20, 0)),
        ({"prompt_tokens": 100, "prompt_tokens_details": {"cached_tokens": 60}}, (100, 0, 60)),
        ({"prompt_tokens": 100, "prompt_cache_hit_tokens": 60}, (100, 0, 60)),
        ({"prompt_tokens": 0, "completion_tokens": 0}, (2, 100, 0)),
        (None, (2, 100, 0)),
    ],
)
def test_thinking_and_the_cache_are_counted_and_missing_usage_is_estimated(usage, counted):
    with ModelServer(Answer({**says("word" * 100).body, "usage": usage})) as server:
        reply = ask(server.url)
    assert (reply.input_tokens, reply.output_tokens, reply.cache_read_tokens) == counted


def test_reasoning_and_signatures_go_back_as_they_came():
    thought = {
        "reasoning_content": "Hm.",
        "reasoning_details": [{"type": "reasoning.encrypted", "data": "x"}],
    }
    call = {"id": "a", "type": "function", "function": {"name": "search", "arguments": "{}"}}
    sent = {"content": "", "tool_calls": [{**call, "extra_content": {"google": {"thought_signature": "s"}}}]}
    with ModelServer(completion(sent | thought), says("Done")) as server:
        reply = ask(server.url)
        turn = Turn("assistant", calls=reply.calls, reasoning=reply.reasoning)
        ask(server.url, ModelRequest((*HELLO.turns, turn)))
    assert server.requests[1].body["messages"][1] == {"role": "assistant", **sent, **thought}


def test_after_failed_runs_the_user_and_the_model_still_take_turns():
    turns = (
        Turn("system", "One."),
        Turn("system", "Two."),
        Turn("assistant", "A report."),
        Turn("user", "Search."),
        Turn("assistant", calls=(ToolCall("a", "search"),)),
        Turn("tool", "Found.", call_id="a"),
        Turn("user", "Hello?"),
        Turn("assistant", ""),
        Turn("user", "Good morning."),
    )
    with ModelServer(says("Hi")) as server:
        ask(server.url, ModelRequest(turns))
    messages = server.requests[0].body["messages"]
    assert (
        " ".join(it["role"] for it in messages) == "system user assistant user assistant tool assistant user"
    )
    assert (messages[0]["content"], messages[-1]["content"]) == ("One.\n\nTwo.", "Hello?\n\nGood morning.")


@pytest.mark.parametrize("api", ["openai", "openai-responses", "anthropic"])
@pytest.mark.parametrize("named", [False, True])
def test_without_a_key_nothing_goes_to_a_provider(monkeypatch, api, named):
    with ModelServer(says("Hi")) as server:
        monkeypatch.setattr(http, "DEFAULT_BASE_URLS", dict.fromkeys(http.DEFAULT_BASE_URLS, server.url))
        config = ModelConfig(api=api, model="small", base_url=server.url if named else None)
        for asking in (open_model(config).reply(HELLO), listed_models(config)):
            with pytest.raises(Failure, match=r"key, so nothing was sent") as caught:
                asyncio.run(asking)
            assert "api_key_env" in caught.value.remedy
    assert server.requests == []


def test_a_schema_and_a_token_limit_are_sent():
    with ModelServer(says({})) as server:
        ask(server.url, ModelRequest(HELLO.turns, schema={"type": "object"}), max_output_tokens=50)
    body = server.requests[0].body
    assert (body["response_format"]["json_schema"]["schema"], body["max_tokens"]) == ({"type": "object"}, 50)


@pytest.mark.parametrize("system", [(), (Turn("system", "Be brief."),)])
def test_beside_tools_a_schema_is_asked_for_in_words_so_that_tools_can_be_called(system):
    with ModelServer(says({})) as server:
        ask(server.url, ModelRequest(system + HELLO.turns, (SEARCH,), {"type": "object"}))
    body = server.requests[0].body
    assert "response_format" not in body
    assert [message["role"] for message in body["messages"]] == ["system", "user"]
    assert body["messages"][0]["content"].startswith("Be brief." if system else "Give")
    assert body["messages"][0]["content"].endswith('{"type": "object"}')


@pytest.mark.parametrize(
    ("answer", "kind", "wait"),
    [
        (fails(400), "fatal", None),
        (fails(404), "fatal", None),
        (fails(401), "signed_out", None),
        (fails(402), "out_of_credit", None),
        (fails(429, code="insufficient_quota"), "out_of_credit", None),
        (fails(429, type="usage_limit_reached", resets_in_seconds=900), "usage_limit", 900),
        (fails(429, {"Retry-After": "30"}), "rate_limit", 30),
        (fails(429, {"Retry-After": "Sun, 06 Nov 1994 08:49:37 GMT"}), "rate_limit", 0),
        (fails(429, {"Retry-After": "inf"}), "rate_limit", None),
        (fails(429, {"Retry-After": "soon"}), "rate_limit", None),
        (Answer(b"<html>", 503), "transient", None),
        (Answer(b"", 307, {"Location": "/elsewhere"}), "fatal", None),
        (DROP, "transient", None),
        (Answer(b"\xff<html>"), "transient", None),
        (Answer({"choices": []}), "transient", None),
        (Answer(b" " * 4_000_001), "fatal", None),
        (Answer({"error": {"code": 429, "message": "Slow down."}}), "rate_limit", None),
        (Answer({"error": "The runner stopped."}), "transient", None),
        (Answer([{"error": {"code": 400, "message": "API key not valid."}}], 400), "signed_out", None),
        (fails(400, code="context_length_exceeded"), "too_long", None),
        (fails(400, type="exceed_context_size_error"), "too_long", None),
        (Answer({"message": "This model's maximum context length is 4096 tokens."}, 400), "too_long", None),
        (Answer({"error": "The prompt is longer than the context length."}, 400), "too_long", None),
        (fails(400, message="The input token count (9) exceeds the maximum."), "too_long", None),
        (Answer(b"<html>", 413), "too_long", None),
        (fails(500, message="Limit exceeded: context deadline exceeded"), "transient", None),
    ],
)
def test_a_failure_is_classified_and_not_retried(answer, kind, wait):
    failure = failure_for(answer)
    assert (failure.kind, failure.wait) == (kind, wait)


def test_a_server_that_is_down_is_a_passing_failure():
    with socket.socket() as unopened, pytest.raises(Failure, match="Cannot connect") as caught:
        unopened.bind(("127.0.0.1", 0))
        ask(f"http://127.0.0.1:{unopened.getsockname()[1]}")
    assert caught.value.kind == "transient"


def test_an_error_shows_the_servers_code_but_not_its_words():
    cause = failure_for(fails(400, code="bad_tool", message="Near 'Dear Sam'")).cause
    assert "HTTP 400, bad_tool" in cause
    assert "Sam" not in cause


def test_a_call_that_hangs_can_be_cancelled():
    async def cancel(server):
        task = asyncio.create_task(open_model(ModelConfig(model="small", base_url=server.url)).reply(HELLO))
        await asyncio.to_thread(server.asked.wait, 30)
        task.cancel()
        await task

    with ModelServer(HANG) as server, pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel(server))


def test_the_key_is_sent_and_then_redacted(tmp_path):
    (tmp_path / "key").write_text("sk-from-a-file\n")
    with ModelServer(says("Hi")) as server:
        ask(server.url, api_key_file=tmp_path / "key")
    assert server.requests[0].headers["Authorization"] == "Bearer sk-from-a-file"
    assert redact("Bad sk-from-a-file.") == "Bad [secret]."


@pytest.mark.parametrize("key", ["", "sk-two\nlines", "sk-é"])
def test_an_unusable_key_is_signed_out_before_any_request(monkeypatch, key):
    monkeypatch.setenv("MODEL_KEY", key)
    with ModelServer(says("Hi")) as server, pytest.raises(Failure) as caught:
        ask(server.url, api_key_env="MODEL_KEY")
    assert (caught.value.kind, bool(caught.value.remedy), server.requests) == ("signed_out", True, [])


def test_a_missing_secret_file_is_named(tmp_path):
    with pytest.raises(Failure, match="absent") as caught:
        read_secret(None, tmp_path / "absent")
    assert caught.value.kind == "signed_out"


@pytest.mark.parametrize(("variable", "named"), [("UNSET_KEY_2", True), ("gsk_Pasted0Secret", False)])
def test_a_variable_is_named_only_if_it_does_not_look_like_a_pasted_secret(variable, named):
    with pytest.raises(Failure, match="not set") as caught:
        read_secret(variable, None)
    assert (variable in caught.value.cause + caught.value.remedy) == named


WATCH = ModelRequest(HELLO.turns, (SEARCH,), {"type": "object"})


def test_prose_in_place_of_json_is_asked_for_again_with_the_schema_enforced_and_both_are_counted():
    with ModelServer(says("Mail 1 matters."), says({"important": [1]})) as server:
        assert ask(server.url, WATCH) == ModelReply('{"important": [1]}', (), 22, 14)
    body = server.requests[1].body
    assert ("tools" in body, "response_format" in body) == (False, True)
    assert body["messages"][-2] == {"role": "assistant", "content": "Mail 1 matters."}


@pytest.mark.parametrize("answer", [says({}), says("```json\n{}\n```"), calls("search")])
def test_json_or_a_tool_call_is_not_asked_for_again(answer):
    with ModelServer(answer) as server:
        ask(server.url, WATCH)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("second", "tokens"), [(says("Prose."), 22), (fails(500), 11)])
def test_json_is_asked_for_again_only_once_and_no_usage_is_lost(second, tokens):
    with ModelServer(says("Prose."), second) as server:
        reply = ask(server.url, WATCH)
    assert (reply.text, reply.input_tokens, len(server.requests)) == ("Prose.", tokens, 2)
