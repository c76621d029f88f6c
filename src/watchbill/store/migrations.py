"""The state's format version, and the steps that bring an older one up to it."""

from collections.abc import Callable

from watchbill.store.format_1 import from_format_1
from watchbill.values import Json

Tables = dict[str, dict[str, Json]]

MIGRATIONS: list[Callable[[Tables], None]] = [from_format_1]
"""To change the format, append a function that changes the tables in place."""


def current_format() -> int:
    return len(MIGRATIONS) + 1


def migrate(tables: Tables, stored_format: int) -> None:
    for migration in MIGRATIONS[stored_format - 1 :]:
        migration(tables)
