"""Checks: reading each source of a watch, with no model."""

from datetime import time, timedelta
from functools import lru_cache

from watchbill.charts.watch import SourceChart
from watchbill.config.checks import RUNS_SOURCE
from watchbill.engine.context import BRIEF_READER, Context, digest
from watchbill.engine.effects import MailRead, ReadCalendar, ReadMail
from watchbill.engine.inputs import Remember, Result
from watchbill.engine.machine import LONGEST_WAIT, Concern
from watchbill.engine.signals import Checked, Mended, Started, Trouble
from watchbill.engine.state import Notice, Routine, Source
from watchbill.engine.waits import doubling
from watchbill.engine.watch import mail, meetings
from watchbill.engine.watch.reading import ReadMachine
from watchbill.times.parsing import on_day
from watchbill.values import Agenda, Failure

RECALL = "recall"
"""Owns the effects that only refill memory. They are not checks, and move no cursor."""
MAX_UNREADABLE = 5
_place = lru_cache(maxsize=256)(digest)


def sources_of(context: Context, watch: Routine) -> list[str]:
    return context.config.sources_of(context.owner_of(watch), context.specs[watch.id].checks)


def check(context: Context, watch: Routine, *, by_hand: bool) -> None:
    reader, memory = context.reader_of(watch.id), context.memory
    for name in sources_of(context, watch):
        key = f"{reader}/{name}"
        source = context.tables.sources.get(key) or Source(
            id=key, reader=reader, source=name, since=context.now - context.limits.first_mail
        )
        machine = SourceMachine(context, source)
        machine.by_hand = by_hand
        machine.send("check")
    # A slot and the end of a backoff can fall due together, and are one check.
    if RUNS_SOURCE in context.specs[watch.id].checks and (by_hand or watch.checked_at != context.now):
        result = "new" if memory.runs_checked.get(reader, 0) < memory.runs_ended else "nothing"
        memory.runs_checked[reader] = memory.runs_ended
        context.record(
            "check", {"routine": watch.id, "bot": context.owner_of(watch)}, source=RUNS_SOURCE, result=result
        )
    _finish_if_all_read(context, reader)


def source_trouble(source: str, failure: Failure, notice: Notice) -> Trouble:
    fix = failure.remedy or "Check it with `watchbill doctor`."
    return Trouble("source", source, f"{source} cannot be read.", failure.cause, fix, notice=notice)


def is_reading(context: Context, reader: str) -> bool:
    for source in context.tables.sources.values():
        if source.state == "reading" and source.reader == reader:
            return True
    return False


def interrupt(context: Context, reader: str) -> None:
    """Drops the reader's work under way, as a restart does. No cursor has moved for it yet."""
    machines: tuple[SourceMachine | mail.MailMachine, ...] = (
        *(SourceMachine(context, each) for each in context.tables.sources.values() if each.reader == reader),
        *(mail.MailMachine(context, each) for each in context.tables.mail.values() if each.reader == reader),
    )
    for machine in machines:
        context.cancel((machine.document.table, machine.document.id))
        machine.send("restarted")
    context.signals.append(Checked(reader))


def _finish_if_all_read(context: Context, reader: str) -> None:
    if not is_reading(context, reader):
        mail.sort_waiting(context, reader)
        context.signals.append(Checked(reader))


class SourceMachine(ReadMachine[Source]):
    chart = SourceChart
    by_hand = False
    failure: Failure
    result: Result

    def receive(self, result: Result) -> None:
        self.result = result
        if result.failure:
            self.failure = result.failure
        self.send("errored" if result.failure else "answered")
        _finish_if_all_read(self.context, self.document.reader)

    def asked_to_wait(self) -> bool:
        return not self.over(self.document.not_before)

    def retry_due(self) -> bool:
        return self.by_hand or self.over(self.document.retry_at)

    def read(self) -> None:
        source = self.document
        if account := self.context.config.mail.get(source.source):
            place = _place(account.imap, account.user, bool(account.maildir), bool(account.mbox))
            if source.place not in ("", place):
                source.cursor, source.since = None, self.now - self.limits.first_mail
            source.place = place
        self.request(self.effect(new_mail=True))

    def effect(self, *, new_mail: bool) -> ReadMail | ReadCalendar:
        context, source = self.context, self.document
        if source.source not in context.config.mail:
            zone = context.zone
            start = on_day(self.now.astimezone(zone).date(), time(), zone)
            return ReadCalendar(source.source, start, self.now + self.limits.calendar_ahead, zone)
        forgotten, room = {}, self.limits.max_waiting_mail
        for kept in context.tables.mail.values():
            if kept.reader == source.reader and kept.source == source.source:
                room -= kept.state != "shown" and not kept.sorted_meanwhile
                if kept.id not in context.memory.mail:
                    forgotten[kept.item] = kept.locator
        return ReadMail(
            source.source, forgotten, source.cursor, source.since, max(0, room) if new_mail else 0
        )

    def note_trouble(self) -> None:
        source, failure = self.document, self.failure
        source.failures += 1
        source.retry_at = self.now + doubling(
            self.limits.source_wait, source.failures, self.limits.source_max_wait
        )
        source.not_before = self.now + timedelta(seconds=min(failure.wait or 0, LONGEST_WAIT.total_seconds()))
        notice: Notice = "brief" if source.reader == BRIEF_READER else "message"
        self.context.signals.append(source_trouble(source.source, failure, notice))
        self.context.record("check", self.tags(), result="trouble", cause=failure.cause)

    def take_items(self) -> None:
        context, source, value = self.context, self.document, self.result.value
        if source.failures or context.tables.problems:
            context.signals.append(Mended("source", source.source))
        source.failures, source.retry_at, source.not_before = 0, None, None
        new = False
        unreadable: tuple[str, ...] = ()
        if isinstance(value, Agenda):
            new, unreadable = meetings.take(context, source, value.meetings), value.unreadable
            if len(value.meetings) > self.limits.max_meetings:
                unreadable += (f"all events past the first {self.limits.max_meetings} (limits.max_meetings)",)
            if not unreadable and context.tables.problems:
                context.signals.append(Mended("unreadable", source.source))
        else:
            _take_back(context, source, self.result)
            if value.batch:
                new, unreadable = mail.take(context, source, value.batch.mails), value.batch.unreadable
                source.cursor = value.batch.cursor
                if new:
                    mail.make_room(context, source)
        if unreadable:
            what, fix = (
                f"Part of {source.source} was left out.",
                "Look at it in your own mail or calendar app.",
            )
            cause = f"Skipped {unreadable[-1].rstrip('.')}."
            context.signals.append(Trouble("unreadable", source.source, what, cause, fix, details=unreadable))
        skipped = {"unreadable": list(unreadable[:MAX_UNREADABLE])} if unreadable else {}
        context.record("check", self.tags(), result="new" if new else "nothing", **skipped)


def _take_back(context: Context, source: Source, result: Result) -> None:
    assert isinstance(result.effect, ReadMail) and isinstance(result.value, MailRead)
    if result.effect.recall:
        mail.take_back(context, source, result.effect.recall, result.value.recalled)


def take_recalled(context: Context, result: Result) -> None:
    source = context.tables.sources.get(result.effect.owner[1])
    if source is None:
        return
    if isinstance(result.effect, ReadCalendar):
        meetings.take_back(context, source, result.value.meetings if result.value else None)
    elif result.value:
        _take_back(context, source, result)


concern = Concern({Source.table: SourceMachine})


@concern.on(Remember)
def _remember(context: Context, _: Remember) -> None:
    tables, memory, config = context.tables, context.memory, context.config
    forgotten = [
        *(kept for kept in tables.mail.values() if kept.id not in memory.mail and kept.source in config.mail),
        *(
            kept
            for kept in tables.meetings.values()
            if kept.id not in memory.meetings and kept.source in config.calendars
        ),
    ]
    for key in dict.fromkeys(f"{kept.reader}/{kept.source}" for kept in forgotten):
        source = tables.sources.get(key)
        watch = source and context.watch_of(source.reader)
        if (
            source
            and watch
            and source.source in sources_of(context, watch)
            and (RECALL, key) not in context.pending
        ):
            context.request((RECALL, key), SourceMachine(context, source).effect(new_mail=False))


@concern.on(Started)
def _pick_up(context: Context, _: Started) -> None:
    for source in context.tables.sources.values():
        SourceMachine(context, source).send("restarted")
    if context.attending:
        _remember(context, Remember())
