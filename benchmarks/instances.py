"""A real service with 50,000 waiting instances, beside one with 500. Run `python -m benchmarks.instances`.

Each instance has a key, data and a timer, and was started by an event whose id the home still remembers.
"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path

import httpx

from benchmarks import report
from tests.support.cli import serving, stored
from watchbill.config.loading import FILE_NAME, load_config
from watchbill.engine.core import Engine
from watchbill.engine.inputs import Emit, Start
from watchbill.store.local import LocalStore

FEW, MANY, EVENTS = 500, 50_000, 400
MAX_MB, MAX_START, MAX_FACTOR = 400, 15, 1.5
CONFIG = """
routines.dunning = { on = "invoice", key = "{trigger.id}", workflow = "dunning.yaml" }
service.requests_per_minute = 10_000
"""
CHART = """
states:
  unpaid:
    invoke: {type: timeout, content: 30 days}
    transitions:
      - {event: paid, target: settled}
      - {event: timeout, target: overdue}
  overdue:
    invoke: {type: notify, content: "Invoice {key} is overdue."}
    transitions: [{event: done, target: unpaid}]
  settled: {final: true}
"""


def invoice(number):
    return {"id": f"inv-{number}", "customer": f"customer-{number}@example.com", "cents": 1_000 + number}


def fill(home, size):
    """With the real engine and store, 500 events to a commit."""
    (home / FILE_NAME).write_text(CONFIG)
    (home / "dunning.yaml").write_text(CHART)
    with closing(LocalStore(home, write=True)) as store:
        engine = Engine(load_config(home / FILE_NAME), store.load())
        store.commit(engine.tick(datetime.now(UTC), [Start("serve", "benchmark")]).commit)
        for first in range(0, size, FEW):
            events = [Emit("invoice", invoice(it), id=f"sent-{it}") for it in range(first, first + FEW)]
            store.commit(engine.tick(datetime.now(UTC), events).commit)
        assert len(engine.view.tables.instances) == size


class Served:
    def __init__(self, stack, size):
        self.size, self.home = size, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        fill(self.home, size)
        self.api = stack.enter_context(httpx.Client(trust_env=False, timeout=120))
        began = time.perf_counter()
        self.service = stack.enter_context(serving(self.home))
        self.api.base_url = f"{self.service.url}/v1"
        self.api.headers["Authorization"] = f"Bearer {self.service.token}"
        self.api.get("/problems").raise_for_status()
        self.start = time.perf_counter() - began
        self.waits, self.pauses = [], []

    def post(self, times, path, **body):
        began = time.perf_counter()
        answer = self.api.post(path, json=body).raise_for_status().json()
        times.append(time.perf_counter() - began)
        return answer

    def replace_one(self, number):
        """One event ends an instance, and the next starts another, so that their number stays."""
        paid = self.post(self.waits, "/events/paid", key=f"inv-{number * (self.size // EVENTS)}")
        sent = self.post(self.waits, "/events/invoice", data=invoice(self.size + number), id=f"new-{number}")
        assert len(paid["instances"]) == 1 and sent["routines"] == ["dunning"]

    def pause_and_resume(self):
        for command in ("pause", "resume"):
            self.post(self.pauses, f"/routines/dunning/{command}")

    def megabytes(self, name):
        return report.megabytes(self.service.pid, name)

    def check(self):
        self.service.kill()
        keys = {instance["key"] for instance in stored(self.home).tables["instances"].values()}
        assert len(keys) == self.size and "inv-0" not in keys and f"inv-{self.size + EVENTS - 1}" in keys


def main():
    with ExitStack() as stack:
        few, many = homes = [Served(stack, size) for size in (FEW, MANY)]
        before = [report.processor_seconds(home.service.pid) for home in homes]
        for number in range(EVENTS):  # By turns, so that a machine's changing pace falls on both.
            for home in homes:
                home.replace_one(number)
        spent = [
            report.processor_seconds(home.service.pid) - it for home, it in zip(homes, before, strict=True)
        ]
        for home in homes * 5:
            home.pause_and_resume()
        rows = [
            [
                f"{home.size:,}",
                *(f"{home.megabytes(name):.0f} MB" for name in ("VmRSS", "VmHWM")),
                f"{home.start:.1f} s",
                f"{statistics.median(home.waits) * 1e3:.2f} ms",
                f"{processor / len(home.waits) * 1e3:.2f} ms",
                f"{statistics.median(home.pauses) * 1e3:.2f} ms",
            ]
            for home, processor in zip(homes, spent, strict=True)
        ]
        fits = many.megabytes("VmHWM") < MAX_MB and many.start < MAX_START
        for home in homes:
            home.check()
    heads = ["Instances", "Resident", "Peak", "Start", "A keyed event", "Its processor time", "A pause"]
    report.table("Waiting instances", heads, rows)
    print(f"\nIt must stay under {MAX_MB} MB, and start in {MAX_START} s: {'met' if fits else '**MISSED**'}.")
    factor = max(statistics.median(many.waits) / statistics.median(few.waits), spent[1] / spent[0])
    return report.at_most(f"A keyed event, beside one among {FEW}", factor, MAX_FACTOR) and fits


if __name__ == "__main__":
    sys.exit(not main())
