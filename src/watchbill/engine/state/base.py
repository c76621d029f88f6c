"""What every stored document has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

SINGLE = "home"
"""The key of a table's only document."""

Value = TypeVar("Value")
InMemory = Annotated[Value, GetPydanticSchema(lambda *_: core_schema.any_schema()), Field(exclude=True)]
"""A field that is never stored. It starts from its default after every start."""
Group = tuple[str, str | None]


def in_memory(default: Callable[[], Any] = lambda: None) -> Any:
    return field(default_factory=default, init=False, repr=False, compare=False)


@dataclass(slots=True, kw_only=True)
class Document:
    table: ClassVar[str]
    indexed: ClassVar[bool] = False
    """Whether it has `groups`."""
    id: str = SINGLE
    state: str = ""
    """Empty stands for its chart's initial state."""

    def groups(self) -> tuple[Group, ...]:
        """The indexes that list it just now."""
        return ()
