"""Refuses arguments that are not JSON values, before they can stop the engine."""

import json
from dataclasses import fields
from datetime import timedelta
from typing import Any

from pydantic import TypeAdapter, ValidationError

from watchbill.errors import InputError


def plain(command: Any) -> object:
    """A copy of an engine's input that shares nothing with the caller, and that the store can hold."""
    given = {field.name: getattr(command, field.name) for field in fields(command)}
    try:
        copied = {
            name: value if isinstance(value, timedelta) else _copy(value) for name, value in given.items()
        }
        return TypeAdapter(type(command)).validate_python(copied)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise InputError(f"{error['loc'][0]}: {error['msg']}.") from None
    except (TypeError, ValueError, RecursionError):
        raise InputError("An argument is not JSON. Use only text, finite numbers, lists and dicts.") from None


def _copy(value: object) -> object:
    return json.loads(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
