"""OpenAI's chat completions, as OpenAI, Ollama, llama.cpp, vLLM, Gemini and many others speak them."""

from pydantic import BaseModel, Field, JsonValue, NonNegativeInt

from watchbill.adapters.models import wire
from watchbill.adapters.models.shaping import alternating
from watchbill.adapters.models.wire import CacheCounts, Dialect, Wire
from watchbill.values import Json, ModelReply, ModelRequest, ToolSpec, Turn

_REASONING_FIELDS = {
    "reasoning_content",
    "reasoning",
    "reasoning_details",
    "thinking_blocks",
    "extra_content",
}


class _Function(BaseModel):
    name: str | None = None
    arguments: JsonValue = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function = _Function()
    extra_content: JsonValue = None
    """Gemini's thought signature."""


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None


class _Message(BaseModel, extra="allow"):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    error: JsonValue = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None
    total_tokens: NonNegativeInt | None = None
    prompt_tokens_details: CacheCounts | None = None
    prompt_cache_hit_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None
    error: JsonValue = None


def _payload(request: ModelRequest, dialect: Dialect, max_tokens: int | None) -> Json:
    turns = alternating(request.turns, system_turn=dialect.system_turn)
    payload: Json = {"messages": [_message(turn, dialect) for turn in turns]}
    if request.tools:
        payload["tools"] = [_tool(tool) for tool in request.tools]
        if dialect.no_reasoning_beside_tools:
            payload["reasoning_effort"] = "none"
    if request.schema is not None and dialect.schema == "any_json":
        payload["response_format"] = {"type": "json_object"}
    elif request.schema is not None:
        answer = {"name": "answer", "schema": request.schema}
        payload["response_format"] = {"type": "json_schema", "json_schema": answer}
    if max_tokens:
        payload[dialect.token_limit] = max_tokens
    return payload


def _message(turn: Turn, dialect: Dialect) -> Json:
    kept = (turn.reasoning or {}).get("chat", {})
    message: Json = {"role": turn.role, "content": turn.text, **kept.get("message", {})}
    if turn.role == "assistant" and dialect.reasoning == "on_every_turn":
        message.setdefault("reasoning_content", "")
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": wire.arguments_text(call)},
                **kept.get("calls", {}).get(str(place), {}),
            }
            for place, call in enumerate(turn.calls)
        ]
    if turn.role == "tool":
        message["tool_call_id"] = turn.call_id
    return message


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _reply(body: bytes) -> ModelReply:
    completion = _Completion.model_validate_json(body)
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message, cache = choice.message or _Message(), usage.prompt_tokens_details or CacheCounts()
    parts = message.content if isinstance(message.content, list) else [_Part(text=message.content)]
    calls = wire.calls_of((it.id, it.function.name, it.function.arguments) for it in message.tool_calls or ())
    reason = "error" if completion.error or choice.error else choice.finish_reason
    if message.refusal or any(part.type == "refusal" for part in parts):
        reason = "refusal"
    return ModelReply(
        "".join(part.text or "" for part in parts if part.type == "text"),
        calls or (),
        usage.prompt_tokens or 0,
        wire.output_of(usage.prompt_tokens, usage.completion_tokens, usage.total_tokens),
        wire.ending_of(reason, calls),
        _reasoning(message),
        cache.cached_tokens or usage.prompt_cache_hit_tokens or 0,
        cache.cache_write_tokens or 0,
    )


def _reasoning(message: _Message) -> Json | None:
    """Each server gets back the very fields that it sent."""
    fields = {key: it for key, it in (message.model_extra or {}).items() if key in _REASONING_FIELDS and it}
    calls = {
        str(place): {"extra_content": call.extra_content}
        for place, call in enumerate(message.tool_calls or ())
        if call.extra_content
    }
    return {"chat": {"message": fields, "calls": calls}} if fields or calls else None


WIRE = Wire("/chat/completions", "a chat completion", _payload, _reply)
