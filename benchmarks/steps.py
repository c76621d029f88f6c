"""1,000 workflows of three steps that fall due at one instant, in `watchbill serve` and in DBOS on SQLite.

Each engine has a process of its own, and calls the same function. A round lasts from the due instant until
the last workflow's end is committed. Then the process is killed, and its files must hold every step's result.
Run `python -m benchmarks.steps`.
"""

import multiprocessing
import os
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

from benchmarks import report, steps_job
from tests.support.cli import serving
from watchbill.store.local import LocalStore

WORKFLOWS, STEPS, ROUNDS = 1_000, 3, 3
DBOS_THREADS = (1, 4, None)
"""None is its default, a thread for each workflow."""
CHART = """
states:
  first:
    invoke: {type: call, content: "benchmarks.steps_job:FUNCTION"}
    transitions: [{event: done, target: second}]
  second:
    invoke: {type: call, content: "benchmarks.steps_job:FUNCTION"}
    transitions: [{event: done, target: third}]
  third:
    invoke: {type: call, content: "benchmarks.steps_job:FUNCTION"}
    transitions: [{event: done, target: end}]
  end: {final: true}
"""


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, STEPS_FOLDER=folder):
        yield Path(folder)


def check(folder, results, workflows):
    """Each workflow took its steps once and in order, and the results that were stored are theirs."""
    calls = (folder / "calls").read_text().splitlines()
    by_workflow = {}
    for call in calls:
        by_workflow.setdefault(call.rstrip("!"), []).append(call.count("!"))
    assert list(by_workflow.values()) == [[1, 2, 3]] * workflows, "A step was left out, or ran twice."
    assert sorted(results) == sorted(calls), "A result was not stored."


def last_ending(log, endings):
    """When the service logged the last of that many more endings of runs, which it does after the commit."""
    line, deadline = "", time.monotonic() + 120
    while time.monotonic() < deadline:
        line += log.readline()
        if not line.endswith("\n"):
            time.sleep(0.2)
            continue
        if not (endings := endings - (" run_ended " in line)):
            return datetime.fromisoformat(line.split()[0]).timestamp()
        line = ""
    raise TimeoutError(f"{endings} runs did not end.")


def watchbill(function="call", workflows=WORKFLOWS, lead=20):
    """The seconds that one round took, and the processor's. Each workflow is a routine of its own."""
    with scratch() as home:
        (home / "three.yaml").write_text(CHART.replace("FUNCTION", function))
        due = round(time.time()) + lead
        declared = f'{{ at = "{datetime.fromtimestamp(due, UTC).isoformat()}", workflow = "three.yaml" }}'
        routines = (f"routines.flow-{number} = {declared}" for number in range(workflows))
        (home / "watchbill.toml").write_text("\n".join(routines))
        with serving(home) as service, service.log.open() as log:
            assert time.time() < due - 0.1, "The service was not up in time."
            time.sleep(due - time.time() - 0.1)
            before = report.processor_seconds(service.pid)
            ended = last_ending(log, workflows * (STEPS + 1))
            processor = report.processor_seconds(service.pid) - before
            service.kill()
        with closing(LocalStore(home, write=False)) as store:
            runs = [line for line in store.history() if line["type"] == "run"]
        assert [run["outcome"] for run in runs if run["kind"] == "workflow"] == ["quiet"] * workflows
        check(home, [run["text"] for run in runs if run["kind"] == "step"], workflows)
        return ended - due, processor


def _run_dbos(database, threads, times):
    from dbos import DBOS

    config = {"name": "steps", "system_database_url": f"sqlite:///{database}", "log_level": "ERROR"}
    DBOS(config=config | ({"max_executor_threads": threads} if threads else {}))
    step = DBOS.step()(steps_job.step)

    @DBOS.workflow()
    def three(name):
        return step(step(step(name)))

    DBOS.launch()
    due, before = time.time(), time.process_time()
    for handle in [DBOS.start_workflow(three, f"flow-{number}") for number in range(WORKFLOWS)]:
        handle.get_result()
    times.put((time.time() - due, time.process_time() - before))
    time.sleep(3_600)


def dbos(journal_mode, threads):
    from dbos._serialization import DefaultSerializer

    processes = multiprocessing.get_context("spawn")
    with scratch() as folder:
        database, times = folder / "dbos.sqlite", processes.Queue()
        with closing(sqlite3.connect(database)) as connection:
            connection.execute(f"PRAGMA journal_mode={journal_mode}")
        process = processes.Process(target=_run_dbos, args=(database, threads, times))
        process.start()
        try:
            taken = times.get(timeout=600)
        finally:
            process.kill()
            process.join()
        with closing(sqlite3.connect(database)) as connection:
            assert connection.execute("PRAGMA journal_mode").fetchone() == (journal_mode.lower(),)
            endings = connection.execute("SELECT status FROM workflow_status").fetchall()
            outputs = connection.execute("SELECT output FROM operation_outputs").fetchall()
        assert endings == [("SUCCESS",)] * WORKFLOWS
        check(folder, [DefaultSerializer().deserialize(output) for (output,) in outputs], WORKFLOWS)
        return taken


def best_dbos(journal_mode):
    """With the number of threads that was fastest in a first round."""
    first = {threads: dbos(journal_mode, threads) for threads in DBOS_THREADS}
    threads = min(first, key=first.get)
    return [first[threads], *(dbos(journal_mode, threads) for _ in range(ROUNDS - 1))]


def main():
    watchbill("call_if_stored", workflows=100, lead=8)
    sides = {
        "Watchbill": [watchbill() for _ in range(ROUNDS)],
        "DBOS, SQLite as it comes": best_dbos("DELETE"),
        "DBOS, SQLite in WAL mode": best_dbos("WAL"),
    }
    medians = {name: statistics.median_low(rounds) for name, rounds in sides.items()}
    report.table(
        "1,000 workflows due at once",
        ["Engine", "Median round", "Fastest", "Slowest", "Processor", "Durable steps a second"],
        [
            [
                name,
                *(f"{it:.2f} s" for it in (median, min(sides[name])[0], max(sides[name])[0], processor)),
                f"{WORKFLOWS * STEPS / median:,.0f}",
            ]
            for name, (median, processor) in medians.items()
        ],
    )
    ours, stock, tuned = (median for median, _ in medians.values())
    met = report.verdict("Beside SQLite as it comes", stock / ours, must=10, aim=10)
    print(f"Beside SQLite in WAL mode: {tuned / ours:.1f}×.")
    return met


if __name__ == "__main__":
    sys.exit(not main())
