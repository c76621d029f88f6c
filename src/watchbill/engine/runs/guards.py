"""The guards of the `run` chart."""

import json
from datetime import datetime, timedelta

from watchbill.config.routines import Retry, RoutineConfig
from watchbill.engine import bots, tools
from watchbill.engine.context import digest
from watchbill.engine.machine import Machine
from watchbill.engine.runs.answers import read_json
from watchbill.engine.state import Incident, PendingCall, Run, Traits
from watchbill.engine.watch.batch import WatchAnswer
from watchbill.values import Failure

MAX_LIMIT_WAITS = 3


class RunGuards(Machine[Run]):
    # What the event in hand brought with it.
    failure: Failure | None = None
    text: str | None = None
    """The answer. It is taken to its outcome within one tick, so it is never stored."""
    silence = ""

    @property
    def spec(self) -> RoutineConfig | None:
        return self.context.specs.get(self.document.routine or "")

    @property
    def call(self) -> PendingCall:
        return self.document.calls[0]

    @property
    def call_id(self) -> str:
        return digest(self.call.name, json.dumps(self.call.arguments, sort_keys=True))

    @property
    def traits(self) -> Traits:
        return self.document.tools.get(self.call.name) or Traits()

    @property
    def stall(self) -> timedelta:
        return (self.spec and self.spec.stall) or self.limits.stall

    @property
    def time_limit(self) -> timedelta:
        return (self.spec and self.spec.time_limit) or self.limits.time_limit

    @property
    def stalls_at(self) -> datetime:
        assert self.document.active_at
        return self.document.active_at + self.stall

    @property
    def time_runs_out_at(self) -> datetime:
        run = self.document
        assert run.working_since
        return run.working_since + self.time_limit - timedelta(seconds=run.worked_seconds)

    @property
    def retry(self) -> Retry | None:
        return self.spec.retry if self.spec and self.document.kind in ("task", "step") else None

    def overspent_own(self) -> str:
        run = self.document
        if run.max_tokens is not None and run.tokens > run.max_tokens:
            return f"It used {run.tokens} tokens, over its budget of {run.max_tokens:,}."
        if run.max_cost is not None and run.cost > run.max_cost:
            return f"It cost ${run.cost:.4f}, over its budget of ${run.max_cost:g}."
        return ""

    def overspent(self) -> str:
        cap = self.context.config.daily_cost
        over_cap = cap is not None and bots.spent_today(self.context) > cap
        return self.overspent_own() or (f"The home has spent its daily cap of ${cap:g}." if over_cap else "")

    def refusal(self) -> str:
        """Why the next call is refused, in words for the model."""
        if self.call_outside_access():
            return "This run may only read and draft."
        if self.call_unknown():
            return "There is no such tool in this run."
        if self.call_above_grant():
            return f"This run's grant is {self.document.grant}, so it cannot use a tool that writes."
        if self.call_follows_outside_text() and not self.may_park():
            return "This run has read text from outside the home, and its grant does not let it ask first."
        return tools.objection(self.context, self.document, self.call)

    def busy(self) -> bool:
        run = self.document
        if run.bot is None:
            return False
        if run.kind == "chat":
            # The person waits only for their own earlier message.
            return any(other.thread == run.thread for other in self.context.memory.working[run.bot].values())
        return bots.is_busy(self.context, run.bot)

    def runs_code(self) -> bool:
        return self.document.model is None

    def no_room(self) -> bool:
        return len(self.context.memory.executing) >= self.limits.max_running

    def runs_agent(self) -> bool:
        model = self.context.config.models.get(self.document.model or "")
        return model is not None and model.api == "command"

    def broke_off(self) -> bool:
        return self.failure is not None and self.failure.kind == "transient"

    def is_step(self) -> bool:
        return bool(self.document.step)

    def stranger_meets_agent(self) -> bool:
        run, model = self.document, self.context.config.models.get(self.document.model or "")
        allowed = self.spec is not None and self.spec.access == "grant"
        return (
            model is not None and model.api == "command" and (run.confined or run.for_guest) and not allowed
        )

    def attempt_left(self) -> bool:
        return self.retry is not None and self.document.attempts + 1 < self.retry.attempts

    def worth_another_attempt(self) -> bool:
        assert self.failure
        return self.passing() or self.failure.kind == "fatal"

    def call_follows_outside_text(self) -> bool:
        return self.document.outside_text and not self.call.approved and not tools.is_harmless(self.call.name)

    def removed(self) -> str:
        """What it runs on that the config no longer has."""
        run, config = self.document, self.context.config
        if self.runs_code():
            return ""
        if run.model not in config.models:
            return f"model {run.model}"
        if run.read_and_draft and config.models[run.model].api == "command":
            return f"confinable model {run.model}"
        return "" if run.bot in config.bots else f"bot {run.bot}"

    def model_or_bot_removed(self) -> bool:
        return bool(self.removed())

    def daily_cap_reached(self) -> bool:
        return not self.runs_code() and bots.daily_cap_reached(self.context)

    def over_budget(self) -> bool:
        return bool(self.overspent())

    def out_of_steps(self) -> bool:
        return self.document.steps >= self.limits.max_steps

    def call_waits(self) -> bool:
        return bool(self.document.calls)

    def call_outside_access(self) -> bool:
        return self.document.read_and_draft and self.call.name not in self.document.tools

    def call_unknown(self) -> bool:
        return self.call.name not in self.document.tools

    def call_above_grant(self) -> bool:
        run = self.document
        return self.traits.writes and not run.read_and_draft and run.grant in ("notify", "question")

    def call_breaks_rule(self) -> bool:
        return bool(tools.objection(self.context, self.document, self.call))

    def call_needs_person(self) -> bool:
        run, traits = self.document, self.traits
        reviewed = traits.writes and run.grant == "review" and not run.read_and_draft
        asks = traits.needs_approval or reviewed or self.call_id in run.doubtful
        return not self.call.approved and (asks or self.call_follows_outside_text())

    def may_park(self) -> bool:
        return self.document.grant != "notify" and not self.document.read_and_draft

    def call_writes(self) -> bool:
        return self.traits.writes

    def call_is_question(self) -> bool:
        return not self.runs_code() and self.call.name == tools.AskPerson.name

    def call_hands_on(self) -> bool:
        return self.call.name == tools.Coordinate.name

    def coordinates(self) -> bool:
        return self.document.kind == "report" or self.document.handed_on

    def announced(self) -> bool:
        run, tables = self.document, self.context.tables

        def settled(incident: Incident) -> bool:
            problem = tables.problems.get(f"failed:{incident.routine}") or tables.problems.get(
                f"unfinished:{incident.routine}"
            )
            return bool(incident.done or (problem and problem.advice))

        incidents = filter(None, map(tables.incidents.get, run.items))
        return run.announced and not run.handed_on and all(map(settled, incidents))

    def has_answer(self) -> bool:
        return self.text is not None

    def answer_unreadable(self) -> bool:
        return self.document.kind == "watch" and read_json(self.text or "", WatchAnswer) is None

    def silent(self) -> bool:
        return bool(self.silence)

    def wrote(self) -> bool:
        return self.document.wrote

    def passing(self) -> bool:
        assert self.failure
        soon = (self.failure.wait or 0) <= self.limits.usage_limit_wait.total_seconds()
        return self.failure.kind in ("transient", "rate_limit") and soon

    def retry_left(self) -> bool:
        # A watch backs off as a whole instead.
        return not (self.document.retried or self.retry or self.document.kind == "watch")

    def limit_resets_soon(self) -> bool:
        assert self.failure
        wait = self.failure.wait
        soon = wait is not None and wait <= self.limits.usage_limit_wait.total_seconds()
        return self.failure.kind == "usage_limit" and soon and self.document.limit_waits < MAX_LIMIT_WAITS

    def over_time_limit(self) -> bool:
        return self.reached(self.time_runs_out_at)

    def stalled(self) -> bool:
        return self.reached(self.stalls_at)

    def picked_up_before(self) -> bool:
        return self.document.crashes > 0
