"""Reads a model's last message: whether it is silent, and what of it is for the person."""

import json
import re
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel

from watchbill.values import Json

Shape = TypeVar("Shape", bound=BaseModel)

MAX_PREFACE, MAX_JSON_STARTS, MAX_REASON = 300, 50, 160

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)\w*[ \t\r]*$", re.MULTILINE)
_NOTHING_NEW = re.compile(r"[\W_]*nothing(?:\s+|\\?_)new[\W_]*", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!…]+(?:\s+|$)|\n+")
_ALL_CLEAR = re.compile(
    r"(?:(?:i|we)(?: have|'ve)? )?"
    r"(?:checked|looked|reviewed|searched|scanned|read|went through|gone through)\b"
    r"(?: (?!(?:and|but|found|which|that|is|are|was|were|has|have|\w+ed)\b)(?:(?:the|all) \d+|[a-z'-]+)){0,4}"
    r"|(?:all|everything)(?: is| was| looks)? (?:fine|good|well|ok|okay|clear|quiet|done|checked|in order)"
    r"|(?:there (?:is|are|was|were) )?no "
    r"(?:new \w+|news|changes?|errors?|issues?|problems?|updates?|alerts?)(?: found)?"
    r"|nothing (?:new|to report)|done|ok|okay",
    re.IGNORECASE,
)
"""A sentence that only says that the work was done, or that all is well."""
_WRAPPINGS = ("```", "***", "**", "__", "~~", "*", "_", "`", '"', "'")


def task_silence(text: str) -> str:
    """Why a task has nothing to deliver, or "" if it has. In doubt, it has."""
    preface, _, last = _FENCE.sub("", text).strip().rpartition("\n")
    if not text.strip():
        return "empty"
    if len(preface) > MAX_PREFACE or len(last) > MAX_PREFACE or not _NOTHING_NEW.fullmatch(last):
        return ""
    sentences = filter(None, map(str.strip, _SENTENCE_END.split(preface)))
    return "nothing-new" if all(map(_ALL_CLEAR.fullmatch, sentences)) else ""


def heartbeat_finding(text: str, sentinel: str, shortest: int) -> tuple[str, str]:
    """The text without its sentinel, and why it is not sent, if it is not."""
    bare = re.escape(sentinel).replace("_", r"\\?_")
    wrapped = [f"{re.escape(mark)}{bare}{re.escape(mark)}" for mark in _WRAPPINGS]
    marked = re.compile("|".join([*wrapped, rf"\[{bare}\]", rf"\({bare}\)", bare]))
    finding = text
    while marked.search(finding):
        finding = marked.sub("", finding)
    if finding == text:
        return text.strip(), ""
    words = _FENCE.sub("", finding).strip()
    if len(words) >= shortest and re.search(r"[^\s*_`~.\[\]()]", words):
        return re.sub(r"```\w*\s*```", "", finding).strip(), ""
    return words, "too-short" if re.search(r"[^\W_]", words) else "sentinel"


def read_json(text: str, shape: type[Shape]) -> Shape | None:
    """Models put JSON in a code fence, or among words. Two answers that differ are none."""
    found: list[Shape] = []
    start, ends_line = text.find("{"), False
    for _ in range(MAX_JSON_STARTS):
        if start < 0:
            break
        end = start + 1
        with suppress(ValueError, RecursionError):
            value, end = json.JSONDecoder().raw_decode(text, start)
            found.append(shape.model_validate_json(json.dumps(value)))
            # One that a sentence runs on from is only quoted.
            ends_line |= not text[end:].partition("\n")[0].strip(" \t\r`.")
        start = text.find("{", end)
    return found[0] if ends_line and all(each == found[0] for each in found) else None


def one_line(text: str, length: int = MAX_REASON) -> str:
    line = " ".join(text.split())
    return line if len(line) <= length else f"{line[: length - 1]}…"


def object_schema(**properties: Json) -> Json:
    """Every field is required and no other is allowed, as providers' strict modes ask."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


TEXT, FLAG = {"type": "string"}, {"type": "boolean"}
