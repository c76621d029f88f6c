"""What an instance's data can hold."""

import json
from contextlib import suppress
from typing import Any

from watchbill.values import Json, nesting_of

MAX_BYTES = 1_000_000
MAX_NESTING = 32
"""Of one value."""


def storable(data: Json) -> Json:
    """A copy, as the store would give it back. Raises ValueError, with a clause on what is wrong."""
    try:
        encoded = json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        copy = dict(json.loads(encoded))
    except (TypeError, ValueError, RecursionError):
        raise ValueError("is not text, numbers, lists or tables.") from None
    if len(encoded) > MAX_BYTES:
        raise ValueError(f"is over {MAX_BYTES:,} bytes. Pass on a reference instead.")
    if nesting_of(copy) > MAX_NESTING + 1:
        raise ValueError(f"is nested over {MAX_NESTING} deep. Flatten it.")
    return copy


def result_in(text: str, from_function: bool) -> Any:
    """A JSON object or list stays one, for later steps to read, as does any function's value."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_constant=lambda _: None)
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
        if (from_function or nesting_of(value)) and nesting_of(value) <= MAX_NESTING:
            return value
    return text


def needs_json(value: object) -> bool:
    """Whether `result_in` would make something else of a function's value in plain text."""
    if isinstance(value, str):
        return not isinstance(read := result_in(value.strip(), True), dict | list) and read != value.strip()
    return isinstance(value, bool | int | float)
