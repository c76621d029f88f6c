"""The tools that the engine itself provides."""

import re

from pydantic import ValidationError

from watchbill.engine.context import Context
from watchbill.engine.effects import Effect
from watchbill.engine.state import PendingCall, Run
from watchbill.engine.tools import coordinating, reading, scheduling
from watchbill.engine.tools.base import BuiltIn, spec_of
from watchbill.engine.tools.coordinating import Coordinate
from watchbill.engine.tools.personal import AskPerson, Remember
from watchbill.errors import InputError, Refused
from watchbill.values import ToolSpec

__all__ = [
    "BUILT_IN",
    "AskPerson",
    "Coordinate",
    "built_in_for",
    "completed",
    "is_harmless",
    "is_plain_name",
    "objection",
    "perform",
]

_UNCONFINED: tuple[type[BuiltIn], ...] = (AskPerson, Remember, *scheduling.TOOLS, *coordinating.TOOLS)
BUILT_IN: dict[str, type[BuiltIn]] = {tool.name: tool for tool in (*_UNCONFINED, *reading.TOOLS)}


def built_in_for(context: Context, run: Run) -> list[ToolSpec]:
    """`reading.TOOLS` is the whole allow-list of a read-and-draft run."""
    candidates = reading.TOOLS if run.read_and_draft else _UNCONFINED
    return [spec_of(tool) for tool in candidates if tool.available(context, run)]


def is_harmless(name: str) -> bool:
    return name in BUILT_IN and BUILT_IN[name].harmless


def is_plain_name(name: str) -> bool:
    return re.fullmatch(r"[\w.-]{1,64}", name) is not None


def objection(context: Context, run: Run, call: PendingCall) -> str:
    if call.name not in BUILT_IN:
        return ""
    try:
        return BUILT_IN[call.name].model_validate(call.arguments).objection(context, run)
    except ValidationError:
        return f"Its arguments do not fit. It takes: {', '.join(BUILT_IN[call.name].model_fields) or 'none'}."


def perform(context: Context, run: Run, call: PendingCall) -> str | Effect:
    try:
        return BUILT_IN[call.name].model_validate(call.arguments).perform(context, run)
    except (InputError, Refused) as refusal:
        return f"Not done. {refusal}"


def completed(context: Context, run: Run, call: PendingCall) -> None:
    if call.name in BUILT_IN:
        BUILT_IN[call.name].model_validate(call.arguments).completed(context, run)
