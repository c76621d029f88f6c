"""What a built-in tool is: its fields are its arguments, and its docstring is what the model reads."""

from collections.abc import Iterable
from functools import cache
from inspect import cleandoc
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from watchbill.engine.outputs import Output
from watchbill.engine.state import Run
from watchbill.engine.view import View
from watchbill.values import ToolSpec


class BuiltIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: ClassVar[str]
    writes: ClassVar[bool] = False
    needs_approval: ClassVar[bool] = False
    harmless: ClassVar[bool] = False
    """It changes nothing, and nothing leaves the home by it."""

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        raise NotImplementedError

    def objection(self, view: View, run: Run) -> str:
        """Why this call must be refused, if it must. It is journaled, so it never quotes an argument."""
        return ""

    def perform(self, view: View, run: Run) -> str | Iterable[Output]:
        """The result, or what will give it."""
        raise NotImplementedError

    def completed(self, view: View, run: Run) -> Iterable[Output]:
        """Called once its result is in."""
        return ()


@cache
def spec_of(tool: type[BuiltIn]) -> ToolSpec:
    schema = tool.model_json_schema()
    properties = {
        name: {key: value for key, value in field.items() if key != "title"}
        for name, field in schema["properties"].items()
    }
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return ToolSpec(tool.name, cleandoc(tool.__doc__ or ""), parameters, tool.writes, tool.needs_approval)
