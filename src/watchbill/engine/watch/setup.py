"""Creates the default watch when a personal home can first reach a source."""

from dataclasses import replace
from datetime import datetime, timedelta

from watchbill.charts.watch import SetupChart
from watchbill.config.routines import WATCH_ID
from watchbill.engine.context import Context
from watchbill.engine.effects import Probe
from watchbill.engine.inputs import Result
from watchbill.engine.machine import LONGEST_WAIT, Concern, Machine
from watchbill.engine.signals import Configured, CreateWatch, Mended
from watchbill.engine.state import Notice, Setup
from watchbill.engine.watch.sources import source_trouble


class SetupMachine(Machine[Setup]):
    chart = SetupChart
    kept_when_final = True
    result: Result

    def moment(self) -> datetime | None:
        return self.document.probe_at

    def wake(self) -> None:
        self.send("look")

    def receive(self, result: Result) -> None:
        self.result = result
        self.send("probed")

    def _sources(self) -> list[str]:
        config = self.context.config
        return config.sources_of(config.proactive_bot, ("mail", "calendar"))

    def has_own_watch(self) -> bool:
        return bool(self.context.memory.briefing) or WATCH_ID in self.context.specs

    def frozen(self) -> bool:
        return bool(self.context.tables.home.frozen)

    def personal_home(self) -> bool:
        return self.context.config.kind == "personal"

    def has_sources(self) -> bool:
        return bool(self._sources())

    def probe_failed(self) -> bool:
        return bool(self.document.trouble)

    def source_reached(self) -> bool:
        return self.result.failure is None

    def probe_sources(self) -> None:
        self.document.probe_at = None
        self.request(Probe(self._sources()))

    def probe_later(self) -> None:
        failure = self.result.failure
        assert failure
        asked = timedelta(seconds=min(failure.wait or 0, LONGEST_WAIT.total_seconds()))
        self.document.probe_at = self.now + max(self.limits.probe_wait, asked)
        self.document.trouble = f"{failure.cause} {failure.remedy}".strip()
        # A probe fails with its first source's failure. At a start, the network may simply not be up yet.
        notice: Notice = "none" if failure.kind in ("transient", "rate_limit") else "message"
        for name in self._sources()[:1]:
            trouble = source_trouble(name, failure, notice)
            self.context.signals.append(replace(trouble, what=f"{trouble.what} So there is no watch yet."))

    def forget_trouble(self) -> None:
        if self.document.trouble:
            self.context.signals += [Mended("source", name) for name in self._sources()]
        self.document.probe_at, self.document.trouble = None, ""

    def create_watch(self) -> None:
        self.forget_trouble()
        self.context.signals.append(CreateWatch())


concern = Concern({Setup.table: SetupMachine})


@concern.on(Configured)
def _look(context: Context, _: Configured) -> None:
    machine = SetupMachine(context, context.tables.setup)
    if context.attending:
        if (Setup.table, machine.document.id) not in context.pending:
            machine.send("restarted")
        machine.send("look")
