"""Why a conversation came onto the brief, or left it."""

from datetime import datetime

from watchbill.explaining.entries import Entry, Phrasing
from watchbill.values import Json

_LISTED = {
    "waiting-on-you": ("Listed", "waits on you"),
    "waiting-on-them": ("Listed", "waits on them"),
    "important": ("Listed", "is important"),
    "snoozed": ("Snoozed", "is hidden"),
}
_CAUSES = {
    "theirs": "a new mail came",
    "yours": "you replied",
    "mail_left": "its mail left the inbox, or a model found it unimportant",
    "newest_missing": "its mail left the mailbox",
    "snooze": "you snoozed it",
    "wake": "its snooze ended",
    "put_away": "you marked it as done, or dismissed it",
    "bring_back": "you brought it back",
    "crowded": "there were more than limits.max_conversations",
    "prune": "it was pruned",
}


class Conversations:
    def __init__(self, phrasing: Phrasing, entries: list[Entry]) -> None:
        self._phrasing, self._entries = phrasing, entries
        self._unsettled: dict[str, Json] = {}
        """By conversation: the transition after which it has yet to come to rest."""

    def take(self, step: Json, at: datetime) -> None:
        name, target = step["conversation"], step["to"]
        if target == "settling":
            self._unsettled[name] = step
            return
        cause = self._unsettled.pop(name, step)
        if cause["from"] == target or cause["event"] == "absorbed":
            return
        if target in _LISTED:
            verb, condition = _LISTED[target]
        elif cause["from"] in _LISTED:
            verb, condition = "Unlisted", "awaits their answer" if target == "expecting" else "is done"
        else:
            return
        reasons = [self._cause(cause)]
        if cause is not step and target != "snoozed":
            reasons.append(self._phrasing.because(step))
        because = ", and ".join(filter(None, reasons))
        reason = f"the conversation {name} {condition}" + (f", because {because}" if because else "")
        self._entries.append(Entry(verb, at, reason, "", cause["guards"] | step["guards"]))

    def _cause(self, step: Json) -> str:
        # One guard only says that there was something to undo, and the other is told again as it settles.
        if step["guards"].get("was_put_away"):
            return _CAUSES["bring_back"]
        if step["guards"].get("you_ask"):
            return "you wrote"
        return self._phrasing.because(step) or _CAUSES.get(step["event"], "")
