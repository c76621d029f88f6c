"""Secrets are read when they are needed, so a renewed one works at once, and remembered for `redact`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from watchbill.values import Failure

MAX_SECRET_BYTES = 65_536

_SETTING_NAME = re.compile(
    r"(BUCKET|DIR|DISPLAY|FILE|HOME|HOST|LEVEL|MODEL?|NAME|PATH|PORT|PROFILE|PROJECT|REGION|SOCK|STAGE|USER"
    r"|VERSION|ZONE|ENV|ENVIRONMENT)$",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(r"AUTH|CRED|KEY|PASS|PWD?(\b|_)|(\b|_)PIN(\b|_)|SECRET|TOKEN", re.IGNORECASE)
_SWITCH = re.compile(r"true|false|none", re.IGNORECASE)
_PASSWORD_IN_ADDRESS = re.compile(r"://[^/\s:]*:([^/\s]+)@")


class _Scope(NamedTuple):
    variables: Mapping[str, str]
    known: set[str]


_PROCESS = _Scope(os.environ, set())
_scope = ContextVar("secrets", default=_PROCESS)


@contextmanager
def own_secrets(variables: Mapping[str, str]) -> Iterator[None]:
    """For one of many homes in a process: these stand in for the environment, and are forgotten after."""
    token = _scope.set(_Scope(variables, set()))
    try:
        yield
    finally:
        _scope.reset(token)


def environment() -> Mapping[str, str]:
    return _scope.get().variables


def read_secret(variable: str | None, file: Path | None) -> str | None:
    """The secret in the environment variable, or else in the file. None if neither is named."""
    if variable is not None:
        secret = environment().get(variable, "").strip()
        if not secret:
            raise _not_set(variable)
    elif file is not None:
        secret = _read_file(file)
    else:
        return None
    return remember(secret)


def pass_on(names: Iterable[str]) -> dict[str, str]:
    """Those of the variables that are set. The secrets among them are remembered."""
    passed = {name: environment()[name] for name in names if name in environment()}
    for name, value in passed.items():
        if _is_secret(name, value.strip()):
            remember(value.strip())
        for password in _PASSWORD_IN_ADDRESS.findall(value):
            remember(password)
    return passed


def _is_secret(name: str, value: str) -> bool:
    """In doubt it is. But blanking a switch, a region or a path would garble every text that has one."""
    is_path = value.startswith("/") and os.access(value, os.F_OK)
    if is_path or _SETTING_NAME.search(name) or _SWITCH.fullmatch(value):
        return False
    return len(value) >= (4 if _SECRET_NAME.search(name) else 8)


def remember(secret: str) -> str:
    _scope.get().known.add(secret)
    return secret


def redact(text: str) -> str:
    """Blank every secret read so far. Do this before shortening a text, or half a secret may stay."""
    # Longest first, since one secret may contain another.
    for secret in sorted(_scope.get().known, key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text


def _not_set(variable: str) -> Failure:
    if _scope.get() is not _PROCESS:
        cause = f"This home has no secret {variable if variable.isupper() else 'of that name'}."
        remedy = "Add the secret with `watchbill fleet update --secrets`."
    elif variable.isupper():
        cause = f"The environment variable {variable} is not set."
        remedy = f"Set {variable} where Watchbill runs, and restart it."
    else:  # It may be the secret itself, pasted in place of a name.
        cause = "The environment variable that the config names for this secret is not set."
        remedy = "Give the variable's name, not the secret. Set it where Watchbill runs, and restart it."
    return Failure(cause, "signed_out", remedy=remedy)


def _read_file(file: Path) -> str:
    remedy = "Put the secret alone in that file, and let your user read it."
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_SECRET_BYTES + 1)
    except OSError as error:
        raise Failure(f"Cannot read {file}: {error.strerror}.", "signed_out", remedy=remedy) from None
    secret = data.decode("utf-8-sig", errors="replace").strip()
    if not secret or len(data) > MAX_SECRET_BYTES:
        raise Failure(f"{file} is empty or larger than 64 KB.", "signed_out", remedy=remedy)
    return secret
