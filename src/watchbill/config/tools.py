"""`[tools.*]`: MCP servers and Python functions that bots may use."""

from dataclasses import replace
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from watchbill.config.fields import (
    Argv,
    Names,
    Reference,
    Section,
    Supplied,
    Variable,
    Variables,
    WebAddress,
)
from watchbill.values import ToolSpec


def _all_or_names(value: object) -> object:
    names = isinstance(value, list | tuple) and all(isinstance(name, str) for name in value)
    if not (names or isinstance(value, bool | str)):
        raise ValueError('must be true, false or a list of tools. Write true, or names like ["search"].')
    return value


AllOrNames = Annotated[bool | Names, BeforeValidator(_all_or_names)]


class ToolConfig(Section):
    """An MCP server (`command` or `url`), one Python function (`call`), or the user's own toolset."""

    command: Argv | None = None
    url: WebAddress | None = None
    call: Reference | None = None
    adapter: Supplied = None
    pass_env: Variables = ()
    token_env: Variable | None = None
    trusted: bool = False
    description: str = ""
    # Each is true for all of the entry's tools, or lists the names that it holds for.
    read_only: AllOrNames = False
    needs_approval: AllOrNames = False
    schedules: AllOrNames = False

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        self.one_of("tool", "command", "url", "call", "adapter")
        return self

    def named_tools(self) -> list[tuple[str, str]]:
        """Each name in one of the lists, after its key."""
        lists = {key: getattr(self, key) for key in ("read_only", "needs_approval", "schedules")}
        return [(key, name) for key, names in lists.items() if not isinstance(names, bool) for name in names]

    def mark(self, spec: ToolSpec) -> ToolSpec:
        """The tool as this entry sees it. Its own claim to only read counts if the entry is trusted."""

        def among(names: bool | tuple[str, ...]) -> bool:
            return names if isinstance(names, bool) else spec.name in names

        return replace(
            spec,
            writes=not (among(self.read_only) or (self.trusted and not spec.writes)),
            needs_approval=spec.needs_approval or among(self.needs_approval),
            schedules=spec.schedules or among(self.schedules),
        )
