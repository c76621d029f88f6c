"""The tools that the engine itself provides."""

import re

from pydantic import ValidationError

from watchbill.engine.runs.tools import coordinating, reading, scheduling
from watchbill.engine.runs.tools.base import BuiltIn, spec_of
from watchbill.engine.runs.tools.coordinating import Coordinate, Retry
from watchbill.engine.runs.tools.personal import AskPerson, Remember
from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.values import ToolSpec

__all__ = ["BUILT_IN", "AskPerson", "Coordinate", "Retry", "built_in_for", "called_by", "objection"]

_UNCONFINED: tuple[type[BuiltIn], ...] = (AskPerson, Remember, *scheduling.TOOLS, *coordinating.TOOLS)
BUILT_IN: dict[str, type[BuiltIn]] = {tool.name: tool for tool in (*_UNCONFINED, *reading.TOOLS)}


def built_in_for(view: View, run: Run) -> list[ToolSpec]:
    """`reading.TOOLS` is the whole allow-list of a read-and-draft run."""
    candidates = reading.TOOLS if run.permit.read_and_draft else _UNCONFINED
    return [spec_of(tool) for tool in candidates if tool.available(view, run)]


def is_harmless(name: str) -> bool:
    return name in BUILT_IN and BUILT_IN[name].harmless


def is_plain_name(name: str) -> bool:
    return re.fullmatch(r"[\w.-]{1,64}", name) is not None


def called_by(run: Run) -> BuiltIn | None:
    """The run's next call with its arguments, if it is to one of these tools."""
    call = run.loop.calls[0]
    return BUILT_IN[call.name].model_validate(call.arguments) if call.name in BUILT_IN else None


def objection(view: View, run: Run) -> str:
    try:
        tool = called_by(run)
    except ValidationError:
        arguments = BUILT_IN[run.loop.calls[0].name].model_fields
        return f"Its arguments do not fit. It takes: {', '.join(arguments) or 'none'}."
    return tool.objection(view, run) if tool else ""
