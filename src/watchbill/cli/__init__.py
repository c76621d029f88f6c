"""The `watchbill` command. Heavy libraries are imported inside commands, so `--help` answers quickly."""

import gc
import os
import signal
import sys
from types import FrameType

from watchbill.errors import InputError, WatchbillError
from watchbill.terminal import without_controls

YOUNG_OBJECTS = 10_000
"""Between collections. At Python's 700, they take a tenth of a start and a third of a large tick."""


def _interrupt(_: int, frame: FrameType | None) -> None:
    """SIGTERM acts like Ctrl-C, which asyncio turns into a clean stop that also ends child processes."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, frame)


def _run() -> None:
    from watchbill.cli.app import app

    try:
        try:
            app()
        finally:
            _flush()
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        sys.exit(1)
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        raise WatchbillError(
            f"{subject}{error.strerror or error}. Check the permissions, and that the disk has room."
        ) from None


def _flush() -> None:
    """Left to the interpreter's exit, a failure would be reported in its words."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def main() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    before = signal.signal(signal.SIGTERM, _interrupt)
    try:
        _run()
    except WatchbillError as error:
        print(f"watchbill: {without_controls(error)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        signal.signal(signal.SIGTERM, before)
