"""The command in a process of its own, forked from one that has done nothing but import the service.

Those imports are most of a start. Such a process skips the interpreter's own exit, too.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
import time

from watchbill.cli import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["watchbill.cli.app", "watchbill.service.serving", "watchbill.workflows.loading", "httpx", "jinja2"]
)
_PATH = list(sys.path)
"""Before any test has added its home."""


def _run(arguments, environment, path, log):
    gc.freeze()  # Or it would copy the memory that its collector looks at.
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv[:], sys.path[:] = ["watchbill", *arguments], path
    with log.open("ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    main()


class Forked:
    """As much of a `Popen` as the tests use. Its stdout and stderr go to `log`."""

    def __init__(self, arguments, log):
        self.args = list(map(str, arguments))
        self._process = _CONTEXT.Process(target=_run, args=(self.args, dict(os.environ), _PATH, log))
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)
