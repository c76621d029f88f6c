"""OpenAI's Responses API. Each request holds the whole conversation, and none is stored at the provider."""

from pydantic import BaseModel, JsonValue, NonNegativeInt

from watchbill.adapters.models import wire
from watchbill.adapters.models.shaping import alternating
from watchbill.adapters.models.wire import CacheCounts, Dialect, Wire
from watchbill.values import Json, ModelReply, ModelRequest, ToolSpec, Turn


class _Part(BaseModel):
    type: str
    text: str = ""


class _Item(BaseModel):
    type: str
    id: str | None = None
    status: str | None = None
    phase: str | None = None
    content: list[_Part] | None = None
    summary: list[_Part] | None = None
    encrypted_content: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: JsonValue = None


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    input_tokens_details: CacheCounts | None = None


class _Incomplete(BaseModel):
    reason: str | None = None


class _Response(BaseModel):
    output: list[_Item]
    status: str | None = None
    incomplete_details: _Incomplete | None = None
    error: JsonValue = None
    usage: _Usage | None = None


def _payload(request: ModelRequest, dialect: Dialect, max_tokens: int | None) -> Json:
    turns = alternating(request.turns, system_turn=dialect.system_turn)
    payload: Json = {"input": [item for turn in turns for item in _items(turn)], "store": False}
    if request.tools:
        payload["tools"] = [_tool(tool) for tool in request.tools]
        if dialect.reasoning != "left_out":
            payload["include"] = ["reasoning.encrypted_content"]
    if request.schema is not None and dialect.schema == "any_json":
        payload["text"] = {"format": {"type": "json_object"}}
    elif request.schema is not None:
        payload["text"] = {"format": {"type": "json_schema", "name": "answer", "schema": request.schema}}
    if max_tokens:
        payload["max_output_tokens"] = max_tokens
    return payload


def _items(turn: Turn) -> list[Json]:
    if turn.role == "tool":
        return [{"type": "function_call_output", "call_id": turn.call_id, "output": turn.text}]
    if turn.role != "assistant":
        return [{"role": turn.role, "content": turn.text}]
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": turn.text}]}
    calls = [
        {"type": "function_call", "call_id": it.id, "name": it.name, "arguments": wire.arguments_text(it)}
        for it in turn.calls
    ]
    return [*(turn.reasoning or {}).get("responses", ()), *([said] if turn.text else ()), *calls]


def _tool(tool: ToolSpec) -> Json:
    """Left to itself, this API makes a schema strict, and with that every optional argument required."""
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", **function, "strict": False}


def _reply(body: bytes) -> ModelReply:
    response = _Response.model_validate_json(body)
    usage = response.usage or _Usage()
    cache = usage.input_tokens_details or CacheCounts()
    calls = wire.calls_of(
        (it.call_id, it.name, it.arguments) for it in response.output if it.type == "function_call"
    )
    messages = [it for it in response.output if it.type == "message" and (calls or it.phase != "commentary")]
    texts = ("".join(it.text for it in said.content or () if it.type == "output_text") for said in messages)
    thoughts = [thought for item in response.output if (thought := _thought(item))]
    return ModelReply(
        "\n\n".join(filter(None, texts)),
        calls or (),
        usage.input_tokens or 0,
        wire.output_of(usage.input_tokens, usage.output_tokens, usage.total_tokens),
        wire.ending_of(_reason(response), calls),
        {"responses": thoughts} if thoughts else None,
        cache.cached_tokens or 0,
        cache.cache_write_tokens or 0,
    )


def _reason(response: _Response) -> str | None:
    if any(part.type == "refusal" for item in response.output for part in item.content or ()):
        return "refusal"
    if response.incomplete_details and response.incomplete_details.reason:
        return response.incomplete_details.reason
    usage = response.usage or _Usage()
    # llama.cpp has no way to say that it stopped early, but the count shows a full context.
    if "incomplete_details" not in response.model_fields_set and (usage.total_tokens or 1) % 1024 == 0:
        return "length"
    unfinished = any(item.status == "incomplete" for item in response.output)
    return "error" if response.error or unfinished else response.status


def _thought(item: _Item) -> Json | None:
    """An id alone would point at something that was never stored."""
    if item.type != "reasoning" or not (item.encrypted_content or item.content):
        return None
    kept = {"type", "id", "encrypted_content"} if item.encrypted_content else {"type", "content"}
    summary = [part.model_dump() for part in item.summary or ()]
    return {**item.model_dump(include=kept, exclude_none=True), "summary": summary}


WIRE = Wire("/responses", "a response", _payload, _reply)
