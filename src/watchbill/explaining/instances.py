"""The history of each workflow instance: a line for each transition, with what its steps did."""

import re
from datetime import datetime

from watchbill.charts import CHARTS
from watchbill.explaining.entries import Entry, Phrasing, sentence
from watchbill.explaining.runs import Runs, failing_rule
from watchbill.times import wording
from watchbill.values import Json
from watchbill.workflows.steps import STEP_EVENTS

_FOLLOWING = ("following", "stranded")
_STARTED = {
    "prompt": "It asked the model.",
    "command": "It ran its command.",
    "call": "It called its function.",
    "workflow": "It started {target} as a child.",
    "emit": "It emitted {target}.",
    "ask": "It asked you a question.",
    "approve": "It asked for your approval.",
    "wait": "It began to wait until {until}.",
    "timeout": "The timeout of {state} was set for {until}.",
}
_DONE = {
    "prompt": "the model had answered",
    "command": "its command had finished",
    "call": "its function had returned",
    "workflow": "its child had ended",
    "emit": "the event was emitted",
    "wait": "the wait was over",
}
_FOR_EACH = {"prompt": "the model", "command": "its command", "call": "its function", "workflow": "{target}"}


class _Steps(Runs):
    """A step's run is described on the line of the transition that started it."""

    of_list = False
    """Whether the run is that of one item among several."""

    def _end(self, entry: Entry, record: Json, at: datetime) -> None:
        spent = entry.cost  # By the other items of its list.
        if record["outcome"] in ("quiet", "notify") or (self.of_list and record["outcome"] == "stopped"):
            entry.until = at
        else:
            super()._end(entry, record, at)
        entry.cost = spent + record["cost"]

    def _ending(self, outcome: str) -> str:
        return "An item failed" if self.of_list and outcome == "failed" else super()._ending(outcome)


class Instances:
    def __init__(self, phrasing: Phrasing, runs: Runs, *, with_messages: bool) -> None:
        """`with_messages` is whether the records of deliveries come too."""
        self.phrasing, self._runs, self._steps = phrasing, runs, _Steps(phrasing, [])
        self._entries: dict[str, Entry] = {}
        self._with_messages = with_messages
        self.newest: Entry | None = None
        self.repaired_at: datetime | None = None
        self._moved_by: dict[str, str] = {}
        self._origin: Entry | None = None
        self._last_step: dict[str, Json] = {}
        """Of each instance's run chart."""
        self._started: dict[tuple[str, str], tuple[str, Entry]] = {}
        """By instance and state: the kind of its step, and the move that started it."""
        self._decided: dict[str, str] = {}
        self._refs: dict[str, str] = {}
        """The state that asked each question."""

    def owns(self, record: Json) -> bool:
        if record["type"] == "transition" and record["chart"] not in CHARTS:
            return "run" in record
        return (
            "instance" in record
            or record.get("run") in self._entries
            or record["type"] in ("step_started", "repair", "event_unread")
            or record.get("ref", "").startswith("wf:")
            or (record.get("chart") == "run" and (record["from"] in _FOLLOWING or record["to"] in _FOLLOWING))
        )

    def unfinished(self) -> str:
        """A clause on the instance that is in the way."""
        live = (entry.key or name for name, entry in self._entries.items() if entry.outcome is None)
        return next((f"instance {name} had not ended" for name in live), "")

    def announce(self, origin: Entry) -> None:
        """Why the slot came. It can start several instances."""
        self._origin = origin

    def take(self, record: Json, at: datetime) -> None:
        name = record.get("instance") or record["run"]
        instance = self._entries.get(name) or self._begin(name, record, at)
        match record:
            case {"instance": _}:
                started = self._started.get((name, record["step"]))
                move = self._steps.announced = started[1] if started else self._latest(instance, at)
                self._steps.of_list = bool(started and started[0] == "each")
                self._steps.take(record, at)
                self._runs.speak_for(move, at)
                return
            case {"type": "transition", "chart": "run", "event": "notify"}:
                if not self._with_messages:
                    self._latest(instance, at).note("It sent a message.")
                return
            case {"type": "transition", "chart": "run"}:
                self._follow(instance, record, at)
            case {"type": "transition"}:
                self._add(instance, at, self._move(name, record), record["guards"])
            case {"type": "step_started"}:
                self._runs.speak_for(self._start_step(instance, record, at), at)
                return
            case {"type": "run_started", "parent": parent}:
                instance.reason, instance.rule, instance.since = (
                    f"the instance {parent} started it as a child",
                    "",
                    None,
                )
            case {"type": "repair"}:
                self._repair(instance, record, at)
            case {"type": "event_unread"}:
                reason = f"it let the event {record['event']} pass, because a guard could not read its data"
                self._add(instance, at, reason, {}).note(sentence(record["cause"]))
            case {"type": "decision"}:
                self._decide(instance, record)
            case {"type": "run_ended"}:
                self._end(instance, record, at)
        if instance.moves:
            self._runs.speak_for(instance.moves[-1], at)

    def _begin(self, name: str, record: Json, at: datetime) -> Entry:
        first = record.get("from") == "queued" and "instance" not in record
        entry, self._runs.announced = self._runs.announced if first else None, None
        if entry is None:
            entry = Entry("Ran" if first else "Was running", at)
            if first and self._origin and self._origin.at == at:
                entry.reason, entry.rule = self._origin.reason, self._origin.rule
                entry.since, entry.guards = self._origin.since, self._origin.guards
            self._runs.entries.append(entry)
        entry.run, entry.is_instance, entry.until = name, True, self.phrasing.now
        entry.key, self._entries[name], self.newest = record.get("key"), entry, entry
        return entry

    def _add(self, instance: Entry, at: datetime, clause: str, guards: dict[str, bool]) -> Entry:
        instance.moves.append(move := Entry("Moved", at, clause, guards=guards))
        return move

    def _latest(self, instance: Entry, at: datetime) -> Entry:
        return instance.moves[-1] if instance.moves else self._add(instance, at, "it was under way", {})

    def _move(self, name: str, step: Json) -> str:
        source, target = step["from"], step["to"]
        if not source:
            return f"it began in {target}"
        if step["event"] == "moved by hand":
            return f"it was moved from {source} to {target} by {self._moved_by.get(name, 'hand')}"
        if step["event"] == "renamed":
            return f"its state {source} was renamed {target}"
        reasons = [
            *filter(None, [self._cause(name, step["event"])]),
            *(self.phrasing.verdict(step["chart"], *guard) for guard in step["guards"].items()),
        ]
        move = f"stayed in {source}" if source == target else f"went from {source} to {target}"
        return f"it {move}" + (f", because {', and '.join(reasons)}" if reasons else "")

    def _cause(self, name: str, event: str) -> str:
        ending, _, state = event.partition(".")
        if ending not in STEP_EVENTS:
            return event and f"the event {event} had happened"
        if state.startswith("state."):
            return f"all of {state.removeprefix('state.').replace('_', '-').rstrip('-')} had finished"
        if ending == "timeout":
            return f"{state} had timed out"
        if ending == "failed":
            return "its step had failed"
        if ending == "done":
            kind = self._started.get((name, state), ("",))[0]
            return "each of its items was done" if kind == "each" else _DONE.get(kind, "its step was done")
        return self._decided.pop(f"{name} {state}", f"it was {ending}")

    def _start_step(self, instance: Entry, record: Json, at: datetime) -> Entry:
        state, kind = record["state"], record["kind"]
        # Parallel regions are entered by one move each.
        of_now = (move for move in reversed(instance.moves) if move.at == at)
        entering = (move for move in of_now if re.split(",| by ", move.reason)[0].endswith(f" {state}"))
        move = next(entering, None) or self._latest(instance, at)
        if kind != "timeout":
            self._started[record["run"], state] = "each" if "each" in record else kind, move
        if "ref" in record:
            self._refs[record["ref"]] = state
        until = self.phrasing.later(datetime.fromisoformat(record["until"]), at) if "until" in record else ""
        words = _STARTED.get(kind, "")
        if "each" in record:
            words = f"It had {wording.count(record['each'], 'item')} for {_FOR_EACH[kind]}."
        if words:
            move.note(words.format(state=state, until=until, target=record.get("target")))
        return move

    def _repair(self, instance: Entry, record: Json, at: datetime) -> None:
        """It had failed. If it goes on, it does so under the same id."""
        action, by, self.repaired_at = record["action"], record["by"], at
        instance.outcome, instance.until = ("stopped", at) if action == "stop" else (None, self.phrasing.now)
        if action == "move":
            self._moved_by[record["run"]] = by
        else:
            self._add(instance, at, f"it was {'stopped' if action == 'stop' else 'retried'} by {by}", {})

    def _decide(self, instance: Entry, record: Json) -> None:
        key = f"{instance.run} {self._refs.pop(record['ref'], '')}"
        if record["decision"] == "expired":
            self._decided[key] = "nobody had decided in time"
        elif record["decision"] != "withdrawn":
            self._decided[key] = f"it was {record['decision']} by {record['by']}"

    def _follow(self, instance: Entry, step: Json, at: datetime) -> None:
        self._last_step[step["run"]] = step
        self._moved_by.pop(step["run"], None)
        if step["to"] == "stranded" != step["from"]:
            self._add(instance, at, f"it was stranded, because {self.phrasing.because(step)}", step["guards"])
        elif (step["from"], step["to"]) == ("stranded", "following"):
            self._add(instance, at, "it went on, because its workflow had its state", step["guards"])

    def _end(self, instance: Entry, record: Json, at: datetime) -> None:
        step = self._last_step.pop(record["run"], {"chart": "run", "guards": {}})
        instance.until, instance.outcome = at, record["outcome"]
        instance.cost += record["cost"]
        if record["outcome"] == "failed":
            move = self._add(instance, at, "it failed", step["guards"])
            move.rule = failing_rule(step)
            move.note(sentence(record["cause"]))
        elif record["outcome"] == "stopped":
            reason = self.phrasing.because(step)
            self._add(instance, at, "it was stopped" + (reason and f", because {reason}"), step["guards"])
        else:
            self._latest(instance, at).note("That was its end.")
        self._runs.latest = instance.moves[-1]
