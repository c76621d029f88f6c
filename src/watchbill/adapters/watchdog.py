"""Stops a user's guard or action that does not return. A tick that calls none sets no timer."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from datetime import datetime
from functools import partial
from types import FrameType
from typing import Any

from watchbill.engine.core import Engine, Tick
from watchbill.values import Json
from watchbill.workflows.supervision import Overran, supervisor

SHORTEST = 0.1
"""Seconds. The least that a function gets, and the pause before it is interrupted again."""


class _Interrupted(BaseException):
    """Passes an `except Exception`."""


def watched_tick(engine: Engine, now: datetime, inputs: Sequence[object]) -> Tick:
    token = supervisor.set(partial(_supervise, engine, {}))
    try:
        return engine.tick(now, inputs)
    finally:
        supervisor.reset(token)


def _supervise(
    engine: Engine, allowed: dict[int, float], function: Callable[..., Any], arguments: Json
) -> Any:
    """`allowed` has the seconds left to each function that has hung in this tick."""
    seconds = allowed.get(id(function)) or engine.view.limits.guard_timeout.total_seconds()
    has_alarm = threading.current_thread() is threading.main_thread() and (
        signal.getsignal(signal.SIGALRM) is not None  # A handler from C could not be put back.
    )
    try:
        return (_under_alarm if has_alarm else _in_thread)(partial(function, **arguments), seconds)
    except _Interrupted:
        # Or one function that hangs for a thousand instances would hold the tick for over an hour.
        allowed[id(function)] = max(seconds / 2, SHORTEST)
        name = getattr(function, "__name__", "A guard or an action")
        raise Overran(
            f"{name} did not return within {seconds:.3g} s, and was stopped.",
            remedy="Correct it, or move slow work to a call step.",
        ) from None


def _under_alarm(call: Callable[[], Any], seconds: float) -> Any:
    """The kernel's timer needs no interpreter lock, so it also ends a regular expression that holds it."""
    rung, tracer = False, sys.gettrace()

    def ring(_: int, frame: FrameType | None) -> None:
        nonlocal rung
        if frames := _frames_inside(frame):
            if rung:  # It has caught the last one, so the first line of its handler raises too.
                sys.settrace(lambda *_: None)
                for each in frames[:-1]:
                    each.f_trace = _raise_at_next_line
            rung = True
            raise _Interrupted

    # The program's own alarm is set aside meanwhile.
    (left, interval), began = signal.setitimer(signal.ITIMER_REAL, 0), time.monotonic()
    handler = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, SHORTEST)
        return _interruptible(call)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if left:
            signal.setitimer(signal.ITIMER_REAL, max(left - (time.monotonic() - began), 1e-6), interval)
        if rung:  # Whatever it made of the interruption.
            sys.settrace(tracer)
            raise _Interrupted


def _interruptible(call: Callable[[], Any]) -> Any:
    return call()


def _frames_inside(frame: FrameType | None) -> list[FrameType]:
    """Up to that of `_interruptible`. There are none once the call is over."""
    frames = []
    while frame:
        frames.append(frame)
        if frame.f_code is _interruptible.__code__:
            return frames
        frame = frame.f_back
    return []


def _raise_at_next_line(_: FrameType, event: str, __: object) -> Any:
    if event == "line":
        raise _Interrupted
    return _raise_at_next_line


def _in_thread(call: Callable[[], Any], seconds: float) -> Any:
    """Signals reach only the main thread. The call has a copy of the data, so it can be left behind."""
    outcome = Future[Any]()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            if not outcome.done():
                outcome.set_exception(error)

    thread = threading.Thread(target=copy_context().run, args=(run,), name="watchbill-guard", daemon=True)
    thread.start()
    if wait([outcome], seconds).done:
        return outcome.result()
    # It ends a loop at once, and a blocking call when that returns.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )
    raise _Interrupted
