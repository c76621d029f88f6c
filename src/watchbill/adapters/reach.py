"""Restricts the network addresses that a home may contact, whichever library opens the connection.

An audit hook sees the very address that a socket is about to connect to. So it comes after name resolution
and every redirect, and no second lookup can differ. Tasks and `in_thread` carry the guard along.

An adapter must therefore connect through Python's sockets, share no connection between homes, and start
children with `python_module`. Any other child is refused.
"""

import errno
import logging
import os
import runpy
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.request import getproxies

from watchbill.adapters.addresses import Allowed
from watchbill.values import Failure

log = logging.getLogger("watchbill")

# -P keeps modules in the working folder from being imported.
_GUARDED_PYTHON = (sys.executable, "-P", "-c", "from watchbill.adapters.reach import child; child()")
_SENDS = frozenset(("socket.connect", "socket.sendto", "socket.sendmsg"))
_STARTS = frozenset(("subprocess.Popen", "os.posix_spawn", "os.exec", "os.spawn", "os.system", "os.fork"))
_NOT_PUBLIC = "Its address is loopback or private, which this hosted home may not contact."
_NO_CHILD = "It needs a program that a hosted home may not start."


@dataclass
class _Guard:
    allowed: Allowed
    home: str
    refusal: str = ""
    """Why the latest try was stopped. A name may have another address, which is then tried."""


_guard: ContextVar[_Guard] = ContextVar("reach")
_in_child: _Guard | None = None


@contextmanager
def guarded(allowed: Allowed, home: str = "") -> Iterator[None]:
    _prepare_process()
    token = _guard.set(_Guard(allowed, home))
    try:
        yield
    finally:
        _guard.reset(token)


def explained(failure: Failure) -> Failure:
    """Libraries take a refusal for a server that is down. The address itself is only for the operator."""
    guard = _guard.get(_in_child)
    if not (guard and guard.refusal):
        return failure
    cause, guard.refusal = f"{failure.cause} {guard.refusal}", ""
    return Failure(cause, failure.kind, remedy="Use a public address, or ask the operator to allow this one.")


def python_module(module: str) -> tuple[str, ...]:
    """The command that runs `module` in a child, under the same guard as the caller."""
    if guard := _guard.get(_in_child):
        return (*_GUARDED_PYTHON, guard.allowed.text, module)
    return (sys.executable, "-P", "-m", module)


def child() -> None:
    global _in_child
    _, allowed, module = sys.argv
    _in_child = _Guard(Allowed.parse(allowed), "")
    _prepare_process()
    os.environ["NETRC"] = os.devnull  # Or `requests` would sign in with the worker's own passwords.
    runpy.run_module(module, run_name="__main__")


def _prepare_process() -> None:
    _install_hook()
    # A proxy would make the connection, out of the hook's sight. Libraries have no narrower switch.
    if getproxies().keys() - {"no"} and os.environ.get("no_proxy") != "*":
        os.environ["no_proxy"] = "*"
        log.warning("proxy_ignored", extra={"fields": {"cause": "Hosted homes connect directly."}})


@cache
def _install_hook() -> None:
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if (event not in _SENDS and event not in _STARTS) or not (guard := _guard.get(_in_child)):
        return
    if event in _STARTS:
        command = arguments[1] if len(arguments) > 1 else None
        if isinstance(command, list | tuple) and tuple(command[: len(_GUARDED_PYTHON)]) == _GUARDED_PYTHON:
            return
        guard.refusal = _NO_CHILD
    else:
        opened, address = arguments
        if address is None:  # To the peer, which was judged when it was connected.
            return
        if opened.family in (socket.AF_INET, socket.AF_INET6) and guard.allowed.permits(
            str(address[0]), address[1]
        ):
            guard.refusal = ""
            return
        guard.refusal = _NOT_PUBLIC
        log.warning("address_refused", extra={"fields": {"home": guard.home, "address": str(address)}})
    raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
