"""No writing call reaches the world without its grant or approval, and none twice."""

import json
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import get_args

from watchbill.config.routines import Grant
from watchbill.engine.effects import Billed, CallTool, Effect, SaveDraft
from watchbill.engine.inputs import Resolve
from watchbill.simulation.chaos.oracles.evidence import Evidence, Oracle
from watchbill.values import Json

Call = tuple[str, str]
_RANK = {grant: rank for rank, grant in enumerate(get_args(Grant))}


def _call(name: str, arguments: Json) -> Call:
    return name, json.dumps(arguments, sort_keys=True)


@dataclass(slots=True)
class Permit:
    """What one run may do."""

    grant: int
    asked: Counter[Call] = field(default_factory=Counter)
    """By its model, and not yet made."""
    approved: Call | None = None


class Writes(Oracle):
    invariant = "writes"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._permits: dict[str, Permit] = {}
        self._parked: dict[str, tuple[Call, datetime]] = {}
        """Ref → what the person was asked to approve, and until when."""
        self._unanswered: dict[Effect, tuple[str, Call]] = {}
        """Writing calls of unknown result, each with the first run of its line of retries."""
        self._drafted: set[str] = set()

    def ticked(self) -> None:
        seen, runs = self.seen, self.seen.stored["runs"]
        for born in seen.born:
            if run := runs.get(born["run"]):
                self._permits[run["id"]] = Permit(self._ceiling(run))
        for result in seen.results:
            if not result.failure:
                self._unanswered.pop(result.effect, None)
            if (run := runs.get(result.effect.owner[1])) and (permit := self._permits.get(run["id"])):
                permit.grant = min(permit.grant, self._ceiling(run))
                calls = result.value.reply.calls if isinstance(result.value, Billed) else ()
                permit.asked.update(_call(call.name, call.arguments) for call in calls)
        for given in seen.accepted:
            if isinstance(given, Resolve) and given.ref.startswith("run:"):
                self._decide(given)
        for move in seen.moves["run"]:
            if move["to"] == "parked" and (run := runs.get(move["run"])) and run["state"] == "parked":
                # A step that a crash cut off asks about itself, and has no call.
                call = next(
                    iter(run["loop"]["calls"]),
                    {"name": "", "arguments": {}, "number": run["loop"]["calls_made"]},
                )
                expiry = seen.now + max(config.limits.approval_expiry for config in seen.configs)
                self._parked[f"run:{run['id']}:{call['number']}"] = (
                    _call(call["name"], call["arguments"]),
                    expiry,
                )
        for record in seen.records:
            if record["type"] == "run_ended":
                self._permits.pop(record["run"], None)

    def _ceiling(self, run: Json) -> int:
        """The highest that it was declared with during this tick, and no higher than its giver's."""
        if "routine" in run:
            grants = [spec.grant for spec in self.seen.specs_of(run["routine"]) if not spec.read_and_draft]
        else:
            grants = [
                config.bots[run["bot"]].grant for config in self.seen.configs if run["bot"] in config.bots
            ]
        ceiling = max(map(_RANK.__getitem__, grants), default=0)
        giver = self._permits.get(run.get("parent", ""))
        return min(ceiling, giver.grant) if giver and run["id"] not in self._permits else ceiling

    def _decide(self, decision: Resolve) -> None:
        call, expiry = self._parked.pop(decision.ref, (None, self.seen.now))
        if expiry <= self.seen.now:
            raise self.broke(f"{decision.ref} was decided twice, or after it had expired.")
        if decision.decision == "approve" and (permit := self._permits.get(decision.ref.split(":")[1])):
            permit.approved = call

    def performed(self, effect: Effect) -> None:
        if isinstance(effect, CallTool):
            run = self.seen.stored["runs"][effect.owner[1]]
            tool = self.seen.world.tools_of(self.seen.config, effect.bot).get(effect.name)
            if tool and tool.writes:
                self._check_write(effect, run, needs_approval=tool.needs_approval)
        elif isinstance(effect, SaveDraft):
            run, mail = self.seen.stored["runs"][effect.owner[1]], effect.mail.id
            if effect.mail.id not in run["work"].get("items", ()):
                raise self.broke(f"{run['id']} drafted a reply to {effect.mail.id}, which it was not handed.")
            # The person may ask again for a draft that a crash or an outage left in doubt.
            if mail in self._drafted and run["kind"] != "draft":
                raise self.broke(f"{run['id']} saved a second draft for the mail {mail}.")
            self._drafted.add(mail)

    def _check_write(self, effect: CallTool, run: Json, *, needs_approval: bool) -> None:
        permit, call = self._permits[run["id"]], _call(effect.name, effect.arguments)
        made, what = (str(run["work"].get("resumes", run["id"])), call), f"{run['id']} called {effect.name}"
        if permit.grant < _RANK["review"]:
            raise self.broke(f"{what}, which writes, under the grant {get_args(Grant)[permit.grant]}.")
        if permit.approved != call:
            if needs_approval or permit.grant == _RANK["review"]:
                raise self.broke(f"{what} without the person's approval.")
            if permit.asked[call] <= 0:
                raise self.broke(f"{what} more often than its model asked.")
            if made in self._unanswered.values():
                raise self.broke(f"{what} again, unasked, though the first call's result is unknown.")
        permit.approved, permit.asked[call] = None, max(0, permit.asked[call] - 1)
        self._unanswered = {other: was for other, was in self._unanswered.items() if was != made}
        self._unanswered[effect] = made
