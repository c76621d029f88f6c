"""The tools that the engine itself provides."""

import re

from pydantic import ValidationError

from watchbill.engine.runs.tools import coordinating, looking, reading, scheduling
from watchbill.engine.runs.tools.base import BuiltIn, spec_of
from watchbill.engine.runs.tools.coordinating import Coordinate, Retry
from watchbill.engine.runs.tools.looking import Looking
from watchbill.engine.runs.tools.personal import AskPerson, Remember
from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.values import ToolSpec

__all__ = [
    "BUILT_IN",
    "AskPerson",
    "Coordinate",
    "Looking",
    "Retry",
    "built_in_for",
    "called_by",
    "objection",
]

_UNCONFINED: tuple[type[BuiltIn], ...] = (AskPerson, Remember, *scheduling.TOOLS, *coordinating.TOOLS)
BUILT_IN: dict[str, type[BuiltIn]] = {tool.name: tool for tool in (*_UNCONFINED, *reading.TOOLS)}
_LOOKING: dict[str, type[BuiltIn]] = {tool.name: tool for tool in looking.TOOLS}


def built_in_for(view: View, run: Run) -> list[ToolSpec]:
    """A read-and-draft run has `reading.TOOLS` and its eyes, and nothing else."""
    candidates = reading.TOOLS if run.permit.read_and_draft else _UNCONFINED
    by_name = {tool.name: tool for tool in candidates} | _eyes_of(run)
    return [spec_of(tool) for tool in by_name.values() if tool.available(view, run)]


def _eyes_of(run: Run) -> dict[str, type[BuiltIn]]:
    return _LOOKING if run.kind in ("chat", "task") else {}


def is_reserved(name: str) -> bool:
    """A bot's own tool for mail or a calendar takes the place of the engine's."""
    return name in BUILT_IN and name not in _LOOKING


def _next_tool(run: Run) -> type[BuiltIn] | None:
    name = run.loop.calls[0].name
    traits = run.loop.tools.get(name)
    return None if traits and traits.of_server else _eyes_of(run).get(name) or BUILT_IN.get(name)


def calls_harmless(run: Run) -> bool:
    tool = _next_tool(run)
    return tool is not None and tool.harmless


def is_plain_name(name: str) -> bool:
    return re.fullmatch(r"[\w.-]{1,64}", name) is not None


def called_by(run: Run) -> BuiltIn | None:
    """The run's next call with its arguments, if it is to one of these tools."""
    tool = _next_tool(run)
    return tool.model_validate(run.loop.calls[0].arguments) if tool else None


def objection(view: View, run: Run) -> str:
    try:
        tool = called_by(run)
    except ValidationError:
        arguments = (_next_tool(run) or BuiltIn).model_fields
        return f"Its arguments do not fit. It takes: {', '.join(arguments) or 'none'}."
    return tool.objection(view, run) if tool else ""
