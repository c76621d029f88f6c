"""The `watchbill` command, as a person uses it.

code, stdout, stderr = watchbill(home, "pause", "review")
with serving(home) as service:
    ...  # service.url, service.token, service.pid, service.kill()
"""

import io
import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from tenacity import retry, retry_if_result, stop_after_delay, wait_fixed
from typer.main import get_command

from tests.support.forking import Forked
from watchbill.cli import main
from watchbill.service import address
from watchbill.store.local import LocalStore

COMMAND = [sys.executable, "-c", "from watchbill.cli import main; main()"]
"""For a process of its own."""
may_fork = False
"""Set under pytest alone, since the benchmarks measure a start and its memory."""
_built_once = cache(get_command)
"""Typer builds every command anew for each call, which takes longer than most commands."""


class Finished(NamedTuple):
    code: int
    stdout: str
    stderr: str

    def json(self):
        assert self.code == 0, self.stderr or self.stdout
        return json.loads(self.stdout)


def watchbill(home, *arguments):
    """Runs the command in this process. With None for `home`, no `--home` is added."""
    argv = ["watchbill", *(["--home", home] if home else []), *arguments]
    stdout, stderr, code = io.StringIO(), io.StringIO(), 0
    with (
        patch("sys.argv", list(map(str, argv))),
        patch("typer.main.get_command", _built_once),
        redirect_stdout(stdout),
        redirect_stderr(stderr),
    ):
        try:
            main()
        except SystemExit as ended:
            code = ended.code or 0
    return Finished(code, stdout.getvalue(), stderr.getvalue())


@retry(retry=retry_if_result(lambda found: not found), stop=stop_after_delay(90), wait=wait_fixed(0.05))
def eventually(look):
    """The first true result of `look`, for what another process is about to do."""
    return look()


@dataclass
class Service:
    url: str
    token: str
    process: subprocess.Popen | Forked
    log: Path
    """Its stdout and stderr."""

    @property
    def pid(self):
        return self.process.pid

    def kill(self):
        """SIGKILL, as in a crash."""
        self.process.kill()
        self.process.wait()

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def serving(home, *, fresh=False):
    """A real `watchbill serve --port 0`, in a process of its own.

    `fresh` is for a test of the start or the exit itself: it gets a new interpreter in any case.
    """
    arguments, left_over = ["serve", "--port", "0", "--home", home], address.published(home)
    with tempfile.NamedTemporaryFile() as output:
        log = Path(output.name)
        if may_fork and not fresh:
            process = Forked(arguments, log)
        else:
            process = subprocess.Popen([*COMMAND, *arguments], stdout=output, stderr=output)

        def published():
            assert process.poll() is None, log.read_text()
            found = address.published(home)
            return found != left_over and found

        try:
            service = Service(eventually(published).url, address.owner_token(home), process, log)
            yield service
            service.stop()
        finally:
            process.kill()
            process.wait()


def stored(home):
    """The last commit's tick and documents."""
    return LocalStore(home, write=False).load()
