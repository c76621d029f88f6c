"""Classifies a server's error: a failure, or a sign that the request must take another form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pydantic import BaseModel, FiniteFloat, JsonValue, TypeAdapter, ValidationError

from watchbill.adapters.models import http
from watchbill.adapters.models.wire import Dialect
from watchbill.replies import declined, too_long
from watchbill.values import Failure, ModelRequest

USUAL_MAX_TOOLS = 128
"""OpenAI's limit. It only explains a refusal: other servers take more."""

_JSON = TypeAdapter[JsonValue](JsonValue)
_BAD_REQUEST = (400, 422)
_TOO_LONG = (
    r"context_length_exceeded|exceed_context_size|request.too.large|(prompt|input) is too long"
    r"|maximum (context|prompt|model) length|(exceed|longer|greater|overflow)[^.]{0,60}context"
    r"|context[^.]{0,30}(exceed|overflow)|input token count[^.]{0,30}exceeds|exceeded model token limit"
    r"|reduce the length of the messages|max_new_tokens. must be <="
)
_TOOL_AT = r"(?:tools|function_declarations)[.\[](\d{1,4})"


class _Error(BaseModel):
    code: str | int | None = None
    type: str | None = None
    resets_in_seconds: FiniteFloat | None = None


@dataclass(frozen=True, slots=True)
class Refusal:
    response: http.Response
    error: _Error
    words: str
    """Matched but never shown, since servers quote the prompt and the key."""

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.words, re.IGNORECASE)


def refusal_in(response: http.Response) -> Refusal | None:
    """None for a success. A gateway may put the error of the server behind it into a 200."""
    body: JsonValue = None
    with suppress(ValidationError):
        body = _JSON.validate_json(response.body)
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    table = body if isinstance(body, dict) else {}
    if response.status == 200 and (not table.get("error") or table.get("choices") or table.get("usage")):
        return None
    error = _Error()
    with suppress(ValidationError):
        error = _Error.model_validate(table.get("error", table))
    if response.status == 200:
        stated = re.fullmatch(r"[45]\d\d", str(error.code))
        response = replace(response, status=int(stated[0]) if stated else 502)
    return Refusal(response, error, response.body[:20_000].decode(errors="replace"))


def known_failure(refusal: Refusal, request: ModelRequest) -> Failure | None:
    """A failure that no other way of asking would mend."""
    response = refusal.response
    if refusal.says("insufficient_quota|billing_hard_limit_reached|Your credit balance is too low"):
        return http.out_of_credit(response)
    if refusal.says(
        "usage_limit_reached|enforced_spend_limit_reached|reached your specified .{0,10}API usage"
    ):
        return http.usage_limit(response, refusal.error.resets_in_seconds or _seconds_to_reset(refusal))
    if response.status == 413 or (refusal.says(_TOO_LONG) and not refusal.says("context deadline")):
        return too_long()
    if response.status not in _BAD_REQUEST:
        return None
    if refusal.says("API_KEY_INVALID|API key not valid|Incorrect API key"):
        return http.key_refused(response, f"HTTP {response.status}")
    if refusal.error.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
        return declined()
    count = len(request.tools)
    if count and refusal.says(r"tools'?: array too long|maximum number of (items|tools)|too many tools"):
        return _too_many_tools(response, count)
    if count and refusal.says("does not support tools|enable-auto-tool-choice|requires --jinja"):
        remedy = "Use a model that can call tools, and turn on tool calling in its server."
        return Failure(f"The model at {response.server} cannot call tools.", remedy=remedy)
    return None


def plain_failure(refusal: Refusal, request: ModelRequest) -> Failure:
    """Once no other way of asking is left."""
    response, error = refusal.response, refusal.error
    if response.status in _BAD_REQUEST and len(request.tools) > USUAL_MAX_TOOLS:
        return _too_many_tools(response, len(request.tools))
    failure = http.status_failure(response, [it for it in (error.code, error.type) if isinstance(it, str)])
    if response.status in _BAD_REQUEST and refusal.says(r"max_(\w+_)?tokens"):
        failure.remedy = "Set the model's max_output_tokens to a number that it takes."
    return failure


def other_dialects(refusal: Refusal, dialect: Dialect, request: ModelRequest) -> Iterator[Dialect]:
    """What may mend the refusal, the likeliest first. None drops a tool, a limit or any of the prompt."""
    status, says = refusal.response.status, refusal.says
    # A chat template's complaint comes as a 500, and a model that another API serves as a 404.
    if status not in (*_BAD_REQUEST, 404, 500):
        return
    if dialect.api == "openai":
        if says(r"/responses|responses api|reasoning_effort"):
            yield replace(dialect, api="openai-responses")
        if says("reasoning_effort"):
            yield replace(dialect, no_reasoning_beside_tools=True)
        if says("max_completion_tokens") or (says("max_tokens") and says("unsupported|not supported")):
            yield replace(dialect, token_limit="max_completion_tokens")
        if says("reasoning_content"):
            yield replace(dialect, reasoning="on_every_turn")
    if says("reasoning|thinking|signature|encrypted|extra_content"):
        yield replace(dialect, reasoning="handed_back" if dialect.reasoning == "left_out" else "left_out")
    if says(r"\b(system|developer)\W{1,3}(role|instruction|message|prompt)|not support \W{0,2}system"):
        yield replace(dialect, system_turn=False)
    places = {int(place) for place in re.findall(_TOOL_AT, refusal.words)[-1:]}
    for place, tool in enumerate(request.tools):
        if place in places or says(rf"schema for function \W{{0,2}}{re.escape(tool.name)}\b"):
            yield replace(dialect, loose_tools=dialect.loose_tools | {tool.name})
    if status in _BAD_REQUEST or says("response_format|json_schema"):
        # Servers have no common words for this refusal, so any other may be it.
        if dialect.schema == "enforced" and dialect.api != "anthropic":
            yield replace(dialect, schema="any_json")
        yield replace(dialect, schema="in_words")


def _too_many_tools(response: http.Response, count: int) -> Failure:
    remedy = (
        f"Give the bot fewer entries in its tools. OpenAI takes {USUAL_MAX_TOOLS}, built-in ones included."
    )
    return Failure(f"{response.server} refused a request with {count} tools.", remedy=remedy)


def _seconds_to_reset(refusal: Refusal) -> float | None:
    if found := refusal.says(r"regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC"):
        with suppress(ValueError):
            reset = datetime.fromisoformat(f"{found[1]}T{found[2]}Z")
            return max((reset - datetime.now(UTC)).total_seconds(), 0)
    return None
