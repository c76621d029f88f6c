"""What the HTTP model APIs share: request options, and helpers that read a reply."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from watchbill.values import Ending, Json, ModelReply, ModelRequest, ToolCall

_OBJECT = TypeAdapter(Json)
_REASONS: dict[Ending, str] = {
    "whole": "stop end_turn stop_sequence eos eos_token complete completed",
    "cut_off": "length max_tokens max_output_tokens",
    "too_long": "model_length model_context_window_exceeded",
    "filtered": "content_filter refusal safety recitation prohibited_content blocklist spii sensitive",
}
_ENDINGS = {reason: ending for ending, reasons in _REASONS.items() for reason in reasons.split()}
_ENDS_IN_CALLS = ("tool_calls", "tool_call", "tool_use", "function_call")


@dataclass(frozen=True, slots=True)
class Dialect:
    """The request options that one server accepts. They start from the config, and follow its refusals."""

    api: str
    schema: Literal["enforced", "any_json", "in_words"] = "enforced"
    token_limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    system_turn: bool = True
    reasoning: Literal["handed_back", "on_every_turn", "left_out"] = "handed_back"
    no_reasoning_beside_tools: bool = False
    loose_tools: frozenset[str] = frozenset()
    """The tools whose schema it refused."""


@dataclass(frozen=True, slots=True)
class Wire:
    """Translates requests and replies to and from one API's JSON."""

    path: str
    answer: str
    """What its reply is called."""
    payload: Callable[[ModelRequest, Dialect, int | None], Json]
    """From the request, the dialect and the limit on output tokens."""
    reply: Callable[[bytes], ModelReply]
    """Raises a ValidationError if the body is something else."""


class CacheCounts(BaseModel):
    cached_tokens: NonNegativeInt | None = None
    cache_write_tokens: NonNegativeInt | None = None


def ending_of(reason: str | None, calls: tuple[ToolCall, ...] | None) -> Ending:
    """A reason that is not known to mean success does not pass for it. No `calls` means garbled ones."""
    word = (reason or "stop").lower().partition(":")[0]
    if word in _ENDS_IN_CALLS:
        return "whole" if calls else "broken"
    ending = _ENDINGS.get(word, "broken")
    return "broken" if ending == "whole" and calls is None else ending


def calls_of(found: Iterable[tuple[str | None, str | None, object]]) -> tuple[ToolCall, ...] | None:
    """From each call's id, name and arguments. None if any is garbled."""
    calls = []
    for id, name, given in found:
        text = given.strip() if isinstance(given, str) else json.dumps(given)
        try:
            arguments = {} if text in ("", "null") else _OBJECT.validate_json(text)
            json.dumps(arguments, allow_nan=False)
        except ValueError:
            return None
        if not name:
            return None
        calls.append(ToolCall(id or "", name, arguments))
    return tuple(calls)


def arguments_text(call: ToolCall) -> str:
    return json.dumps(call.arguments, ensure_ascii=False)


def output_of(read: int | None, written: int | None, total: int | None) -> int:
    """Gemini and Grok bill thinking as output, but show it only in the total."""
    return max(written or 0, (total or 0) - (read or 0))
