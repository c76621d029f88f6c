"""The person's own programs and Python functions. Whatever they do wrong becomes a `Failure`."""

import asyncio
import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from watchbill.adapters.children import Child, child_environment, running
from watchbill.adapters.secrets import redact
from watchbill.adapters.threads import in_thread as in_thread
from watchbill.importing import import_named
from watchbill.terminal import as_shown
from watchbill.values import Failure

log = logging.getLogger("watchbill")

MAX_OUTPUT_BYTES = 1_000_000
MAX_QUOTED_CHARACTERS = 300
MAX_EXCERPT_CHARACTERS = 1_000
LINGER_SECONDS = 2.0
"""What a program leaves in the background may go on for this long, as a `tee` needs to."""


class CommandFailed(Failure):
    """The cause quotes nothing of the output, which may be a token or the start of a result."""

    def __init__(self, ending: str, output: str, errors: str) -> None:
        complaint = last_line(errors)
        super().__init__(f"{ending}: {complaint}" if complaint else f"{ending}.")
        self.ending, self.output, self.errors = ending, output, errors
        self.last_printed = last_line(output)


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
    try:
        async with running(
            argv, folder, environment, max_output=MAX_OUTPUT_BYTES, on_activity=on_activity
        ) as child:
            child.stdin.write(stdin.encode(errors="replace"))
            child.stdin.close()
            await child.until(lambda: child.exited or child.overflowed)
            await _let_linger(child, argv[0])
    except (OSError, ValueError) as error:
        cause = f"Cannot start {argv[0]}: {last_line(getattr(error, 'strerror', None) or str(error))}."
        raise Failure(cause, remedy="Check the command, and that its program is installed.") from None
    if child.overflowed:
        raise Failure(f"{argv[0]} printed more than 1 MB.", remedy="Make it print less.")
    output = as_shown(child.stdout.decode(errors="replace"))
    if code := child.transport.get_returncode():
        ending = f"exited with code {code}" if code > 0 else f"was ended by signal {-code}"
        raise CommandFailed(f"{argv[0]} {ending}", output, as_shown(child.stderr.decode(errors="replace")))
    return output


async def _let_linger(child: Child, program: str) -> None:
    # Counted in rounds, so that a busy event loop cannot use up the time before the output is read.
    for _ in range(20):
        with suppress(TimeoutError):
            async with asyncio.timeout(LINGER_SECONDS / 20):
                await child.until(lambda: child.silent or child.overflowed)
                if child.overflowed or not child.left_processes():
                    return
                await asyncio.sleep(LINGER_SECONDS)
    if child.left_processes():
        cause = f"{program} left processes running, which were killed."
        log.warning("processes_killed", extra={"fields": {"cause": cause}})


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

    name = reference if isinstance(reference, str) else getattr(reference, "__name__", "The function")
    try:
        # An import can block too. Calling an async function only makes its coroutine, which runs here.
        result = await in_thread(
            load_and_call, work=(folder, reference if isinstance(reference, str) else id(reference))
        )
        return await result if inspect.isawaitable(result) else result
    except Failure as failure:
        cause, remedy = redact(failure.cause), redact(failure.remedy)
        raise Failure(cause, failure.kind, remedy=remedy, wait=failure.wait) from None
    except BaseException as error:
        if _is_our_own_ending(error):
            raise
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


def excerpt(text: str) -> str:
    """All of a short text, and the two ends of a long one."""
    text, half = redact(text).strip(), MAX_EXCERPT_CHARACTERS // 2
    return text if len(text) <= MAX_EXCERPT_CHARACTERS else f"{text[:half]}\n…\n{text[-half:]}"


def last_line(text: str) -> str:
    line = redact(as_shown(text)).strip().rpartition("\n")[2][:MAX_QUOTED_CHARACTERS]
    return "".join(character if character.isprintable() else " " for character in line)
