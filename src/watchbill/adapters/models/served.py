"""A model behind an HTTP API. It adapts its requests to what the server accepts."""

import secrets
from dataclasses import replace

from pydantic import TypeAdapter, ValidationError

from watchbill.adapters.models import anthropic, chat, http, refusals, responses, shaping, truncation
from watchbill.adapters.models.usage import plus, with_usage
from watchbill.adapters.models.wire import Dialect
from watchbill.config.models import ModelConfig
from watchbill.replies import read_reply
from watchbill.values import Failure, Json, ModelReply, ModelRequest, Turn

_WIRES = {"openai": chat.WIRE, "openai-responses": responses.WIRE, "anthropic": anthropic.WIRE}
_OBJECT = TypeAdapter(Json)
_FEWEST_OUTPUT_TOKENS = 16
"""The Responses API takes no lower limit."""
_SPARE_TRIES = 8
"""Beside one for each tool, whose schema may be refused."""
_OLLAMA = b'"system_fingerprint":"fp_ollama"'


class ServedModel:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._dialect = Dialect(config.api)
        self._context = truncation.Context()

    async def reply(self, request: ModelRequest) -> ModelReply:
        reply = await self._seen_whole(request)
        if request.schema is None or _enforces_schema(request, self._dialect):
            return reply
        answer = read_reply(reply)
        if isinstance(answer, Failure) or answer.calls or _is_json_object(answer.text):
            return reply
        # The model is done with its tools, so the schema can now be enforced. That saves a whole run.
        turns = (*request.turns, Turn("assistant", answer.text), Turn("user", "Give that as the JSON alone."))
        try:
            restated = await self._seen_whole(ModelRequest(turns, schema=request.schema))
        except Failure:
            return reply  # A failure carries no usage, and these tokens must still count.
        return plus(restated, reply)

    async def _seen_whole(self, request: ModelRequest) -> ModelReply:
        """Ends as `too_long` if the model was not shown all of the request."""
        limit = self._config.max_output_tokens
        reported = await self._ask(request, limit)
        reply = _with_call_ids(with_usage(reported, request))
        if self._dialect.api == "openai-responses" and reported.output_tokens == limit:
            reply = replace(reply, ending="cut_off")  # llama.cpp and Ollama call it completed.
        if truncation.filled_the_context(reported, limit):
            return replace(reply, ending="too_long")
        if not self._context.doubts(request, reported.input_tokens):
            return reply
        try:
            probe = await self._ask(truncation.padded(request), _FEWEST_OUTPUT_TOKENS)
        except Failure as failure:
            # A server that cuts prompts would not have refused this one. Otherwise the doubt stands.
            return reply if failure.kind in ("too_long", "fatal") else replace(reply, ending="broken")
        cut = self._context.was_cut(reported.input_tokens, probe.input_tokens)
        return plus(replace(reply, ending="too_long") if cut else reply, probe)

    async def _ask(self, request: ModelRequest, limit: int | None) -> ModelReply:
        """A dialect is kept only once it has worked, so an unrelated refusal teaches nothing."""
        untried, tried = [self._dialect], []
        while untried:
            dialect = untried.pop(0)
            wire = _WIRES[dialect.api]
            payload = {"model": self._config.model, **wire.payload(_shaped(request, dialect), dialect, limit)}
            if payload in tried:
                continue
            tried.append(payload)
            response = await http.post_json(self._config, wire.path, payload)
            if not (refusal := refusals.refusal_in(response)):
                return self._accepted(response, dialect)
            if failure := refusals.known_failure(refusal, request):
                raise failure
            if response.status in (401, 403, 404, 405, 501) and dialect.api != self._dialect.api:
                continue  # The API that the server named is closed to this key, or a gateway lacks it.
            last = refusals.plain_failure(refusal, request)
            if len(tried) > _SPARE_TRIES + len(request.tools):
                break
            untried[:0] = refusals.other_dialects(refusal, dialect, request)
        raise last

    def _accepted(self, response: http.Response, dialect: Dialect) -> ModelReply:
        wire = _WIRES[dialect.api]
        try:
            reply = wire.reply(response.body)
        except ValidationError:
            cause = f"{response.server} sent something other than {wire.answer}."
            raise Failure(cause, "transient", remedy=http.CHECK_ADDRESS) from None
        self._dialect = dialect
        self._context.may_cut |= _OLLAMA in response.body
        return reply


def _enforces_schema(request: ModelRequest, dialect: Dialect) -> bool:
    """llama.cpp holds the whole reply to an enforced schema, so the model could never call a tool."""
    return dialect.schema == "enforced" and (not request.tools or dialect.api == "anthropic")


def _shaped(request: ModelRequest, dialect: Dialect) -> ModelRequest:
    turns, schema = request.turns, request.schema
    if dialect.reasoning == "left_out":
        turns = tuple(replace(turn, reasoning=None) for turn in turns)
    if schema is not None and not _enforces_schema(request, dialect):
        turns = shaping.with_schema_instruction(schema, turns)
        schema = schema if dialect.schema == "any_json" and not request.tools else None
    tools = tuple(
        shaping.loosened(tool) if tool.name in dialect.loose_tools else shaping.with_plain_root(tool)
        for tool in request.tools
    )
    return ModelRequest(turns, tools, schema)


def _with_call_ids(reply: ModelReply) -> ModelReply:
    """Some servers give no ids, or one id to all. Mistral wants nine letters and digits."""
    calls = {}
    for call in reply.calls:
        id = call.id if call.id and call.id not in calls else secrets.token_hex(5)[:9]
        calls[id] = replace(call, id=id)
    return replace(reply, calls=tuple(calls.values()))


def _is_json_object(text: str) -> bool:
    """Bare or in a code fence."""
    try:
        _OBJECT.validate_json(text.strip().strip("`").removeprefix("json"))
    except ValidationError:
        return False
    return True
