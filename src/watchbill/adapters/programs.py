"""The person's own programs and Python functions. Whatever they do wrong becomes a `Failure`."""

import asyncio
import inspect
import os
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import copy_context
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar, cast

from watchbill.adapters.secrets import pass_on, redact
from watchbill.importing import import_named
from watchbill.values import Failure

MAX_OUTPUT_BYTES = 1_000_000
MAX_QUOTED_CHARACTERS = 300
IDLE_THREAD_SECONDS = 60
INHERITED = (
    *("HOME", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "WATCHBILL_HOME"),
    *("LANG", "LANGUAGE", "LC_*", "SSL_CERT_DIR", "SSL_CERT_FILE", "XDG_*_HOME", "XDG_RUNTIME_DIR"),
)
"""What every child gets of the environment."""

Result = TypeVar("Result")


class CommandFailed(Failure):
    def __init__(self, cause: str, last_printed: str) -> None:
        super().__init__(cause)
        self.last_printed = last_printed
        """Not part of the cause, since it may be the start of a result."""


def child_environment(pass_env: Sequence[str] = (), *, also: Sequence[str] = ()) -> dict[str, str]:
    """`INHERITED`, the patterns in `also`, and those of `pass_env` that are set."""
    patterns = (*INHERITED, *also)
    names = [name for name in os.environ if any(fnmatchcase(name, pattern) for pattern in patterns)]
    return {name: os.environ[name] for name in names} | pass_on(pass_env)


async def run_command(
    argv: Sequence[str],
    *,
    folder: Path,
    stdin: str = "",
    on_activity: Callable[[], None] | None = None,
    pass_env: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> str:
    """The program's standard output, secrets and all. Cancelling kills the program and its children."""
    environment = {**child_environment(pass_env), **(variables or {})}
    output = _Output(on_activity)
    try:
        process, _ = await asyncio.get_running_loop().subprocess_exec(
            lambda: output, *argv, cwd=folder, env=environment, start_new_session=True
        )
    except (OSError, ValueError) as error:
        cause = f"Cannot start {argv[0]}: {last_line(str(error))}"
        raise Failure(cause, remedy="Check the command, and that its program is installed.") from None
    try:
        pipe = cast(asyncio.WriteTransport, process.get_pipe_transport(0))
        pipe.write(stdin.encode(errors="replace"))
        pipe.close()
        await output.ended_or_too_long.wait()
    finally:
        if not output.ended.is_set():
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.get_pid(), signal.SIGKILL)
        await output.exited.wait()
        process.close()
    if len(output.stdout) > MAX_OUTPUT_BYTES:
        raise Failure(f"{argv[0]} printed more than 1 MB.", remedy="Make it print less.")
    if code := process.get_returncode():
        ending = f"exited with code {code}" if code > 0 else f"was ended by signal {-code}"
        complaint = last_line(output.stderr.decode(errors="replace"))
        cause = f"{argv[0]} {ending}: {complaint}" if complaint else f"{argv[0]} {ending}."
        raise CommandFailed(cause, last_line(output.stdout.decode(errors="replace")))
    return output.stdout.decode(errors="replace")


class _Output(asyncio.SubprocessProtocol):
    def __init__(self, on_activity: Callable[[], None] | None) -> None:
        self._on_activity = on_activity
        self.stdout, self.stderr = bytearray(), bytearray()
        self.exited, self.ended, self.ended_or_too_long = asyncio.Event(), asyncio.Event(), asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.stderr += data
            del self.stderr[:-MAX_OUTPUT_BYTES]
        else:
            self.stdout += data
            if len(self.stdout) > MAX_OUTPUT_BYTES:
                self.ended_or_too_long.set()
        if self._on_activity:
            self._on_activity()

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        """The program has exited, and no child of it holds its output open."""
        self.ended.set()
        self.ended_or_too_long.set()


def resolve(reference: str | Callable[..., Any], folder: Path) -> Callable[..., Any]:
    """The function that "module:function" names. A module is imported once in a process."""
    if callable(reference):
        return reference
    remedy = f'Name it like "module:function", with the module installed or in {folder}.'
    try:
        function = import_named(reference, folder)
    except (Exception, SystemExit) as error:
        raise Failure(f"Cannot load {reference}: {_describe(error)}", remedy=remedy) from None
    if not callable(function):
        raise Failure(f"{reference} is not a function.", remedy=remedy)
    return function


async def run_call(
    reference: str | Callable[..., Any], *, folder: Path, arguments: Mapping[str, Any] | None = None
) -> Any:
    """What the function returns, given those of `arguments` that it accepts."""

    def load_and_call() -> Any:
        function = resolve(reference, folder)
        return function(**_accepted(function, arguments))

    try:
        # An import can block too. Calling an async function only makes its coroutine, which runs here.
        result = await in_thread(load_and_call)
        return await result if inspect.isawaitable(result) else result
    except Failure as failure:
        raise Failure(redact(failure.cause), failure.kind, remedy=failure.remedy, wait=failure.wait) from None
    except BaseException as error:
        if _is_our_own_ending(error):
            raise
        name = reference if isinstance(reference, str) else getattr(reference, "__name__", "The function")
        raise Failure(f"{name} raised {_describe(error)}") from None


def _is_our_own_ending(error: BaseException) -> bool:
    if isinstance(error, asyncio.CancelledError):
        task = asyncio.current_task()
        return task is not None and task.cancelling() > 0
    return isinstance(error, GeneratorExit)


def _accepted(function: Callable[..., Any], arguments: Mapping[str, Any] | None) -> Mapping[str, Any]:
    if not arguments:
        return {}
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Some built-in functions have no signature.
        return {}
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        return arguments
    names = {each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)}
    return {name: value for name, value in arguments.items() if name in names}


def _describe(error: BaseException) -> str:
    return ": ".join(filter(None, (type(error).__name__, last_line(str(error)))))


def last_line(text: str) -> str:
    line = redact(text).strip().rpartition("\n")[2][:MAX_QUOTED_CHARACTERS]
    return "".join(character if character.isprintable() else " " for character in line)


async def in_thread(function: Callable[..., Result], *args: object) -> Result:
    """Run a blocking function. Cancelling stops the wait, but a thread cannot be stopped.

    Unlike with `asyncio.to_thread`, one that hangs holds up neither other calls nor the process's exit.
    """
    future: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
    _threads.submit(partial(_settle, future, partial(copy_context().run, function, *args)))
    return await future


def _settle(future: asyncio.Future[Result], work: Callable[[], Result]) -> None:
    try:
        finish = partial(future.set_result, work())
    except StopIteration:  # An asyncio future cannot carry it, and would never finish.
        finish = partial(future.set_exception, RuntimeError("StopIteration"))
    except BaseException as error:
        finish = partial(future.set_exception, error)
    with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
        future.get_loop().call_soon_threadsafe(lambda: None if future.cancelled() else finish())


class _DaemonThreads:
    """While a job is queued, some thread is free to take it. So a job never waits for a busy thread.

    Threads are added one at a time, as each takes a job, so a burst of quick jobs needs only a few.
    """

    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._free = 0
        self._lock = threading.Lock()

    def submit(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._keep_one_free()
            self._jobs.put(job)

    def _keep_one_free(self) -> None:
        if not self._free:
            threading.Thread(target=self._work, name="watchbill-worker", daemon=True).start()
            self._free = 1

    def _work(self) -> None:
        while self._do_next_job():
            pass

    def _do_next_job(self) -> bool:
        """False once the thread has been idle for long enough to end."""
        try:
            job = self._jobs.get(timeout=IDLE_THREAD_SECONDS)
        except Empty:
            with self._lock:
                needed = not self._jobs.empty()
                self._free -= not needed
                return needed
        with self._lock, suppress(RuntimeError):  # With no thread to be had, this job must still run.
            self._free -= 1
            if not self._jobs.empty():
                self._keep_one_free()
        job()
        with self._lock:
            self._free += 1
        return True


_threads = _DaemonThreads()
