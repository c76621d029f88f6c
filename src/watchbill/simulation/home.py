"""A simulated home to drive step by step. The engine's tests use it, and `watchbill.Simulation` wraps it."""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from watchbill.config.home import Config
from watchbill.config.loading import validate
from watchbill.engine import reports
from watchbill.engine.core import Tick
from watchbill.engine.view import View
from watchbill.errors import ConfigError, InputError, Refused, WatchbillError
from watchbill.simulation import explaining, steps
from watchbill.simulation.expectations import Tally
from watchbill.simulation.scenario import Expectation, Reply, Scenario, Step
from watchbill.simulation.simulator import Simulator
from watchbill.times.parsing import parse_duration
from watchbill.values import Json

START = "2027-03-01T00:00:00Z"
_INSTANT = timedelta(microseconds=1)


class SimulatedHome:
    """The production engine on a clock that moves only when told. Keys are those of scenario files."""

    def __init__(
        self,
        config: str | Mapping[str, Any] = "",
        *,
        start: datetime | str = START,
        seed: int = 0,
        tools: Iterable[Json] = (),
        folder: Path = Path(),
    ) -> None:
        """`config` is TOML text or a table. Its paths start from `folder`."""
        table = tomllib.loads(config) if isinstance(config, str) else dict(config)
        self.scenario = validate(
            Scenario, {"start": start, "duration": "0s", "seed": seed, "config": table, "tools": tools}
        )
        self.scenario._file = folder / self.scenario.file
        self.trace: list[Json] = []
        self._answers: list[Any] = []
        self._configs: list[Config] = []
        """Those that were replaced."""
        self.simulator = Simulator(self.scenario, self._observe, keep_journal=True)
        self.world = self.simulator.world

    @property
    def now(self) -> datetime:
        return self.simulator.now

    def advance(self, span: str | timedelta) -> None:
        """Moves the clock. What is due at the new time happens too."""
        try:
            end = self.now + parse_duration(span)
        except ValueError as error:
            raise InputError(str(error)) from None
        self.simulator.run_until(end + _INSTANT)
        self.simulator.now = end

    def instant(self, when: object) -> datetime:
        """A time as a scenario reads it."""
        return self.scenario.instant(validate(Step, {"at": when, "do": "open"}).at)

    def check(self, *, step: Json | None = None, reply: Json | None = None) -> None:
        """Refuses a step or a reply that names something that the home has never had."""
        replies = [*self.world.models.replies, *([validate(Reply, reply)] if reply else [])]
        given = [validate(Step, {"at": self.now, **step})] if step else []
        scenario = self.scenario.model_copy(update={"steps": given, "replies": replies})
        try:
            steps.check(scenario, self._every_name(), self.simulator._reconfigured)
        except ConfigError as error:
            raise ConfigError(error.key.partition(".")[2], error.problem) from None

    def _every_name(self) -> Config:
        configs = [*self._configs, self.simulator.config]
        names = {
            table: {name: entry for config in configs for name, entry in getattr(config, table).items()}
            for table in ("routines", "bots")
        }
        return self.simulator.config.model_copy(update=names)

    def do(self, step: str, span: str | timedelta | None = None, /, **keys: Any) -> None:
        """A scenario step, now. `span` is its `for`. Write `sender` for `from`, and `others` for `with`."""
        if step == "reconfigure":
            self._configs.append(self.simulator.config)
        self.simulator.schedule(validate(Step, {"at": self.now, "do": step, "for": span, **keys}))
        self.advance("0s")

    def reply(self, text: str | None = None, **keys: Any) -> None:
        """Adds to the script of model replies."""
        self.world.models.replies.append(validate(Reply, {"text": text, **keys}))

    def command(self, command: object) -> Any:
        """Gives the engine an input, and returns its answer or raises its refusal."""
        self.view()
        self._answers.clear()
        self.simulator.send(command)
        self.advance("0s")
        if not self._answers:
            raise Refused("The simulated home crashed before it could answer.")
        if isinstance(self._answers[0], WatchbillError):
            raise self._answers[0]
        return self._answers[0]

    def records(self, type: str | None = None, **selection: Any) -> list[Json]:
        """The trace records that an `expect` with these keys would select."""
        return list(filter(self.tally(type, **selection).selects, self.trace))

    def tally(self, type: str | None = None, **selection: Any) -> Tally:
        return Tally(self.scenario, validate(Expectation, selection | ({"type": type} if type else {})))

    def count(self, type: str | None = None, **selection: Any) -> int:
        return len(self.records(type, **selection))

    def status(self) -> Json:
        return reports.status(self.view())

    def routine(self, name: str) -> Json:
        return reports.routine(self.view(), name)

    def why(self, name: str, at: str | None = None, key: str | None = None) -> Json:
        self.advance("0s")
        return explaining.why(self.simulator, name, at, key)

    def brief(self) -> Json:
        return reports.brief(self.view())

    def view(self) -> View:
        self.advance("0s")
        if not self.simulator.tick_now():
            raise Refused("The simulated home is asleep or down. Advance the clock first.")
        assert self.simulator.engine
        return self.simulator.engine.view

    def _observe(self, tick: Tick) -> None:
        self.trace += tick.trace
        self._answers += tick.answers
