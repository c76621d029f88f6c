"""The day's card, by the `brief` chart."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime, time, timedelta
from functools import cached_property

from watchbill.charts.brief import BriefChart
from watchbill.engine.brief import entries, rows
from watchbill.engine.brief.entries import thread_of
from watchbill.engine.context import BRIEF_READER, Context, digest
from watchbill.engine.delivery import tell
from watchbill.engine.machine import Concern, Machine
from watchbill.engine.signals import Configured, Switched
from watchbill.engine.state import Brief, Entry
from watchbill.engine.watch.mail import MailMachine
from watchbill.engine.watch.sources import RECALL
from watchbill.times import wording
from watchbill.times.parsing import on_day
from watchbill.values import Json

_NEEDS = {
    "reply": ("mail awaits your reply", "mails await your reply"),
    "clash": ("pair of meetings clashes", "pairs of meetings clash"),
    "source": ("source cannot be read", "sources cannot be read"),
    "missed": ("routine missed its time", "routines missed their time"),
    "failed": ("routine failed", "routines failed"),
    "model": ("model needs attention", "models need attention"),
    "approval": ("run waits for you", "runs wait for you"),
}


def needs_in_words(kinds: Iterable[str]) -> str:
    """Counts only: a notification never carries a subject."""
    counted = Counter(_NEEDS.get(kind, ("other problem", "other problems")) for kind in kinds)
    return ", ".join(wording.count(number, *words) for words, number in counted.items())


def introduction(routine: str) -> str:
    return (
        "This is your daily brief. Watchbill reads your mail and calendar for it, and never sends mail. "
        f"Stop it with `watchbill pause {routine}`, "
        f"or change it under [routines.{routine}] in watchbill.toml."
    )


class BriefMachine(Machine[Brief]):
    chart = BriefChart

    @cached_property
    def rows(self) -> rows.Rows:
        watch = self.context.watch_of(BRIEF_READER)
        return rows.build(self.context, watch) if watch else rows.Rows()

    def tags(self) -> Json:
        watch = self.context.watch_of(BRIEF_READER)
        return {"routine": watch.id, "bot": self.context.owner_of(watch)} if watch else {}

    def moment(self) -> datetime | None:
        if self.document.state in ("", "off") and not self.context.tables.mail:
            return None
        today = self.document.today
        if today is None:
            return self.now
        # A change of zone can take the date back.
        return on_day(min(today, self.context.today) + timedelta(days=1), time(), self.context.zone)

    def exists(self) -> bool:
        """Whether there is a card today, even if this tick has yet to make it."""
        made = self.document.state == "shown"
        return self.watch_on() and (self.worth_showing() or (made and not self.card_outdated()))

    def wake(self) -> None:
        context, brief = self.context, self.context.tables.save(self.document)
        brief.today = context.today
        visit = context.tables.home.last_visit
        if visit and brief.unseen_at and visit >= brief.unseen_at:
            brief.unseen, brief.unseen_at = {}, None
        entries.keep_results(context, brief.results, self._still_shown)
        for kept in list(context.tables.mail.values()):
            MailMachine(context, kept).send("new_day")
        context.memory.brief_stale = True

    def _still_shown(self, entry: Entry) -> bool:
        context = self.context
        waits = entries.is_unseen(context, entry) and self.now - entry.at < self.limits.keep_in_brief
        return waits or entry.at.astimezone(context.zone).date() >= context.today

    def _details(self) -> str:
        """While a title is not read back, it counts as unchanged."""
        known = all(row["title"] != rows.UNAVAILABLE for row in self.rows.your_day)
        return digest(self.rows.your_day) if known else self.document.details

    def watch_on(self) -> bool:
        return self.context.watch_of(BRIEF_READER) is not None

    def frozen(self) -> bool:
        return bool(self.context.tables.home.frozen)

    def worth_showing(self) -> bool:
        return bool(self.rows.needs_you or self.rows.your_day or self.rows.important or self.rows.only_copies)

    def card_outdated(self) -> bool:
        return (self.document.card_day, self.document.card_bot) != (self.context.today, self.tags()["bot"])

    def rows_changed(self) -> bool:
        return (digest(self.rows.marks), self._details()) != (self.document.digest, self.document.details)

    def unannounced_need(self) -> bool:
        return bool(self.rows.to_announce.keys() - set(self.document.announced))

    def morning_due(self) -> bool:
        return self.context.tables.morning.state == "refreshing"

    def send_unseen_results(self) -> None:
        brief = self.document
        for entry in (unseen := [each for each in brief.results if entries.is_unseen(self.context, each)]):
            link = f"/routines/{entry.routine}"
            tell(self.context, "notify", entry.routine, entry.text, routine=entry.routine, link=link)
        brief.results = [each for each in brief.results if each not in unseen]

    def make_card(self) -> None:
        brief, bot = self.document, self.tags()["bot"]
        if self.card_outdated():
            brief.introduces = brief.card_bot != bot
        brief.card_day, brief.card_bot = self.context.today, bot
        self.edit_card()

    def edit_card(self) -> None:
        brief, shown = self.document, self.rows
        brief.digest, brief.details = digest(shown.marks), self._details()
        brief.announced = [key for key in brief.announced if key in shown.to_announce]
        intro = {"introduction": introduction(self.tags()["routine"])} if brief.introduces else {}
        self.context.record("brief", self.tags(), day=str(brief.card_day), **intro, **shown.sections())
        # A later line for the same day replaces an earlier one. Like the state, it holds ids only.
        items = [row["item"] for row in (*shown.your_day, *shown.important)]
        self.context.write(
            thread_of(brief.card_bot), role="card", card="brief", day=str(brief.card_day), items=items
        )

    def announce(self) -> None:
        new = [kind for key, kind in self.rows.to_announce.items() if key not in self.document.announced]
        self.notify("Your brief needs you", f"{needs_in_words(new)}.")

    def notify(self, title: str, text: str) -> None:
        """All that Needs you now holds counts as announced."""
        self.context.tables.save(self.document).announced = list(self.rows.to_announce)
        tags = self.tags()
        tell(self.context, "brief", title, text, link=f"/threads/{thread_of(tags['bot'])}", **tags)


def _refresh(context: Context) -> None:
    # Just after a start, subjects and titles are still being read back.
    if context.memory.brief_stale and not any(owner == RECALL for owner, _ in context.pending):
        context.memory.brief_stale = False
        BriefMachine(context, context.tables.brief).send(None)


concern = Concern({Brief.table: BriefMachine}, settle=_refresh)


def _mark_stale(context: Context, _: object) -> None:
    context.memory.brief_stale = True


concern.handlers += [(Configured, _mark_stale), (Switched, _mark_stale)]
