"""Tools in the user's own Python: one function, or a whole toolset."""

import asyncio
import inspect
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from watchbill.adapters.programs import resolve, run_call
from watchbill.adapters.threads import in_thread
from watchbill.values import Failure, Json, ToolSpec


class FunctionToolset:
    def __init__(self, name: str, call: str | Callable[..., Any], description: str, folder: Path) -> None:
        self._name, self._call, self._description, self._folder = name, call, description, folder
        self._loaded: tuple[ToolSpec, type[BaseModel]] | None = None

    def _load(self) -> tuple[ToolSpec, type[BaseModel]]:
        if self._loaded is None:
            function = resolve(self._call, self._folder)
            try:
                model = _arguments_model(function)
                schema = model.model_json_schema()
            except Exception as error:  # Evaluating an annotation can raise anything.
                raise Failure(
                    f"The parameters of the tool {self._name} cannot be described ({type(error).__name__}).",
                    remedy="Let it take them by name, with types that JSON can hold.",
                ) from None
            del schema["title"]
            description = self._description or inspect.getdoc(function) or ""
            self._loaded = ToolSpec(self._name, description, schema), model
        return self._loaded

    async def tools(self) -> Sequence[ToolSpec]:
        spec, _ = await in_thread(self._load, work=self)
        return [spec]

    async def call(self, name: str, arguments: Json) -> str:
        _, model = await in_thread(self._load, work=self)
        try:
            valid = await in_thread(model.model_validate, arguments, work=self)
        except ValidationError as error:
            mistakes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return f"Error: {name} was not called. {'; '.join(mistakes)}."
        named = {str(field.alias): getattr(valid, key) for key, field in model.model_fields.items()}
        value = await run_call(self._call, folder=self._folder, arguments=(valid.model_extra or {}) | named)
        if value is None or isinstance(value, str):
            return value or ""
        try:
            # On a thread, since a generator runs the user's code as it is read.
            return (await in_thread(to_json, value, work=self)).decode()
        except ValueError:
            raise Failure(
                f"The tool {name} returned {type(value).__name__}, which is neither text nor JSON.",
                remedy="Make it return one of those.",
            ) from None

    async def close(self) -> None:
        """A function holds nothing open."""


def _arguments_model(function: Callable[..., Any]) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    config = ConfigDict(extra="forbid")
    for place, each in enumerate(inspect.signature(function, eval_str=True).parameters.values()):
        if each.kind is each.VAR_KEYWORD:
            config["extra"] = "allow"
        elif each.kind is each.POSITIONAL_ONLY and each.default is each.empty:
            raise TypeError(each.name)
        elif each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
            kind = Any if each.annotation is each.empty else each.annotation
            # By alias, since pydantic keeps names like `json` and `_id` for itself.
            fields[f"parameter_{place}"] = (
                Annotated[kind, Field(alias=each.name)],
                ... if each.default is each.empty else each.default,
            )
    return create_model("Arguments", __config__=config, **fields)


class OwnToolset:
    """The user's `adapter`. Whatever it does wrong becomes a `Failure`."""

    def __init__(self, name: str, adapter: Any, folder: Path) -> None:
        self._name, self._adapter, self._folder = name, adapter, folder
        self._making = asyncio.Lock()

    async def _ask(self, method: str, *arguments: object) -> Any:
        async with self._making:
            if isinstance(self._adapter, str):
                self._adapter = await run_call(self._adapter, folder=self._folder)

        def ask() -> Any:
            return getattr(self._adapter, method)(*arguments)

        ask.__name__ = f"The adapter of [tools.{self._name}]"
        return await run_call(ask, folder=self._folder)

    async def tools(self) -> Sequence[ToolSpec]:
        specs: Sequence[ToolSpec] = await self._ask("tools")
        return specs

    async def call(self, name: str, arguments: Json) -> str:
        result: str = await self._ask("call", name, arguments)
        return result

    async def close(self) -> None:
        if not isinstance(self._adapter, str):
            await self._ask("close")
