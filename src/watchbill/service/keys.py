"""An instance's key and an event's id, as a caller gives them."""

from typing import Any, overload

from watchbill.engine.inputs import Emit
from watchbill.errors import InputError

Key = str | int
"""It is text, and the whole number that it was in the data stands for it."""


@overload
def as_text(key: Key) -> str: ...
@overload
def as_text(key: None) -> None: ...
def as_text(key: Key | None) -> object:
    return str(key) if type(key) is int else key


def emitting(event: str, data: Any, id: Key | None, key: Key | None, *, confined: bool = False) -> Emit:
    # An unset variable in a script must not make one invoice's payment that of all.
    if isinstance(key, str) and not key.strip():
        raise InputError("The key is blank. Name an instance, or give no key to reach every one.")
    return Emit(event, data, confined, as_text(id), as_text(key))
