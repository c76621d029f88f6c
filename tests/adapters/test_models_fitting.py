"""A conversation that does not fit the context, whether or not the server says so."""

import asyncio

import pytest

from tests.support.model_server import Answer, ModelServer, completion, fails, says
from watchbill.adapters.models import open_model
from watchbill.config.models import ModelConfig
from watchbill.values import ModelRequest, ToolCall, Turn


def words(count):
    return "word " * count


def prompt(count):
    return ModelRequest((Turn("user", words(count)),))


def counting(kept, **fields):
    """A word is a token. `kept` gives how many the model sees, from the count of each message."""

    def answer(request):
        seen = kept([len(message["content"].split()) for message in request.body["messages"]])
        return Answer(
            {**says("Fine.").body, "usage": {"prompt_tokens": seen, "completion_tokens": 2}, **fields}
        )

    return answer


def replies(*script, to, **config):
    with ModelServer(*script) as server:
        model = open_model(ModelConfig(model="small", base_url=server.url, **config))
        return [asyncio.run(model.reply(request)) for request in to], len(server.requests)


def newest_messages(counts):
    while sum(counts) > 4096 and len(counts) > 1:
        counts = counts[1:]
    return sum(counts)


@pytest.mark.parametrize("left", [4096, 4095, 2050])
def test_a_prompt_cut_to_a_usual_size_is_too_long_however_little_was_cut(left):
    server = counting(lambda counts: sum(counts) if sum(counts) < 4096 else left)
    [reply], _ = replies(server, to=[prompt(4100)])
    assert (reply.ending, reply.input_tokens) == ("too_long", 2 * left)


def test_once_an_odd_size_is_learnt_a_slightly_longer_prompt_is_noticed_too():
    def ask(*counts):
        requests = [ModelRequest((Turn("user", "a " * count),)) for count in counts]
        return [it.ending for it in replies(counting(lambda seen: min(sum(seen), 3000)), to=requests)[0]]

    assert ask(9000, 3010, 2900, 100) == ["too_long", "too_long", "whole", "whole"]


def test_a_question_that_a_tools_result_pushed_out_is_noticed():
    turns = (Turn("assistant", calls=(ToolCall("a", "read"),)), Turn("tool", words(700), call_id="a"))
    first = prompt(3500)
    got, _ = replies(counting(newest_messages), to=[first, ModelRequest(first.turns + turns)])
    assert [reply.ending for reply in got] == ["whole", "too_long"]


def test_earlier_runs_that_the_server_dropped_are_no_loss():
    turns = (Turn("user", words(4000), earlier=True), Turn("assistant", "Yes.", earlier=True))
    [reply], _ = replies(counting(newest_messages), to=[ModelRequest(turns + prompt(2047).turns)])
    assert reply.ending == "whole"


@pytest.mark.parametrize(("count", "requests"), [(2048, 2), (2500, 1)])
def test_a_prompt_that_fits_is_whole_even_at_a_usual_size(count, requests):
    [reply], asked = replies(counting(sum), to=[ModelRequest((Turn("user", "a " * count),))])
    assert (reply.ending, asked) == ("whole", requests)


@pytest.mark.parametrize("count", [0, 11, 1000])
def test_a_server_that_does_not_really_count_raises_no_alarm(count):
    [reply], asked = replies(counting(lambda _: count), to=[prompt(20_000)])
    assert (reply.ending, asked) == ("whole", 1)


@pytest.mark.parametrize(("refusal", "ending"), [(fails(413), "whole"), (fails(503), "broken")])
def test_a_doubt_that_cannot_be_settled_is_no_answer(refusal, ending):
    assert replies(counting(sum), refusal, to=[prompt(2048)])[0][0].ending == ending


@pytest.mark.parametrize(("limit", "ending"), [(None, "too_long"), (500, "too_long"), (196, "cut_off")])
def test_an_answer_that_ends_at_the_contexts_end_is_too_long(limit, ending):
    usage = {"prompt_tokens": 3900, "completion_tokens": 196}
    answer = Answer({**completion({"content": "Half"}, "length").body, "usage": usage})
    assert replies(answer, to=[prompt(10)], max_output_tokens=limit)[0][0].ending == ending
