"""Every child process starts here: with few variables, in a session of its own, and under the guardian."""

import asyncio
import errno
import os
import shutil
import signal
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from contextvars import Context
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, cast

from watchbill.adapters import sessions
from watchbill.adapters.guardian import guardian
from watchbill.adapters.secrets import pass_on

INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "WATCHBILL_HOME"),
    *("LANG", "LANGUAGE", "LC_*", "SSL_CERT_DIR", "SSL_CERT_FILE", "XDG_*_HOME", "XDG_RUNTIME_DIR"),
)
"""What every child gets of the environment."""
MAX_KEPT_STDERR_BYTES = 65_536
_HOLD = ("/bin/sh", "-c", 'read -r watchbill_go && exec "$@"', "sh")
"""Holds a program back until the guardian knows of it. The shell does not interpret the arguments."""


def child_environment(pass_env: Sequence[str] = (), *, also: Sequence[str] = ()) -> dict[str, str]:
    """`INHERITED`, the patterns in `also`, and those of `pass_env` that are set."""
    patterns = (*INHERITED, *also)
    names = [name for name in os.environ if any(fnmatchcase(name, pattern) for pattern in patterns)]
    return {name: os.environ[name] for name in names} | pass_on(pass_env)


class Child(asyncio.SubprocessProtocol):
    transport: asyncio.SubprocessTransport

    def __init__(self, max_output: int, on_activity: Callable[[], None] | None) -> None:
        self.stdout, self.stderr = bytearray(), bytearray()
        """All that has not been read, and the end of the errors."""
        self.overflowed = False
        self._max_output, self._on_activity = max_output, on_activity
        self._open_outputs = {1, 2}
        self._news = asyncio.Event()

    @property
    def exited(self) -> bool:
        return self.transport.get_returncode() is not None

    @property
    def silent(self) -> bool:
        """Neither it nor a child of its own can print any more."""
        return not self._open_outputs

    @property
    def stdin(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self.transport.get_pipe_transport(0))

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            self._news.clear()
            await self._news.wait()

    async def read_line(self) -> bytes | None:
        """None once it has ended or overflowed."""
        await self.until(lambda: b"\n" in self.stdout or self.overflowed or self.silent)
        if (end := self.stdout.find(b"\n")) < 0:
            return None
        line = bytes(self.stdout[:end])
        del self.stdout[: end + 1]
        return line

    def terminate(self) -> None:
        with suppress(OSError):
            os.killpg(self.transport.get_pid(), signal.SIGTERM)

    def left_processes(self) -> bool:
        return bool(sessions.members([self.transport.get_pid()]))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr += data
            del self.stderr[:-MAX_KEPT_STDERR_BYTES]
        elif not self.overflowed:
            self.overflowed = len(self.stdout) + len(data) > self._max_output
            self.stdout += b"" if self.overflowed else data
        self._news.set()
        if self._on_activity:
            self._on_activity()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open_outputs.discard(fd)
        self._news.set()

    def process_exited(self) -> None:
        self._news.set()


@asynccontextmanager
async def running(
    argv: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    *,
    max_output: int,
    on_activity: Callable[[], None] | None = None,
    hold: bool = True,
) -> AsyncIterator[Child]:
    """Leaving the block kills the program and all that it started. Raises OSError if it cannot start.

    A program that does nothing until it gets input needs no `hold`.
    """
    _require_program(argv[0], folder, environment)
    child = Child(max_output, on_activity)
    child.transport, _ = await asyncio.get_running_loop().subprocess_exec(
        lambda: child, *(_HOLD if hold else ()), *argv, cwd=folder, env=environment, start_new_session=True
    )
    session = child.transport.get_pid()
    try:
        _for_the_process(guardian.guard, session)
        child.stdin.write(b"\n" if hold else b"")
        yield child
    finally:
        _for_the_process(sessions.kill, [session])
        _for_the_process(guardian.release, session)
        try:
            await child.until(lambda: child.exited)
        finally:
            child.transport.close()


def _for_the_process(function: Callable[[Any], None], argument: object) -> None:
    """The guardian serves every home in this process, so one home's limits on children do not apply to it."""
    Context().run(function, argument)


def _require_program(name: str, folder: Path, environment: Mapping[str, str]) -> None:
    """Behind the holding shell, a missing program would look like one that ran and failed."""
    places = [folder / place for place in ([""] if "/" in name else os.get_exec_path(environment))]
    candidates = [(place / name).absolute() for place in places]
    if not any(map(shutil.which, candidates)):
        code = errno.EACCES if any(path.exists() for path in candidates) else errno.ENOENT
        raise OSError(code, os.strerror(code))
