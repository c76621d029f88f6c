"""The throttle on a watch's runs holds, and so do the budgets of runs and the home's daily cap."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from math import inf

from watchbill.config.home import BotConfig
from watchbill.config.routines import RoutineConfig
from watchbill.engine.effects import Billed, CallModel
from watchbill.simulation.chaos.oracles.evidence import Evidence, Oracle
from watchbill.values import Json

_DAY = timedelta(hours=24)
_ROUNDING = 1e-9


class Throttle(Oracle):
    invariant = "throttle"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._starts: defaultdict[str, list[timedelta]] = defaultdict(list)
        self._read_at: datetime | None = None
        self._age = timedelta()
        """All the time that the engine has seen pass. A clock set back takes none away."""

    def ticked(self) -> None:
        seen = self.seen
        self._age += max(seen.now - (self._read_at or seen.now), timedelta())
        self._read_at = seen.now
        for born in seen.born:
            if seen.stored["runs"].get(born["run"], {}).get("kind") == "watch":
                name = born["routine"]
                self._starts[name] = [*(at for at in self._starts[name] if self._age - at < _DAY), self._age]
                if len(self._starts[name]) > max(config.limits.runs_per_day for config in seen.configs):
                    raise self.broke(f"{name} started {len(self._starts[name])} model runs in 24 hours.")


@dataclass(slots=True)
class Allowance:
    giver: "Allowance | None" = None
    dollars: float = 0.0
    tokens: int = 0
    max_cost: float = inf
    max_tokens: float = inf

    def spend(self, dollars: float, tokens: int) -> None:
        self.dollars, self.tokens = self.dollars + dollars, self.tokens + tokens
        if self.giver:
            self.giver.spend(dollars, tokens)

    def overdrawn(self) -> bool:
        return self.dollars > self.max_cost + _ROUNDING or self.tokens > self.max_tokens


def _highest(budgets: Iterable[float | None]) -> float:
    return max((inf if budget is None else budget for budget in budgets), default=inf)


class Budgets(Oracle):
    invariant = "budgets"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._allowances: dict[str, Allowance] = {}
        self._days: defaultdict[date, float] = defaultdict(float)

    def ticked(self) -> None:
        seen, runs = self.seen, self.seen.stored["runs"]
        for born in seen.born:
            giver = self._allowances.get(runs.get(born["run"], {}).get("parent", ""))
            self._allowances[born["run"]] = Allowance(giver, 0, 0, *self._declared(born))
        for record in seen.records:
            if record["type"] == "repair":  # It goes on as a new run with the same id.
                self._allowances.setdefault(record["run"], Allowance(None, 0, 0, *self._declared(record)))
        if not (seen.results or seen.tick.effects):
            return
        today = seen.now.astimezone(seen.zone).date()
        before, billed = self._days[today], {}
        for result in seen.results:
            if isinstance(result.effect, CallModel) and isinstance(result.value, Billed):
                cost, reply = result.value.cost, result.value.reply
                self._days[today] += cost
                billed[result.effect.owner] = cost
                if allowance := self._allowances.get(result.effect.run):
                    allowance.spend(cost, reply.input_tokens + reply.output_tokens)
        cap = _highest(config.daily_cost for config in seen.configs)
        for effect in seen.tick.effects:
            if isinstance(effect, CallModel):
                self._check_call(effect)
                # Other answers of this tick may have come after it was decided.
                if (spent := before + billed.get(effect.owner, 0)) > cap + _ROUNDING:
                    raise self.broke(f"A model was called with ${spent:.4f} of the day's ${cap:g} spent.")
        for record in seen.records:
            if record["type"] == "run_ended":
                allowance = self._allowances.pop(record["run"])
                if allowance.overdrawn() and record["outcome"] in ("quiet", "notify", "act"):
                    raise self.broke(
                        f"{record['run']} was over its budget, and ended as {record['outcome']}."
                    )

    def _check_call(self, call: CallModel) -> None:
        allowance = self._allowances.get(call.run)
        while allowance:
            if allowance.overdrawn():
                raise self.broke(f"{call.run} called its model after its budget was spent.")
            allowance = allowance.giver

    def _declared(self, run: Json) -> tuple[float, float]:
        declared: list[RoutineConfig | BotConfig] = []
        if "routine" in run:
            declared += self.seen.specs_of(run["routine"])
        else:
            declared += [config.bots[run["bot"]] for config in self.seen.configs if run["bot"] in config.bots]
        return _highest(each.max_cost for each in declared), _highest(each.max_tokens for each in declared)
