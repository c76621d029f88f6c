"""Compares what a home stored with what was recorded outside it."""

import json
import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta

from tests.crash.load import Life
from tests.support.cli import eventually
from watchbill.store.layout import LINE_FOLDERS
from watchbill.store.local import LocalStore

PERIODS = {"last": 1, "all": 1, "queue": 2, "act": 1, "review": 1}


def committed(home):
    """The journal, oldest first."""
    return list(LocalStore(home, write=False).journal())[::-1]


def wind_down(load):
    """One undisturbed life, in which what is owed gets done. Returns the brief's mail."""
    load.lives.append(life := Life(load.home))
    try:
        life.settled.wait()
        assert life.url, life.complaints
        with load.client(life) as api:
            load.compare_routines(api)
            api.post("/routines/watch/run", json={"wait": True}).raise_for_status()

            def at_rest():
                tables = LocalStore(load.home, write=False).load().tables
                for waiting in api.get("/approvals").json():
                    api.post(f"/approvals/{waiting['ref']}/deny")
                return not (
                    tables.get("runs")
                    or tables.get("deliveries")
                    or tables["routines"]["command"].get("events")
                )

            for name in PERIODS:
                api.post(f"/routines/{name}/pause").raise_for_status()
            eventually(at_rest)
            shown = [row["item"] for row in api.get("/brief").json()["important"]]
        life.process.terminate()
        assert life.wait() == 0, life.complaints
        return shown
    finally:
        life.process.kill()


def audit(load):
    """What was broken, and how much there was to break."""
    shown, journal = wind_down(load), committed(load.home)
    ended = {it["run"]: it for it in journal if it["type"] == "run_ended"}
    checks = (_runs(load, journal, ended), _slots(load, journal), _writes(load, journal, ended))
    broken = [
        *load.broken,
        *_files(load.home),
        *(it for check in checks for it in check),
        *_promises(load, journal, ended, shown),
    ]
    calls = Counter(it["run"] for it in load.recorded("calls"))
    return broken, {
        "ticks": journal[-1]["tick"],
        "runs": len(ended),
        "calls": len(calls),
        "calls picked up": sum(times > 1 for times in calls.values()),
        "runs failed": dict(Counter(it["cause"] for it in ended.values() if "cause" in it)),
        "commands": len(load.recorded("commands")),
        "writing calls": len(load.recorded("writes")),
        "mails": len(load.mails),
        "messages": len({it["id"] for it in load.messages}),
        "messages sent again": len(load.messages) - len({it["id"] for it in load.messages}),
        "acknowledged": dict(load.acknowledged),
    }


def _files(home):
    """What a person reads in the files is what was committed, each line once."""
    paths = (path for folder in LINE_FOLDERS for path in sorted(home.glob(f"{folder}/*.jsonl")))
    written = [json.loads(row) for path in paths for row in path.read_bytes().splitlines()]
    if written != list(LocalStore(home, write=False).all_lines()):
        yield "The files of journal, history and threads differ from the commits"


def _seconds(record):
    return datetime.fromisoformat(record["at"]).timestamp()


def _repeated(items):
    return [item for item, times in Counter(items).items() if times > 1]


def _runs(load, journal, ended):
    for kind in ("run_started", "run_ended"):
        stored = [it["run"] for it in journal if it["type"] == kind]
        logged = [it["run"] for life in load.lives for it in life.log if it["event"] == kind]
        yield from (f"{run} has {kind} twice" for run in _repeated(stored) + _repeated(logged))
        yield from (f"{kind} of {run} was logged, then lost" for run in set(logged) - set(stored))
        yield from (f"{run} never ended" for run in set(stored) - ended.keys())
    history = [it["run"] for it in LocalStore(load.home, write=False).history() if it["type"] == "run"]
    if sorted(history) != sorted(ended):
        yield "The history and the journal disagree on the runs"
    attempts = defaultdict(list)
    for call in load.recorded("calls"):
        attempts[call["run"]].append(call)
    for run, calls in attempts.items():
        if run not in ended:
            yield f"{run} was called, but never stored"
        elif calls[-1]["at"] > _seconds(ended[run]):
            yield f"{run} was called after its end"
        if len(calls) > 2 or _repeated(it["pid"] for it in calls):
            yield f"{run} was called more often than one pick-up explains"
    for run, end in ended.items():
        if end["routine"] in ("last", "all", "queue") and "cause" not in end and run not in attempts:
            yield f"{run} succeeded without its call"


def _slots(load, journal):
    """Each slot of a routine's grid, up to its pause, is one run or one skip."""
    routines = LocalStore(load.home, write=False).load().tables["routines"]
    for name, seconds in PERIODS.items():
        own = [it for it in journal if it.get("routine") == name]
        paused = next(it["at"] for it in own if it.get("event") == "pause")
        span = datetime.fromisoformat(paused) - datetime.fromisoformat(routines[name]["created"])
        due = span // timedelta(seconds=seconds)
        met = sum(it.get("slots", 1) for it in own if it["type"] in ("run_started", "skip"))
        if met not in (due - 1, due):  # The pause may share its tick with the last slot.
            yield f"{name} had {due} slots, and {met} runs and skips"


def _writes(load, journal, ended):
    written = [it["text"] for it in load.recorded("writes")]
    yield from (f"{text} was written twice" for text in _repeated(written))
    unasked = {text for text in written if text.startswith("review")} - load.approvals_sent
    yield from (f"{text} was written without approval" for text in unasked)
    attempts = Counter(it["run"] for it in journal if it["type"] == "tool_call" and it["result"] == "ran")
    yield from (f"{run} wrote twice" for run, times in attempts.items() if times > 1)
    decided = {it["ref"] for it in journal if it["type"] == "decision"}
    yield from (f"The decision on {ref} was lost" for ref in load.decided - decided)
    for ref, text in load.approved:
        run = ref.split(":")[1]
        if text not in written and f"run:{run}:2" not in decided and "cause" not in ended[run]:
            yield f"{text} was approved, and neither written nor asked about again"


def _promises(load, journal, ended, shown):
    if sorted(shown) != sorted(load.mails):
        yield f"The brief lacks {set(load.mails) - set(shown)}, and repeats {_repeated(shown)}"
    sorted_mail = (it["item"] for it in journal if it.get("chart") == "mail" and it["from"] == "arrived")
    yield from (f"{item} was sorted twice" for item in _repeated(sorted_mail))
    handled = set(re.findall(r"event-\d+", json.dumps(load.recorded("commands"))))
    starts = [it for it in journal if it["type"] == "run_started" and it["routine"] == "command"]
    for event, sent in load.events:
        # A run that two kills cut off fails, and takes its events with it.
        its_run = next((it["run"] for it in starts if _seconds(it) >= sent), None)
        if event not in handled and "cause" not in ended.get(its_run, {}):
            yield f"No command got the acknowledged {event}"
    for text, keys in _keys_by_text(load.messages).items():
        if text.startswith("Did ") and len(keys) > 1:
            yield f"{text!r} was sent under several keys"
    received = {it["text"] for it in load.messages}
    for run, end in ended.items():
        if end["routine"] in ("last", "all", "queue") and "cause" not in end and f"Did {run}" not in received:
            yield f"The message of {run} never arrived"
    yield from (f"The log has {it}" for life in load.lives for it in life.log if "stack" in it)


def _keys_by_text(messages):
    keys = defaultdict(set)
    for message in messages:
        keys[message["text"]].add(message["id"])
    return keys
