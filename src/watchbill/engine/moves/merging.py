"""Adds what another home knows to what this one knows, so that nothing that either did is done again."""

from collections.abc import Iterable
from dataclasses import replace

from watchbill.engine.bots import MAX_TOLD
from watchbill.engine.brief.entries import keep_results
from watchbill.engine.context import BRIEF_READER, Context, digest
from watchbill.engine.inputs import Remember
from watchbill.engine.state import Bot, Ledger, Source
from watchbill.engine.tables import Tables
from watchbill.engine.watch import mail, sources


def merge_memory(context: Context, theirs: Bot) -> Bot:
    bot = context.tables.save(context.bot(theirs.id))
    bot.notes = _joined(bot.notes, theirs.notes)[-context.limits.memory_notes :]
    bot.told = [*(line for line in bot.told if line not in theirs.told), *theirs.told][-MAX_TOLD:]
    bot.spoken_to |= theirs.spoken_to
    return bot


def merge_reading(context: Context, theirs: Tables) -> None:
    tables, config = context.tables, context.config
    for reader in dict.fromkeys(source.reader for source in theirs.sources.values()):
        sources.interrupt(context, reader)
    for source in theirs.sources.values():
        own = tables.sources.get(source.id)
        elsewhere = own is not None and own.place not in ("", source.place) and source.place
        if source.source in config.mail.keys() | config.calendars.keys():
            _merge_items(context, theirs, source)
            if not elsewhere:
                tables.save(replace(source, state="ready", failures=0, retry_at=None))
    for name, ledger in theirs.ledgers.items():
        kept = tables.save(tables.ledgers.get(name) or Ledger(id=name))
        kept.digests = _joined(kept.digests, ledger.digests)[-context.limits.seen_mail :]
    for seen in theirs.seen_events.values():
        tables.save(seen)
    home, brief = tables.save(tables.home), tables.save(tables.brief)
    home.reported_zone = home.reported_zone or theirs.home.reported_zone
    home.dismissed_senders |= theirs.home.dismissed_senders
    if any(source.reader == BRIEF_READER for source in theirs.sources.values()):
        brief.announced = _joined(brief.announced, theirs.brief.announced)
        new = [entry for entry in theirs.brief.results if entry not in brief.results]
        brief.results = [*brief.results, *new]
        keep_results(context, brief.results, lambda _: True)
    if context.attending:
        context.signals.append(Remember())


def _merge_items(context: Context, theirs: Tables, source: Source) -> None:
    """For a mail that both have seen, theirs is the later word, unless only this home has sorted it."""
    tables, where = context.tables, (source.reader, source.source)
    seen_here, seen_there = _seen(tables, source.reader), _seen(theirs, source.reader)
    held = mail.with_runs(context, source.reader)
    for kept in list(tables.mail.values()):
        settled_there = digest(kept.item) in seen_there and kept.id not in theirs.mail
        if (kept.reader, kept.source) == where and settled_there and kept.item not in held:
            mail.MailMachine(context, kept).send("vanished")
    for kept in sorted(theirs.mail.values(), key=lambda kept: kept.number):
        own = tables.mail.get(kept.id)
        sorted_here = own.state == "shown" if own else digest(kept.item) in seen_here
        if (
            (kept.reader, kept.source) == where
            and kept.item not in held
            and (kept.state == "shown" or not sorted_here)
        ):
            tables.save(replace(kept, number=context.new_number()))
    for meeting in theirs.meetings.values():
        known = tables.meetings.get(meeting.id)
        if (meeting.reader, meeting.source) == where:
            if known and known.start == meeting.start:
                meeting.prep_settled |= known.prep_settled
                meeting.state = "settled" if known.state == "settled" else meeting.state
            tables.save(meeting)


def _seen(tables: Tables, reader: str) -> set[str]:
    ledger = tables.ledgers.get(f"seen/{reader}")
    return set(ledger.digests if ledger else ())


def _joined(older: Iterable[str], newer: list[str]) -> list[str]:
    repeated = set(newer)
    return [*(each for each in older if each not in repeated), *newer]
