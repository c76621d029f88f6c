"""What a built-in tool is: its fields are its arguments, and its docstring is what the model reads."""

from functools import cache
from inspect import cleandoc
from typing import ClassVar

from pydantic import BaseModel, ConfigDict

from watchbill.engine.context import Context
from watchbill.engine.effects import Effect
from watchbill.engine.state import Run
from watchbill.values import ToolSpec


class BuiltIn(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: ClassVar[str]
    writes: ClassVar[bool] = False
    needs_approval: ClassVar[bool] = False
    harmless: ClassVar[bool] = False
    """It changes nothing, and nothing leaves the home by it."""

    @classmethod
    def available(cls, context: Context, run: Run) -> bool:
        raise NotImplementedError

    def objection(self, context: Context, run: Run) -> str:
        """Why this call must be refused, if it must. It is journaled, so it never quotes an argument."""
        return ""

    def perform(self, context: Context, run: Run) -> str | Effect:
        """The result, or the effect that will give it."""
        raise NotImplementedError

    def completed(self, context: Context, run: Run) -> None:
        """Called once its result is in."""


@cache
def spec_of(tool: type[BuiltIn]) -> ToolSpec:
    schema = tool.model_json_schema()
    properties = {
        name: {key: value for key, value in field.items() if key != "title"}
        for name, field in schema["properties"].items()
    }
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return ToolSpec(tool.name, cleandoc(tool.__doc__ or ""), parameters, tool.writes, tool.needs_approval)
