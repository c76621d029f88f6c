"""Guards and actions, from the library's restricted expressions or from the user's own functions."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from statemachine.spec_parser import parse_expr

from watchbill.spelling import suggestion
from watchbill.values import Json
from watchbill.workflows.supervision import supervisor

MAX_LENGTH = 500
_OPERATORS = {"==": "is", "!=": "is_not", "<=": "at_most", ">=": "at_least", "<": "under", ">": "over"}
_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')""", re.DOTALL)
_AS_PYTHON = {
    "true": "True",
    "false": "False",
    "null": "None",
    "===": "==",
    "!==": "!=",
    "&&": " and ",
    "||": " or ",
    "\n": " ",
}
_ECMASCRIPT = re.compile(r"(?<![\w.])(?:true|false|null)\b|[=!]==|&&|\|\||\n")
_SYMBOL = re.compile("|".join(_OPERATORS))


@dataclass(frozen=True, slots=True)
class Scope:
    """All that a guard or an action may see."""

    data: Json
    now: datetime


Evaluate = Callable[[Scope], Any]


class _Fields(dict[str, Any]):
    """A table whose keys also read as attributes. One that is missing is None."""

    def __getattribute__(self, key: str) -> Any:
        return super().__getattribute__(key) if key.startswith("_") else _readable(dict.get(self, key))

    def __getitem__(self, key: str) -> Any:
        return _readable(dict.get(self, key))


def _readable(value: Any) -> Any:
    if isinstance(value, list):
        return [_readable(item) for item in value]
    return _Fields(value) if type(value) is dict else value


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: plain(item) for key, item in dict.items(value)}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def from_function(function: Callable[..., Any]) -> Evaluate:
    """It gets `data` and `now`, if it takes them. Raises ValueError."""
    parameters = inspect.signature(function).parameters.values()
    name = getattr(function, "__name__", "the function")
    if inspect.iscoroutinefunction(function):
        raise ValueError(f"{name} is async. Guards and actions do no I/O: use a call step.")
    wanted = [each.name for each in parameters if each.name in ("data", "now")]
    for each in parameters:
        optional = each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        if each.name not in wanted and not optional:
            raise ValueError(f"{name} takes {each.name}. It can take only data and now.")
    return lambda scope: supervisor.get()(function, {each: getattr(scope, each) for each in wanted})


def from_text(text: str, names: set[str], methods: Mapping[str, Callable[..., Any]]) -> Evaluate:
    """Raises ValueError."""

    def variable(name: str) -> Callable[..., Any]:
        if name in methods:
            method = from_function(methods[name])
            return lambda scope: method(scope)
        if name not in names:
            raise NameError(
                f"there is no guard or data {name!r}. {suggestion(name, sorted(names | {*methods}))}"
            )
        return lambda scope: _readable(scope.data.get(name))

    if len(text) > MAX_LENGTH:
        raise ValueError(f"an expression is over {MAX_LENGTH} characters. Work it out in a call step.")
    # Quoted text is at the odd places, and stays as it is written.
    pieces = _QUOTED.split(text)
    code = " ".join(pieces[::2])
    if day := re.search(r"\b\d{4}-\d\d-\d\d\b", code):
        raise ValueError(f"{day[0]} would be a subtraction. Put a date in quotes, inside the expression.")
    pieces[::2] = (_ECMASCRIPT.sub(lambda found: _AS_PYTHON[found[0]], piece) for piece in pieces[::2])
    try:
        if re.search(r"\bIn\s*\(", code, re.IGNORECASE):
            raise SyntaxError
        expression = parse_expr("".join(pieces).strip(), variable)
    except NameError as error:
        raise ValueError(str(error)) from None
    except (ValueError, SyntaxError, KeyError, RecursionError, MemoryError):
        raise ValueError(
            f"{text!r} is not an expression that is allowed. Use names, fields, numbers, quoted text, "
            "comparisons, arithmetic, and, or and not."
        ) from None
    return lambda scope: expression(scope=scope)


def name_for(text: str) -> str:
    """`reminders < 2` is drawn and journaled as `reminders_under_2`."""
    words = re.findall(r"[A-Za-z0-9_]+", _SYMBOL.sub(lambda found: f" {_OPERATORS[found[0]]} ", text))
    name = "_".join(words)[:60].strip("_")
    return name if name[:1].isalpha() else f"holds_{name}"
