"""What became of each named event that was not simply handled as it came."""

from datetime import datetime, timedelta

from watchbill.explaining.entries import Entry, Phrasing
from watchbill.values import Json

_NOTICEABLE = timedelta(seconds=1)
_UNHANDLED_BECAUSE = {
    "timer": "no instance with its key had come in time",
    "instance_gone": "its instance had ended without listening for it",
}
_DROPPED_BECAUSE = {
    "drop_event": "a person dropped it",
    "crowded": "it was the oldest of too many unhandled ones",
    "events_moved": "it went to another home with its routine",
}


class Events:
    def __init__(self, phrasing: Phrasing, entries: list[Entry]) -> None:
        self.phrasing, self.entries = phrasing, entries
        self._came: dict[str, datetime] = {}
        self._kept: dict[str, Entry] = {}
        self._noted: Entry | None = None
        """The run that has been told how long its oldest event waited."""

    def take(self, step: Json, at: datetime, run: Entry | None) -> None:
        """`step` is a transition of the event chart. `run` is the run or instance that last began."""
        id, event, target = step["event_id"], step["event"], step["to"]
        name = f"the event {step['name']}" + (f" for {step['key']}" if "key" in step else "")
        because = self.phrasing.because(step, without=("starts_work",))
        if target != step["from"] and (kept := self._kept.pop(id, None)):
            self._end_keeping(kept, step, at)
        if target == "waiting":
            self._came[id] = at
        elif event == "launch" and run:
            self._launch(run, step, at)
        elif target == "held" != step["from"] and "key" in step:
            self._kept[id] = kept = self._add(
                "Kept", at, f"{name} waited for that instance to listen for it", step
            )
            kept.until = self.phrasing.now
        elif target == "duplicate":
            self._add("Started nothing", at, f"{name} came again, and {because}", step, "duplicate")
        elif (event, target) == ("ended", "unhandled") and run:
            run.note("That left its events unhandled.")
        elif target == "unhandled":
            reason = _UNHANDLED_BECAUSE.get(event) or because or "its run had not succeeded"
            self._add("Could not handle", at, f"{name}, because {reason}", step, "unhandled")
        elif event == "replay":
            self._add("Replayed", at, name, step)
        elif target == "dropped":
            self._add("Dropped", at, f"{name}, because {_DROPPED_BECAUSE.get(event, because)}", step)

    def _add(self, verb: str, at: datetime, reason: str, step: Json, rule: str = "") -> Entry:
        self.entries.append(entry := Entry(verb, at, reason, rule, step["guards"], key=step.get("key")))
        return entry

    def _end_keeping(self, kept: Entry, step: Json, at: datetime) -> None:
        kept.until = at
        if step["to"] == "handled" and at == kept.at:
            self.entries.remove(kept)
        elif step["to"] == "handled":
            kept.note(f"The instance got it at {self.phrasing.later(at, kept.at)}.")

    def _launch(self, run: Entry, step: Json, at: datetime) -> None:
        came = self._came.pop(step["event_id"], at)
        if run.is_instance and not run.reason:
            run.reason = f"the event {step['name']} had happened"
        if at - came >= _NOTICEABLE and run is not self._noted and run.touches(at, at + _NOTICEABLE):
            run.note(f"Its event had waited since {self.phrasing.later(came, at)}.")
            run.since, self._noted = run.since or came, run
