"""Finds and kills the processes of a session, whatever process groups they have moved to.

The guardian runs this file as a script, so it imports only the standard library.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc/self")


def members(sessions: Collection[int]) -> set[int]:
    found = set()
    for pid in _all_pids():
        with suppress(OSError):
            if os.getsid(pid) in sessions and not _is_zombie(pid):
                found.add(pid)
    return found


def kill(sessions: Collection[int]) -> None:
    for leader in sessions:  # The whole group at once, so that a script cannot go on to its next line.
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    killed: set[int] = set()
    while left := members(sessions) - killed:
        killed |= left
        for pid in left:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)


def _is_zombie(pid: int) -> bool:
    """In a container with no init, nobody clears them away."""
    return PROC.exists() and b"\nState:\tZ" in (PROC.parent / str(pid) / "status").read_bytes()


def _all_pids() -> list[int]:
    try:
        if PROC.exists():
            names = [entry.name for entry in os.scandir(PROC.parent)]
        else:
            names = subprocess.run(["ps", "-A", "-o", "pid="], capture_output=True, text=True).stdout.split()
    except OSError:
        return []
    return [int(name) for name in names if name.isdigit()]


if __name__ == "__main__":
    kill([int(session) for session in sys.argv[1:]])
