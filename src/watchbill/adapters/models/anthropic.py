"""Anthropic's Messages API."""

import re
from datetime import UTC, datetime
from itertools import groupby
from typing import Self
from urllib.parse import urlsplit

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from watchbill.adapters.models import answers, http
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, Json, ModelReply, ModelRequest, ToolCall, Turn

DEFAULT_BASE_URL = "https://api.anthropic.com"
API_VERSION = "2023-06-01"
DEFAULT_MAX_OUTPUT_TOKENS = 8_192
"""The API has no default of its own."""

_OWN_SPEND_LIMIT = re.compile(r"You have reached your specified (workspace )?API usage limits")
_RESET = re.compile(r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC")


class _Block(BaseModel):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: Json = {}

    @model_validator(mode="after")
    def _call_is_whole(self) -> Self:
        if self.type == "tool_use" and not (self.id and self.name):
            raise ValueError("a call needs an id and a name")
        return self


class _Usage(BaseModel):
    input_tokens: NonNegativeInt | None = None
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    output_tokens: NonNegativeInt | None = None


class _Message(BaseModel):
    content: list[_Block]
    stop_reason: str | None = None
    usage: _Usage = _Usage()


class _Details(BaseModel):
    error_code: str | None = None


class _Error(BaseModel):
    type: str = ""
    message: str = ""
    """Matched but never shown, since it may quote the prompt."""
    details: _Details | None = None


class _ErrorBody(BaseModel):
    error: _Error


class AnthropicModel:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._base_url = config.base_url or DEFAULT_BASE_URL
        # Anthropic's own clients take the address without /v1, and OpenAI's take it with.
        versioned = urlsplit(self._base_url).path.rstrip("/").endswith("/v1")
        self._path = "/messages" if versioned else "/v1/messages"

    async def reply(self, request: ModelRequest) -> ModelReply:
        key = http.read_key(self._config)
        headers = {"anthropic-version": API_VERSION, **({"x-api-key": key} if key else {})}
        response = await http.post_json(self._base_url, self._path, headers, self._payload(request))
        if response.status != 200:
            raise _failure(response)
        return _reply(response)

    def _payload(self, request: ModelRequest) -> Json:
        payload: Json = {
            "model": self._config.model,
            "max_tokens": self._config.max_output_tokens or DEFAULT_MAX_OUTPUT_TOKENS,
            "messages": _messages(request.turns),
        }
        if system := "\n\n".join(turn.text for turn in request.turns if turn.role == "system").strip():
            payload["system"] = system
        if request.tools:
            payload["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in request.tools
            ]
        if request.schema is not None:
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
    calls: list[Json] = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in turn.calls
    ]
    return [{"type": "text", "text": turn.text}, *calls] if has_text else calls


def _reply(response: http.Response) -> ModelReply:
    try:
        message = _Message.model_validate_json(response.body)
    except ValidationError:
        cause = f"{response.server} sent something other than a message."
        raise Failure(cause, "transient", remedy=http.CHECK_ADDRESS) from None
    text = "".join(block.text for block in message.content if block.type == "text")
    calls = tuple(
        ToolCall(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"
    )
    if message.stop_reason == "refusal":
        raise answers.declined()
    # A call that was cut off still parses, with some of its arguments missing.
    if calls or not text:
        if message.stop_reason == "max_tokens":
            raise answers.out_of_tokens()
        if message.stop_reason == "model_context_window_exceeded":
            raise answers.out_of_context()
    usage = message.usage
    read = (usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens)
    return ModelReply(text, calls, sum(filter(None, read)), usage.output_tokens or 0)


def _failure(response: http.Response) -> Failure:
    try:
        error = _ErrorBody.model_validate_json(response.body).error
    except ValidationError:
        return http.status_failure(response)
    at_tier_limit = error.details and error.details.error_code == "enforced_spend_limit_reached"
    if at_tier_limit or _OWN_SPEND_LIMIT.match(error.message):
        return http.usage_limit(response, _seconds_to_reset(error.message))
    if error.message.startswith("Your credit balance is too low"):
        return http.out_of_credit(response)
    if error.type == "request_too_large" or error.message.startswith("prompt is too long"):
        return answers.out_of_context()
    return http.status_failure(response, [error.type])


def _seconds_to_reset(message: str) -> float | None:
    if not (found := _RESET.search(message)):
        return None
    try:
        reset = datetime.fromisoformat(f"{found[1]}T{found[2]}Z")
    except ValueError:
        return None
    return max((reset - datetime.now(UTC)).total_seconds(), 0)
