"""No mail is lost or shown twice, and at most one briefing routine is on."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from watchbill.engine.effects import Billed, CallModel, ReadMail
from watchbill.simulation.chaos.oracles.evidence import BRIEF, Evidence, Oracle
from watchbill.values import Json

RARELY = timedelta(days=7)
"""A watch whose next check is further off than this is not waited for."""


class OneBriefing(Oracle):
    invariant = "one-briefing"

    def ticked(self) -> None:
        seen = self.seen
        if seen.respecified or any(seen.specs[name].briefing for name in self._changed()):
            on = [name for name, spec in seen.specs.items() if spec.briefing and seen.is_on(name)]
            if len(on) > 1:
                raise self.broke(f"{' and '.join(on)} are on together.")

    def _changed(self) -> Iterator[str]:
        return (name for name in self.seen.changed.get("routines", ()) if name in self.seen.specs)


class Mail(Oracle):
    invariant = "mail"

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence)
        self._since: dict[str, datetime] = {}
        """Reader/source → how far back its first connection must reach."""
        self._sorted: set[str] = set()
        """Each is reader/id."""
        self._gone: set[str] = set()
        self._shown_meanwhile: dict[str, datetime] = {}
        """When the rules showed each mail that still waits for a model."""

    def ticked(self) -> None:
        seen = self.seen
        for effect in seen.tick.effects:
            if isinstance(effect, ReadMail):
                self._since.setdefault(effect.owner[1], seen.now - seen.config.limits.first_mail)
        if kept := seen.changed.get("mail"):
            verdicts = [
                move
                for move in seen.moves["mail"]
                if move["to"] in ("shown", "skipped") and move["from"] != "shown"
            ]
            self._check_once(kept, Counter(move["item"] for move in verdicts))
            self._check_grounds(verdicts)
        for record in seen.records:
            if record["type"] == "brief":
                items = [row["item"] for row in record["important"]]
                if len(set(items)) < len(items):
                    raise self.broke(f"The brief lists a mail twice: {', '.join(items)}.")

    def _check_once(self, changed: dict[str, Json | None], verdicts: Counter[str]) -> None:
        for key, kept in changed.items():
            item, waits = key.partition("/")[2], kept is not None and kept["state"] != "shown"
            if key in self._gone or (key in self._sorted and waits):
                raise self.broke(f"The mail {item} was taken in again after it had been sorted.")
            shown_at = self._shown_meanwhile.pop(key, None)
            if kept and waits and kept.get("shown_at"):
                self._shown_meanwhile[key] = datetime.fromisoformat(kept["shown_at"])
            if not waits and key not in self._sorted:
                self._sorted.add(key)
                aged_out = kept is None and shown_at and self._seen_and_old(shown_at)
                if verdicts[item] > 0 or not aged_out:
                    verdicts[item] -= 1
            if kept is None:
                self._gone.add(key)
        for item, surplus in verdicts.items():
            if surplus > 0 or (surplus and not self._dealt_with(item)):
                raise self.broke(
                    f"The mail {item} was {'sorted twice' if surplus > 0 else 'dropped unsorted'}."
                )

    def _seen_and_old(self, shown_at: datetime) -> bool:
        """The owner has visited since, and it has been listed for as long as the brief lists any."""
        seen = self.seen
        visits = [home["last_visit"] for home in seen.stored["home"].values() if home.get("last_visit")]
        is_old = any(seen.now - shown_at >= config.limits.keep_waiting for config in seen.configs)
        return is_old and any(datetime.fromisoformat(visit) >= shown_at for visit in visits)

    def _dealt_with(self, item: str) -> bool:
        """The person has archived or deleted it, or has answered in its thread. It then needs no verdict."""
        world = self.seen.world
        threads = {mail.id: mail.conversation for inbox in world.inboxes.values() for mail in inbox}
        boxes = [world.mailbox(source) for source in list(world.inboxes)]
        answered = {id for box in boxes for id in box.flagged}
        answered |= {id for box in boxes for mail in box.sent for id in mail.references}
        left = any(item in box.archived or item in box.deleted for box in boxes)
        return left or threads.get(item) in {threads.get(id) for id in answered}

    def _check_grounds(self, verdicts: list[Json]) -> None:
        """A model's verdict needs a well-formed answer to a call that was handed the mail."""
        answers = list(self._answers())
        for move in verdicts:
            if move["event"] not in ("sort", "crowded", "hide"):
                item = move["item"]
                picks = [item in picked for items, picked in answers if item in items]
                if not picks:
                    raise self.broke(f"The mail {item} was settled, and no model had answered about it.")
                if move["to"] == "skipped" and all(picks):
                    raise self.broke(f"The mail {item} was picked as important, and not shown.")

    def _answers(self) -> Iterator[tuple[tuple[str, ...], list[object]]]:
        for result in self.seen.results:
            if isinstance(result.effect, CallModel) and isinstance(result.value, Billed):
                text, items = result.value.reply.text, result.effect.items
                with suppress(ValueError):
                    answer = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
                    picks = [pick.get("id") if isinstance(pick, dict) else pick for pick in _listed(answer)]
                    yield items, [*items] if answer.get("verdict") in ("important", "needs_reply") else picks

    def unfinished(self) -> Iterator[str]:
        seen = self.seen
        for name, spec in seen.specs.items():
            if "mail" in spec.checks and seen.is_on(name) and self._checks_soon(name):
                reader = BRIEF if spec.briefing else name
                for source in seen.config.sources_of(seen.owner_of(name), ("mail",)):
                    if (since := self._since.get(f"{reader}/{source}")) is None:
                        yield f"{name} has never read {source}"
                    for mail in seen.world.inboxes[source] if since else ():
                        owed = since and mail.received and mail.received >= since
                        if (
                            owed
                            and f"{reader}/{mail.id}" not in self._sorted
                            and not self._dealt_with(mail.id)
                        ):
                            yield f"{name} has not sorted the mail {mail.id}"

    def _checks_soon(self, name: str) -> bool:
        spec, slot = self.seen.specs[name], self.seen.stored["routines"][name].get("next_slot")
        rare = slot is not None and datetime.fromisoformat(slot) - self.seen.now > RARELY
        return bool(spec.every or spec.cron) and not rare


def _listed(answer: Json) -> list[object]:
    picks = answer.get("important")
    return picks if isinstance(picks, list) else []
