"""The kinds of value that config keys take."""

import re
from collections.abc import Callable
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    StringConstraints,
    ValidationInfo,
)

from watchbill.times import parsing, wording
from watchbill.times.cron import parse_cron


class Section(BaseModel):
    """A table of the file. Unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True, allow_inf_nan=False)

    def one_of(self, what: str, *keys: str) -> str:
        """The one of these keys that is set."""
        given = [key for key in keys if getattr(self, key) is not None]
        if len(given) != 1:
            found = f"has both {given[0]} and {given[1]}" if given else f"has no {what}"
            raise ValueError(f"{found}. Give exactly one of: {', '.join(keys)}.")
        return given[0]


def parse_id(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", text):
        raise ValueError(f"{text!r} is not a valid id. Use 1 to 64 letters, digits, '-' and '_'.")
    return text


def parse_event_name(text: str) -> str:
    if not re.fullmatch(r"[\w.:-]{1,128}", text):
        raise ValueError(f"{text!r} is not an event name. Use up to 128 letters, digits and '-_.:'.")
    return text


def beside_file(value: object, info: ValidationInfo) -> Path:
    text = str(value).strip()
    if not isinstance(value, str | Path) or not text or "\0" in text:
        raise ValueError('is not a path. Write it like "notes/today.md" or "~/Mail".')
    try:
        return Path((info.context or {}).get("folder", ""), Path(text).expanduser())
    except RuntimeError:
        raise ValueError(
            'starts in an unknown home folder. Start it with "~/", or give it in full.'
        ) from None


def _reference(value: object) -> "str | Callable[..., Any]":
    if callable(value):
        return value
    if not isinstance(value, str) or not re.fullmatch(r"[\w.]+:[\w.]+", value.strip()):
        # The value is not quoted back: it may be an address with a password.
        raise ValueError('does not name a Python function. Write it like "module:function".')
    return value.strip()


def _ingest_gate(value: object) -> "str | Callable[..., Any]":
    if str(value).strip().lower() == "builtin":
        return "builtin"
    try:
        return _reference(value)
    except ValueError:
        raise ValueError('is not a gate. Write "builtin", or name your own like "module:function".') from None


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("is true or false, not a number. Give a number, or remove the key.")
    return value


def _supplied(value: object) -> Any:
    return _reference(value) if isinstance(value, str | int | float | list | dict) else value


def _argv(value: object) -> object:
    if isinstance(value, str):
        raise ValueError('is one string, but no shell is used. List the arguments, like ["df", "-h"].')
    return value


def url_of(*schemes: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        # The value is not quoted back, as urllib's errors would: it may hold a secret.
        try:
            parts = urlsplit(text)
            _ = parts.port
        except ValueError:
            raise ValueError(
                "has a malformed host or port. Correct it, and leave out any password."
            ) from None
        if parts.scheme not in schemes or not parts.hostname:
            raise ValueError(f"is not an address. Start it with {' or '.join(f'{s}://' for s in schemes)}.")
        if parts.password:
            raise ValueError("holds a password. Take it out, and name an environment variable or a file.")
        return text

    return check


def _variable(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", text):
        raise ValueError("is not the name of an environment variable. Give the name, not the secret.")
    return text


AnyCase = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
NotASwitch = BeforeValidator(_not_a_switch)
OneOrMany = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)

Id = Annotated[str, AfterValidator(parse_id)]
EventName = Annotated[str, AfterValidator(parse_event_name)]
Cron = Annotated[str, AfterValidator(parse_cron)]
Duration = Annotated[timedelta, PlainValidator(parsing.parse_duration), PlainSerializer(wording.duration)]
Moment = Annotated[datetime, PlainValidator(parsing.parse_moment), PlainSerializer(datetime.isoformat)]
TimeOfDay = Annotated[time, PlainValidator(parsing.parse_time_of_day), PlainSerializer(time.isoformat)]
Hours = Annotated[parsing.Window, PlainValidator(parsing.Window.parse), PlainSerializer(lambda it: str(it))]
Zone = Annotated[str, PlainValidator(parsing.parse_zone)]
FilePath = Annotated[Path, BeforeValidator(beside_file)]
Reference = Annotated[str | Callable[..., Any], PlainValidator(_reference), PlainSerializer(lambda it: it)]
"""A Python callable: "module:function" in a file, or the callable itself in a program."""
IngestGate = Annotated[str | Callable[..., Any], PlainValidator(_ingest_gate), PlainSerializer(lambda it: it)]
Supplied = Annotated[Any, PlainValidator(_supplied), PlainSerializer(lambda it: it)]
"""The user's own adapter: "module:name" in a file, or the object itself in a program."""
Argument = Annotated[str, StringConstraints(strip_whitespace=False)]
Argv = Annotated[tuple[Argument, ...], BeforeValidator(_argv), Field(min_length=1)]
Count = Annotated[int, Field(ge=1), NotASwitch]
Dollars = Annotated[float, Field(ge=0), NotASwitch]
WebAddress = Annotated[str, AfterValidator(url_of("https", "http"))]
Variable = Annotated[str, AfterValidator(_variable)]
Variables = Annotated[tuple[Variable, ...], OneOrMany]
Names = Annotated[tuple[str, ...], OneOrMany]
Period = Annotated[timedelta, PlainValidator(parsing.parse_period), PlainSerializer(wording.duration)]
