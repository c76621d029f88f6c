"""Counts of tokens, so that a budget holds whatever the model reports."""

import json
import math
from dataclasses import replace

from watchbill.values import ModelReply, ModelRequest

BYTES_PER_TOKEN = 4


def tokens_in(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def text_of(request: ModelRequest) -> str:
    """All that the model reads."""
    turns = (f"{turn.text}{''.join(str(call.arguments) for call in turn.calls)}" for turn in request.turns)
    tools = (f"{tool.name} {tool.description} {json.dumps(tool.parameters)}" for tool in request.tools)
    return "\n".join([*turns, *tools])


def with_usage(reply: ModelReply, request: ModelRequest) -> ModelReply:
    """A reply that reports no usage gets an estimate."""
    if reply.input_tokens:
        return reply
    written = reply.text + "".join(f"{call.name}{call.arguments}" for call in reply.calls)
    output = reply.output_tokens or tokens_in(written + str(reply.reasoning or ""))
    return replace(reply, input_tokens=tokens_in(text_of(request)), output_tokens=output)


def plus(reply: ModelReply, other: ModelReply) -> ModelReply:
    """The reply, also billed for another that it took."""
    return replace(
        reply,
        input_tokens=reply.input_tokens + other.input_tokens,
        output_tokens=reply.output_tokens + other.output_tokens,
        cache_read_tokens=reply.cache_read_tokens + other.cache_read_tokens,
        cache_write_tokens=reply.cache_write_tokens + other.cache_write_tokens,
    )
