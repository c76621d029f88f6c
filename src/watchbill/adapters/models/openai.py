"""Any server that speaks OpenAI's chat completions: OpenAI, Ollama, llama.cpp, vLLM and others."""

import json
from dataclasses import replace
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, FiniteFloat, NonNegativeInt, TypeAdapter, ValidationError

from watchbill.adapters.models import answers, http
from watchbill.config.models import ModelConfig
from watchbill.values import Failure, Json, ModelReply, ModelRequest, ToolCall, ToolSpec, Turn

DEFAULT_BASE_URL = "https://api.openai.com/v1"

_OBJECT = TypeAdapter(Json)


class _Function(BaseModel):
    name: str
    arguments: str | Json | None = None


class _Call(BaseModel):
    id: str | None = None
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Error(BaseModel):
    """Its `message` is left unread, since servers quote the prompt and the key there."""

    code: str | int | None = None
    type: str | None = None
    resets_in_seconds: FiniteFloat | None = None


class _ErrorBody(BaseModel):
    error: _Error


class OpenAIModel:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._base_url = config.base_url or DEFAULT_BASE_URL
        self._is_openai = urlsplit(self._base_url).hostname == urlsplit(DEFAULT_BASE_URL).hostname

    async def reply(self, request: ModelRequest) -> ModelReply:
        if request.schema is None or not request.tools or self._is_openai:
            return await self._complete(request)
        # llama.cpp holds the whole reply to an enforced schema, so the model could never call a tool.
        turns = _asking_for(request.schema, request.turns)
        reply = await self._complete(ModelRequest(turns, request.tools))
        if reply.calls or _is_json_object(reply.text):
            return reply
        return await self._restated(reply, turns, request.schema)

    async def _restated(self, prose: ModelReply, turns: tuple[Turn, ...], schema: Json) -> ModelReply:
        """The model is done with its tools, so the schema can now be enforced. That saves a whole run."""
        turns = (*turns, Turn("assistant", prose.text), Turn("user", "Give that answer as the JSON alone."))
        try:
            reply = await self._complete(ModelRequest(turns, schema=schema))
        except Failure:
            return prose  # A failure carries no usage, and these tokens must still count.
        return replace(
            reply,
            input_tokens=prose.input_tokens + reply.input_tokens,
            output_tokens=prose.output_tokens + reply.output_tokens,
        )

    async def _complete(self, request: ModelRequest) -> ModelReply:
        key = http.read_key(self._config)
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        response = await http.post_json(self._base_url, "/chat/completions", headers, self.payload(request))
        if response.status != 200:
            raise _failure(response)
        return _reply(response, len(request.turns))

    def payload(self, request: ModelRequest) -> Json:
        turns, schema = request.turns, request.schema
        payload: Json = {"model": self._config.model, "messages": [_message(turn) for turn in turns]}
        if request.tools:
            payload["tools"] = [_tool(tool) for tool in request.tools]
        if schema is not None:
            answer = {"name": "answer", "schema": schema}
            payload["response_format"] = {"type": "json_schema", "json_schema": answer}
        if self._config.max_output_tokens:
            # OpenAI's reasoning models refuse the older name, which is the only one some other servers know.
            name = "max_completion_tokens" if self._is_openai else "max_tokens"
            payload[name] = self._config.max_output_tokens
        return payload


def _asking_for(schema: Json, turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    wish = answers.wish_for(schema)
    # Many chat templates allow only one system turn, and only at the start.
    if turns and turns[0].role == "system":
        return (Turn("system", f"{turns[0].text}\n\n{wish}"), *turns[1:])
    return (Turn("system", wish), *turns)


def _is_json_object(text: str) -> bool:
    """Bare or in a code fence."""
    try:
        _OBJECT.validate_json(text.strip().strip("`").removeprefix("json"))
    except ValidationError:
        return False
    return True


def _message(turn: Turn) -> Json:
    message: Json = {"role": turn.role, "content": turn.text}
    if turn.calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
            }
            for call in turn.calls
        ]
    if turn.role == "tool":
        message["tool_call_id"] = turn.call_id
    return message


def _tool(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
    return {"type": "function", "function": function}


def _reply(response: http.Response, turn_number: int) -> ModelReply:
    try:
        completion = _Completion.model_validate_json(response.body)
    except ValidationError:
        cause = f"{response.server} sent something other than a chat completion."
        raise Failure(cause, "transient", remedy=http.CHECK_ADDRESS) from None
    choice, usage = completion.choices[0], completion.usage or _Usage()
    message = choice.message
    if message.refusal or choice.finish_reason == "content_filter":
        raise answers.declined()
    if choice.finish_reason == "length" and not message.content and not message.tool_calls:
        raise answers.out_of_tokens()
    calls = tuple(
        ToolCall(call.id or f"call_{turn_number}_{index}", call.function.name, _arguments(call.function))
        for index, call in enumerate(message.tool_calls or ())
    )
    return ModelReply(message.content or "", calls, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _arguments(function: _Function) -> Json:
    if isinstance(function.arguments, dict):
        return function.arguments
    try:
        return _OBJECT.validate_json(function.arguments or "{}")
    except ValidationError:
        raise Failure(
            "The model called a tool with arguments that are not a JSON object.", "transient"
        ) from None


def _failure(response: http.Response) -> Failure:
    try:
        error = _ErrorBody.model_validate_json(response.body).error
    except ValidationError:
        return http.status_failure(response)
    codes = [code for code in (error.code, error.type) if isinstance(code, str)]
    if {"insufficient_quota", "billing_hard_limit_reached"}.intersection(codes):
        return http.out_of_credit(response)
    if "usage_limit_reached" in codes:
        return http.usage_limit(response, error.resets_in_seconds)
    if {"context_length_exceeded", "exceed_context_size_error"}.intersection(codes):
        return answers.out_of_context()
    return http.status_failure(response, codes)
