"""Anthropic's Messages API."""

from itertools import groupby

from pydantic import BaseModel, JsonValue, NonNegativeInt

from watchbill.adapters.models import wire
from watchbill.adapters.models.wire import Dialect, Wire
from watchbill.values import Json, ModelReply, ModelRequest, Turn

DEFAULT_MAX_OUTPUT_TOKENS = 8_192
"""The API has no default of its own."""


class _Block(BaseModel, extra="allow"):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: JsonValue = None


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage | None = None


def _payload(request: ModelRequest, dialect: Dialect, max_tokens: int | None) -> Json:
    payload: Json = {
        "max_tokens": max_tokens or DEFAULT_MAX_OUTPUT_TOKENS,
        "messages": _messages(request.turns),
    }
    if system := "\n\n".join(turn.text for turn in request.turns if turn.role == "system").strip():
        payload["system"] = system
    if request.tools:
        payload["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    if request.schema is not None and dialect.schema == "enforced":
        payload["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    return payload


def _messages(turns: tuple[Turn, ...]) -> list[Json]:
    """The results of one reply's calls must share a message, so neighbours of one side are joined."""
    blocks = [
        ("assistant" if turn.role == "assistant" else "user", block)
        for turn in turns
        if turn.role != "system"
        for block in _blocks(turn)
    ]
    return [
        {"role": role, "content": [block for _, block in neighbours]}
        for role, neighbours in groupby(blocks, key=lambda pair: pair[0])
    ]


def _blocks(turn: Turn) -> list[Json]:
    """The API refuses blank text."""
    has_text = bool(turn.text.strip())
    if turn.role == "tool":
        content = {"content": turn.text} if has_text else {}
        return [{"type": "tool_result", "tool_use_id": turn.call_id, **content}]
    blocks: list[Json] = [{"type": "text", "text": turn.text}] if has_text else []
    blocks += [{"type": "tool_use", "id": it.id, "name": it.name, "input": it.arguments} for it in turn.calls]
    for place, thinking in (turn.reasoning or {}).get("anthropic", ()):
        blocks.insert(place, thinking)
    return blocks


def _reply(body: bytes) -> ModelReply:
    message = _Message.model_validate_json(body)
    calls = wire.calls_of((it.id, it.name, it.input) for it in message.content if it.type == "tool_use")
    thinking = [
        [place, block.model_dump(exclude_unset=True)]
        for place, block in enumerate(message.content)
        if block.type in ("thinking", "redacted_thinking")
    ]
    usage = message.usage or _Usage()
    read, written = usage.cache_read_input_tokens or 0, usage.cache_creation_input_tokens or 0
    return ModelReply(
        "".join(block.text for block in message.content if block.type == "text"),
        calls or (),
        (usage.input_tokens or 0) + read + written,
        usage.output_tokens or 0,
        wire.ending_of(message.stop_reason, calls),
        {"anthropic": thinking} if thinking else None,
        read,
        written,
    )


WIRE = Wire("/messages", "a message", _payload, _reply)
