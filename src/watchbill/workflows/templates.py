"""`{name}` and `{name.field}` in a step's content, and the moment that a wait's content means."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Any

from watchbill.times.parsing import after_duration, in_utc, next_time_of_day, parse_moment, parse_time_of_day
from watchbill.values import Failure, Json

_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*(?:\.\w+)*)\}")


def names_in(template: str) -> set[str]:
    return {path.partition(".")[0] for path in _PLACEHOLDER.findall(template)}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def fill(template: str, data: Json, show: Callable[[Any], str] = as_text) -> str:
    """Values are put in once, so braces inside them stay text."""

    def look_up(placeholder: re.Match[str]) -> str:
        value: Any = data
        for key in placeholder[1].split("."):
            if not isinstance(value, dict) or key not in value:
                raise Failure(
                    f"{placeholder[0]} has no value.", remedy="Check the chart, and the event's data."
                )
            value = value[key]
        return show(value)

    return _PLACEHOLDER.sub(look_up, template)


def fill_arguments(arguments: tuple[str, ...], data: Json) -> tuple[str, ...]:
    filled = tuple(fill(argument, data) for argument in arguments)
    for index, (written, argument) in enumerate(zip(arguments, filled, strict=True)):
        if argument.startswith("-") and not written.startswith("-") and "--" not in arguments[:index]:
            raise Failure(
                f"The value of {written} starts with '-', so {arguments[0]} could take it for an option.",
                remedy="Put -- before it.",
            )
    return filled


def moment_of(text: str, now: datetime, zone: tzinfo) -> datetime:
    """Raises ValueError. A time of day needs a colon, "am" or "pm", since "9h" is a duration."""
    with suppress(ValueError):
        if re.search(r":|[ap]\.?m", text, re.IGNORECASE):
            return next_time_of_day(parse_time_of_day(text), zone, now)
    with suppress(ValueError):
        return in_utc(parse_moment(text), zone)
    with suppress(ValueError):
        return after_duration(text, now, zone)
    raise ValueError('is not a time to wait for. Write it like "3 days", "09:00" or "2027-03-01 09:00".')
