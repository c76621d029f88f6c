"""Whether a workflow reads the data of the event that starts it."""

import re
from collections.abc import Iterator
from types import CodeType

from watchbill.workflows.options import texts_in
from watchbill.workflows.templates import names_in
from watchbill.workflows.workflow import Workflow

_NAMED = re.compile(r"(?<![\w.])trigger\b")


def reads_trigger(workflow: Workflow) -> bool:
    """As far as its text shows, and the constants of the functions that it holds."""
    steps, evaluated = workflow.steps, workflow.guards | workflow.actions
    templates = (
        text for step in steps for text in texts_in([step.content, step.key, step.data, f"{{{step.each}}}"])
    )
    seen: set[int] = set()
    functions = (*evaluated.values(), *(step.content for step in steps))
    return (
        any("trigger" in names_in(text) for text in templates)
        or any(_NAMED.search(workflow.as_written(name)) for name in evaluated)
        or any("trigger" in _constants(function, seen) for function in functions)
    )


def _constants(function: object, seen: set[int]) -> Iterator[object]:
    """Also those of the functions that it wraps."""
    code = function if isinstance(function, CodeType) else getattr(function, "__code__", None)
    if code is None or id(function) in seen:
        return
    seen.add(id(function))
    yield from code.co_consts
    cells = (cell.cell_contents for cell in getattr(function, "__closure__", None) or ())
    for inner in (*code.co_consts, *cells):
        yield from _constants(inner, seen)
