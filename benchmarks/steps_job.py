"""The step that both engines call. Each call adds a line to a file, and returns that line."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def _calls():
    return os.open(Path(os.environ["STEPS_FOLDER"], "calls"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def step(before):
    """`before` is the result of the workflow's previous step, or else the workflow's name."""
    result = f"{before}!"
    os.write(_calls(), f"{result}\n".encode())
    return result


def call(routine, slot, data):
    return step(data.get("second") or data.get("first") or f"{routine}@{slot}")


def call_if_stored(routine, slot, data):
    """For a round that is not timed: the previous result has to be on the disk before this step begins."""
    home, stored = Path(os.environ["STEPS_FOLDER"]), b""
    # The logs first: one is dropped only once the checkpoint has what it held.
    for path in (*home.glob("commits/*.log"), home / "state.json"):
        with suppress(FileNotFoundError):
            stored += path.read_bytes()
    before = data.get("second") or data.get("first")
    return step("unstored") if before and f'"{before}"'.encode() not in stored else call(routine, slot, data)
