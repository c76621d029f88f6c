"""Settings of the interpreter, for a process that is the service and nothing else."""

import gc
import resource
import sys
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager, suppress

from watchbill.adapters.spool import Spool

OPEN_FILES = 8_192
"""A commit must be able to open its files beside every connection and child. macOS starts at 256."""
LAST_WRITE_SECONDS = 2.0


def dedicate_process() -> None:
    """Call it once the service's modules are imported."""
    gc.collect()
    gc.freeze()  # Modules, charts and schemas stay for good, so no later collection need walk them.
    # httpx does without its command-line client if that cannot be imported. It would load Rich and Pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if most == resource.RLIM_INFINITY else min(OPEN_FILES, most)
    if 0 <= allowed < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


@contextmanager
def spooled_output() -> Iterator[None]:
    """Nothing that is printed or logged waits for the reader of stdout or stderr."""
    before = sys.stdout, sys.stderr
    spools = []
    for name in ("stdout", "stderr"):
        with suppress(AttributeError, OSError):  # It is closed, or not a file.
            spools.append(spool := Spool(getattr(sys, name)))
            setattr(sys, name, spool)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = before
        wait([spool.write_surely("") for spool in spools], LAST_WRITE_SECONDS)
