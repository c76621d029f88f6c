"""Work that has begun comes to an end: runs, steps, messages, handovers, incidents and held slots."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from watchbill.simulation.chaos.oracles.evidence import Evidence, Oracle

_PASSING = {"deliveries": "message", "handovers": "handover", "incidents": "incident", "notes": "note"}
_SOON = timedelta(days=2)
"""A workflow may mean to wait for longer than this."""


class Work(Oracle):
    invariant = "settles"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._moves = Counter[str]()
        """By routine. It tells one stay in a state from the next."""

    def ticked(self) -> None:
        for move in self.seen.moves["routine"]:
            self._moves[move["routine"]] += move["from"] != move["to"]

    def unfinished(self) -> Iterator[str]:
        stored = self.seen.stored
        for table, noun in _PASSING.items():
            yield from (f"the {noun} {id} is not over" for id in stored[table])
        yield from (f"the run {id} is not over" for id in stored["runs"] if id not in stored["instances"])
        for step in stored["live_steps"].values():
            ends = stored["requests"].get(step["ref"], {}).get("expires") or step.get("due") or step["began"]
            stranded = stored["runs"][step["instance"]]["state"] == "stranded"
            # A child may mean to wait for long, and its own steps are looked at.
            follows_child = step["kind"] == "workflow" and any(run in stored["runs"] for run in step["runs"])
            if not (stranded or follows_child) and datetime.fromisoformat(ends) < self.seen.now + _SOON:
                yield f"the instance {step['instance']} is still in {step['node']}, since {step['began']}"
        for name, routine in stored["routines"].items():
            if routine.get("run") not in stored["instances"]:
                yield from (f"{name} still holds its slot of {slot}" for slot in routine.get("queued", ()))
                if routine["state"] not in ("idle", "paused"):
                    yield f"{name} is still {routine['state']}, after {self._moves[name]} transitions"
