"""Each acknowledged event is handled once, or is listed. A routine that listens has a copy of its own."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from watchbill.engine import inputs
from watchbill.simulation.chaos.oracles.evidence import Evidence, Oracle
from watchbill.simulation.chaos.orders import is_order
from watchbill.values import Json

_GOOD = ("quiet", "notify", "act")
_ENDS = ("handled", "duplicate", "dropped")


@dataclass(slots=True)
class Copy:
    routine: str
    name: str
    state: str = "new"
    ended_by: str = ""
    key: str = ""
    handed: int = 0
    listed: int = 0
    """It may be handed to a run once, and once more for each time that it was listed."""
    run: str = ""


class Events(Oracle):
    invariant = "events"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._copies: dict[str, Copy] = {}
        self._ids: dict[tuple[str, str], datetime] = {}
        """Until when each id that was taken must count once."""
        self._keys: set[tuple[str, str]] = set()
        """Those in use before the tick."""
        self._listening: set[str] = set()
        self._raised_inside: set[str] = set()
        self._for_all = Counter[tuple[str, str]]()
        """Events for all of a routine's instances, by routine and name."""
        self._heard = Counter[tuple[str, str]]()
        """Such events that an instance has taken, and those that were over before it began."""
        self._over = Counter[tuple[str, str]]()

    def ticked(self) -> None:
        seen = self.seen
        if seen.respecified:
            workflows = (spec.workflow for spec in seen.specs.values() if spec.workflow)
            self._raised_inside |= {s.content for each in workflows for s in each.steps if s.kind == "emit"}
        self._ids = {id: until for id, until in self._ids.items() if until > seen.now}
        born = self._follow_copies()
        self._check_stored(born)
        self._check_handed()
        touched = {move["event_id"] for move in seen.moves["event"]} | seen.changed.get(
            "named_events", {}
        ).keys()
        ended = [(id, self._copies[id]) for id in sorted(touched) if self._has_ended(id)]
        for id, copy in ended:
            self._check_end(id, copy)
        self._check_heard([copy for _, copy in ended])
        self._keys = self._keys_in_use()

    def _follow_copies(self) -> list[str]:
        born = []
        for move in self.seen.moves["event"]:
            if (id := move["event_id"]) not in self._copies:
                self._copies[id] = Copy(move["routine"], move["name"])
                born.append(id)
            copy = self._copies[id]
            if copy.state in _ENDS:
                raise self.broke(f"{id} was {copy.state}, and then went to {move['to']}.")
            copy.state, copy.ended_by, copy.key = move["to"], move["event"], move.get("key", "")
            copy.listed += move["to"] == "unhandled"
            if move["to"] == "held" and not copy.key:
                self._for_all[copy.routine, copy.name] += 1
        return born

    def _check_stored(self, born: list[str]) -> None:
        """Those who listened all through the tick have a copy of each new event, and none of a repeat."""
        seen, copies = self.seen, Counter((self._copies[id].routine, self._copies[id].name) for id in born)
        before, self._listening = self._listening, set(filter(self._listens, seen.specs))
        steady = sorted(before & self._listening) if not seen.respecified else []
        must, may = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        answered = zip(seen.accepted, seen.answers, strict=True)
        emits = [(given, answer) for given, answer in answered if isinstance(given, inputs.Emit)]
        for emit, answer in emits:
            if (emit.event, emit.id) in self._ids:
                continue
            if emit.id and answer["copies"]:  # An id that nobody took can come again.
                self._ids[emit.event, emit.id] = seen.now + seen.config.limits.keep_event_ids
            for routine in steady:
                spec = seen.specs[routine]
                hears = spec.workflow is not None and spec.workflow.may_hear(emit.event)
                must[routine, emit.event] += spec.on == emit.event or (hears and bool(emit.key))
                may[routine, emit.event] += (spec.on == emit.event) + (spec.workflow is not None)
        for routine, name in ((routine, emit.event) for routine in steady for emit, _ in emits):
            if copies[routine, name] < must[routine, name]:
                raise self.broke(f"The event {name} was acknowledged, and {routine} did not get it.")
            # The engine's own events have a dot.
            if (
                copies[routine, name] > may[routine, name]
                and "." not in name
                and name not in self._raised_inside
            ):
                raise self.broke(f"{routine} got the event {name} more often than it counts.")

    def _listens(self, routine: str) -> bool:
        kept = self.seen.stored["routines"].get(routine)
        return kept is not None and kept.get("paused_because") not in (
            "expired",
            "moved",
            "removed",
            "finished",
        )

    def _check_handed(self) -> None:
        for born in self.seen.born:
            run = self.seen.stored["runs"].get(born["run"], {})
            for id in run.get("work", {}).get("event_ids", ()):
                copy = self._copies[id]
                copy.handed, copy.run = copy.handed + 1, born["run"]
                if copy.handed > copy.listed + 1 or copy.state == "waiting":
                    raise self.broke(f"{id} was given to {copy.run}, and is or was another run's too.")

    def _has_ended(self, id: str) -> bool:
        copy, stored = self._copies[id], self.seen.stored["named_events"].get(id)
        if (stored is None) != (copy.state in _ENDS):
            raise self.broke(f"{id} is {copy.state}, and is {'still' if stored else 'not'} stored.")
        if stored and copy.state == "unhandled" and not stored.get("reason"):
            raise self.broke(f"{id} is listed without a reason.")
        return stored is None

    def _check_end(self, id: str, copy: Copy) -> None:
        if not self._has_cause(id, copy):
            raise self.broke(f"{id} for {copy.routine} was neither handled nor listed: it is {copy.state}.")

    def _has_cause(self, id: str, copy: Copy) -> bool:
        seen = self.seen
        history = seen.tick.commit.history if seen.tick.commit else []
        own = [record for record in seen.records if record.get("routine") == copy.routine]
        started = [run for run in seen.born if run.get("routine") == copy.routine and "step" not in run]
        match copy.state, copy.ended_by:
            case "handled", "launch":
                return any(run.get("key", "") == copy.key for run in started)
            case "handled", "ended":
                runs = {copy.run, *(run["run"] for run in started)}
                return any(
                    it["type"] == "run_ended" and it["run"] in runs and it["outcome"] in _GOOD for it in own
                )
            case "handled", "events_used":
                is_watch = any(spec.checks for spec in seen.specs_of(copy.routine))
                return is_watch or any(record.get("reason") == "empty-checklist" for record in own)
            case "handled", _:
                return bool(copy.key) == (copy.ended_by == "event_heard")
            case "duplicate", _:
                in_use = (
                    self._keys | self._keys_in_use() | {(copy.routine, run.get("key")) for run in started}
                )
                # A start may hold its key for only a part of the tick.
                in_use |= {
                    (move["routine"], move.get("key"))
                    for move in seen.moves["event"]
                    if move["to"] == "waiting" and move["event_id"] != id
                }
                return bool(copy.key) and (copy.routine, copy.key) in in_use
            case "dropped", "triggered":  # A loop, which no outside event is part of.
                return "." in copy.name or copy.name in self._raised_inside
        wanted = copy.ended_by == "crowded" or inputs.DropEvent(id) in seen.accepted
        return wanted and any(line["type"] == "event_dropped" and line["event_id"] == id for line in history)

    def _keys_in_use(self) -> set[tuple[str, str]]:
        stored = self.seen.stored
        starts = (event for event in stored["named_events"].values() if event["state"] == "waiting")
        return {(it["routine"], it["key"]) for it in (*stored["instances"].values(), *starts) if it["key"]}

    def _check_heard(self, ended: list[Copy]) -> None:
        """Only the generated order is known to take one transition for each event that it gets."""
        seen = self.seen
        for routine, spec in seen.specs.items():
            if not (spec.workflow and is_order(spec)):
                continue
            names = set().union(*spec.workflow.listens.values())
            for run in (run for run in seen.born if run.get("routine") == routine):
                self._heard.update({(run["run"], name): self._over[routine, name] for name in names})
            own = [copy for copy in ended if copy.routine == routine]
            owed = Counter((copy.key, copy.name) for copy in own if copy.ended_by == "event_heard")
            self._over.update((routine, copy.name) for copy in own if copy.ended_by == "review")
            for move in (move for move in seen.moves[spec.workflow.chart.title] if move["event"] in names):
                key = move.get("key", "")
                if owed[key, move["event"]]:
                    owed[key, move["event"]] -= 1
                    continue
                self._heard[move["run"], move["event"]] += 1
                if self._heard[move["run"], move["event"]] > self._for_all[routine, move["event"]]:
                    raise self.broke(
                        f"{key or move['run']} took {move['event']} more often than it was sent."
                    )
            for key, name in +owed:
                raise self.broke(f"{name} counts as handled, and the instance {key} did not take it.")

    def unfinished(self) -> Iterator[str]:
        for id, event in self.seen.stored["named_events"].items():
            if event["state"] != "unhandled" and not self._may_stay(event):
                yield f"the event {id} for {event['routine']} is still {event['state']}"

    def _may_stay(self, event: Json) -> bool:
        """It waits for the person, or for an instance that may mean to last."""
        seen, routine = self.seen, event["routine"]
        instances = [each for each in seen.stored["instances"].values() if each["routine"] == routine]
        if event["state"] == "waiting":
            occupied = seen.stored["routines"][routine].get("run") in seen.stored["instances"]
            return not seen.is_on(routine) or occupied or len(instances) >= seen.config.limits.max_instances
        if event["key"]:
            return (routine, event["key"]) in self._keys
        stands_still = any(
            seen.stored["runs"].get(it["id"], {}).get("state") != "following" for it in instances
        )
        others = seen.stored["named_events"].values()
        return stands_still or any((it["routine"], it["state"]) == (routine, "waiting") for it in others)
