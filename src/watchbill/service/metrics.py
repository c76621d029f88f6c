"""Prometheus metrics. A label's values come from a fixed set or from the config, never from data."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, get_args

from watchbill.engine.core import Tick
from watchbill.engine.state import Outcome, ProblemKind
from watchbill.service.driver import Driver
from watchbill.service.reloading import Reloader

if TYPE_CHECKING:
    from prometheus_client.core import Metric

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


class _Total(NamedTuple):
    help: str
    record: str
    labels: tuple[str, ...] = ()
    amount: str = ""
    """The record's field to add up. Without one, records are counted."""


_TOTALS = {
    "runs": _Total("Runs that ended.", "run_ended", ("outcome",)),
    "cost_usd": _Total("What the runs that ended cost.", "run_ended", amount="cost"),
    "tokens": _Total("Tokens of the runs that ended.", "run_ended", amount="tokens"),
    "skipped_slots": _Total("Slots that did not run.", "skip", ("reason",), "slots"),
    "checks": _Total("Reads of a source.", "check", ("source", "result")),
    "model_calls": _Total("Requests to a model.", "model_call", ("model",)),
    "tool_calls": _Total("Tool calls that ran, parked or were refused.", "tool_call", ("result",)),
    "deliveries": _Total("Messages that a channel accepted.", "delivery", ("channel", "kind")),
    "delivery_failures": _Total("Attempts to send that failed.", "delivery_failed", ("channel",)),
    "incidents": _Total("Incidents raised.", "incident"),
}


class Metrics:
    """Counts in plain dicts, so a service that nobody scrapes never loads the client library."""

    def __init__(self, driver: Driver, reloader: Reloader) -> None:
        self._driver, self._reloader = driver, reloader
        self._ticks = 0
        self._totals: dict[str, dict[tuple[str, ...], float]] = {
            name: {} if total.labels else {(): 0} for name, total in _TOTALS.items()
        }
        # A series that begins at 1 would hide the first failure from increase().
        self._totals["runs"] = {(outcome,): 0 for outcome in get_args(Outcome)}

    def count(self, tick: Tick) -> None:
        self._ticks += 1
        for record in tick.trace:
            for name, total in _TOTALS.items():
                # What a step spent is in its instance's total.
                if total.record == record["type"] and not (total.amount and "step" in record):
                    series, labels = self._totals[name], tuple(record.get(it, "") for it in total.labels)
                    series[labels] = series.get(labels, 0) + (record[total.amount] if total.amount else 1)

    def exposition(self) -> bytes:
        from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest

        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        registry.register(self)
        return generate_latest(registry)

    def collect(self) -> Iterator["Metric"]:
        from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

        yield CounterMetricFamily("watchbill_ticks", "Ticks of the engine.", self._ticks)
        for name, total in _TOTALS.items():
            counter = CounterMetricFamily(f"watchbill_{name}", total.help, labels=total.labels)
            for labels, value in self._totals[name].items():
                counter.add_metric(labels, value)
            yield counter

        # Not through `look`, which would wait for a commit that hangs.
        context = self._driver.engine.view
        tables = context.tables
        for name, help, documents in (
            ("routines", "Routines.", [it for it in tables.routines.values() if it.id in context.specs]),
            ("unfinished_runs", "Runs that have not ended.", tables.runs.values()),
            ("waiting_messages", "Messages that no channel has accepted yet.", tables.deliveries.values()),
        ):
            gauge = GaugeMetricFamily(f"watchbill_{name}", help, labels=["state"])
            for state, number in Counter(document.state for document in documents).items():
                gauge.add_metric([state], number)
            yield gauge
        by_kind = GaugeMetricFamily("watchbill_open_problems", "Open problems, by kind.", labels=["kind"])
        for kind in get_args(ProblemKind):
            by_kind.add_metric([kind], sum(problem.kind == kind for problem in tables.problems.values()))
        yield by_kind
        for name, help, value in (
            ("problems", "Open problems.", len(tables.problems)),
            ("config_rejected", "1 while the config on disk is not in force.", bool(self._reloader.problem)),
            ("loop_silence_seconds", "Since the loop last read the clock.", self._driver.silence),
        ):
            yield GaugeMetricFamily(f"watchbill_{name}", help, value)
