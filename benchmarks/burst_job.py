"""The function that both schedulers call. It notes when each call began, and writes out each full round."""

import itertools
import json
import os
import time
from contextlib import suppress
from pathlib import Path

JOBS = 1_000
_calls, _numbers = [], itertools.count(1)


def note(routine):
    _calls.append((routine, time.time()))
    if (number := next(_numbers)) % JOBS == 0:
        draft = Path(os.environ["BURST_FOLDER"], "round.new")
        draft.write_text(json.dumps(_calls[number - JOBS : number]))
        draft.rename(draft.with_name(f"round-{number // JOBS}.json"))


def note_if_claimed(routine, run):
    """For a round that is not timed: the run has to be on the disk before its call begins."""
    home, stored = Path(os.environ["BURST_FOLDER"]), b""
    # The logs first: one is dropped only once the checkpoint has what it held.
    for path in (*home.glob("commits/*.log"), home / "state.json"):
        with suppress(FileNotFoundError):
            stored += path.read_bytes()
    claimed = f'"run":"{run}"'.encode() in stored
    note(routine if claimed else "unclaimed")
