"""Real faults for a loaded home. Each adds what it finds to `load.broken`."""

import os
import subprocess
import time
from contextlib import contextmanager, suppress

from tests.crash.audit import committed
from tests.crash.load import WITHOUT_PRIVILEGES, Life
from tests.support.cli import COMMAND
from watchbill.store.writer import Writer


def kill_repeatedly(load, times):
    """Returns how many kills came before the service listened."""
    start_takes, during_start, before = 0, 0, []
    for _ in range(times):
        began = time.monotonic()
        with load.life() as life:
            if start_takes and load.random.random() < 0.3:
                # Most of a start is imports. The writes come at its end.
                life.settled.wait(start_takes * load.random.triangular(0, 1, 1))
            else:
                life.settled.wait()
                start_takes = time.monotonic() - began
                if load.random.random() < 0.85:
                    life.warm.wait(30)
                time.sleep(load.random.uniform(0, 1.5))
            during_start += not life.url
            if life.process.poll() is not None:
                load.broken.append(f"The service ended by itself: {life.complaints}")
        after = committed(load.home)
        if after[: len(before)] != before:
            load.broken.append(f"Committed lines changed in life {len(load.lives)}")
        before = after
    return during_start


@contextmanager
def full_disk(home):
    """`home` has a small file system to itself."""
    filler = home / "filler"
    with filler.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))
    try:
        yield
    finally:
        filler.unlink()


@contextmanager
def read_only(home):
    subprocess.run(
        ["chmod", "-R", "a-w", home], stderr=subprocess.DEVNULL, check=False
    )  # Drafts come and go.
    try:
        yield
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)


def is_plain(code, lines):
    causes = ("No space left on device", "Permission denied", "File too large")
    one_message = len(lines) == 1 and lines[0].startswith("watchbill: ")
    return code in (1, 2) and one_message and any(cause in lines[0] for cause in causes)


def strike(load, fault):
    """The fault comes under load, and lasts through the next start."""
    with load.life() as life:
        life.warm.wait(60)
        time.sleep(load.random.uniform(0, 1.5))
        assert life.process.poll() is None, f"The service did not go on: {life.complaints}"
        with fault(load.home):
            life.wait()
            load.lives.append(Life(load.home))
            for ended in load.lives[-2:]:
                if not is_plain(ended.wait(), ended.complaints):
                    load.broken.append(f"Under {fault.__name__}, the service said {ended.complaints}")


def run(home, *arguments, **options):
    """A command's exit code and the lines of its stderr."""
    argv = [*WITHOUT_PRIVILEGES, *COMMAND, "--home", home, *arguments]
    environment = os.environ | {"PYTHONUNBUFFERED": ""}  # As for most people, so output can fail late.
    options = {"stdout": subprocess.PIPE} | options
    ended = subprocess.run(argv, stderr=subprocess.PIPE, text=True, env=environment, check=False, **options)
    return ended.returncode, ended.stderr.splitlines()


def try_commands(load, fault):
    """With the service down, commands that write refuse plainly, and those that look still work."""
    home, backup = load.home, load.outside / "home.backup"
    assert run(home, "backup", backup) == (0, [])
    Writer(home).checkpoint()  # Or a commit could fit into the rest of the log's last page.
    writing = [
        *(
            ["tick"],
            ["pause", "last"],
            ["run", "last"],
            ["emit", "go"],
            ["add", "new", "on=x", "call=work:note"],
        ),
        *(["token", "add", "ben"], ["backup", home / "inside.backup"], ["restore", backup]),
        *(["move", "--export", home / "inside.move"], ["charts", "--out", home / "charts"]),
    ]
    looking = [["status"], ["brief"], ["runs"], ["why", "last"], ["token", "list"], ["backup", backup]]
    before = committed(home)
    for arguments in writing + looking:
        with fault(home):  # Anew each time: dropping an unfinished commit can free a little room.
            said = run(home, *arguments)
        if not (is_plain(*said) if arguments in writing else said == (0, [])):
            load.broken.append(f"Under {fault.__name__}, {arguments} said {said}")
    if committed(home) != before:
        load.broken.append(f"Under {fault.__name__}, commands changed the journal")
    return len(writing + looking)
