"""Kills the children of this process if it dies without doing so itself, as after `kill -9`.

The guardian is a shell that reads a pipe. When the pipe ends, it kills the sessions on the last line.
It runs only while there are children.
"""

import os
import subprocess
import sys
import threading
from contextlib import suppress

from watchbill.adapters import sessions

# The paths go by the environment, so that `pkill -f watchbill` does not take the guardian too.
_SCRIPT = 'while read -r line; do last=$line; done; [ -z "$last" ] || exec "$PYTHON" -I -S "$SCRIPT" $last'


class Guardian:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
        self._sessions: set[int] = set()
        self._lock = threading.Lock()

    def guard(self, session: int) -> None:
        with self._lock:
            self._sessions.add(session)
            self._tell()

    def release(self, session: int) -> None:
        with self._lock, suppress(OSError):
            self._sessions.discard(session)
            self._tell() if self._sessions else self._dismiss()

    def _tell(self) -> None:
        if self.process is None or self.process.poll() is not None:
            self._dismiss()
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env={"PATH": os.defpath, "PYTHON": sys.executable, "SCRIPT": sessions.__file__},
                start_new_session=True,
            )
        assert self.process.stdin
        self.process.stdin.write(" ".join(map(str, self._sessions)).encode() + b"\n")

    def let_go_of_pipe(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def _dismiss(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.let_go_of_pipe()
        self.process = None


guardian = Guardian()
# A fork by the user's code, as `multiprocessing` makes, would keep the pipe open.
os.register_at_fork(after_in_child=guardian.let_go_of_pipe)
