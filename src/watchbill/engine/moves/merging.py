"""Merges another home's documents into this one's, so that no work of either is repeated."""

from collections.abc import Mapping
from dataclasses import replace

from watchbill.engine import events
from watchbill.engine.events import MovedIn
from watchbill.engine.outputs import Outputs
from watchbill.engine.tables import Tables
from watchbill.engine.view import BRIEF_READER, View


def memories(theirs: Tables) -> Outputs:
    return (MovedIn(replace(bot, declared=None, rank=0, failure_told="")) for bot in theirs.bots.values())


def named_events(view: View, theirs: Tables, names: Mapping[str, str]) -> Outputs:
    """`names` gives each routine's id here. Events get new ids, since each home numbers its own."""
    for event in sorted(theirs.named_events.values(), key=lambda event: event.number):
        if event.routine in names:
            id = view.new_id("e")
            yield MovedIn(replace(event, id=id, number=view.tables.home.serial, routine=names[event.routine]))


def reading(view: View, theirs: Tables) -> Outputs:
    """The ledgers come after the mail, whose guards ask what this home alone had seen."""
    readers = dict.fromkeys(source.reader for source in theirs.sources.values())
    connected = view.config.mail.keys() | view.config.calendars.keys()
    sources = {key: source for key, source in theirs.sources.items() if source.source in connected}
    yield from map(events.Interrupt, readers)
    yield events.ReadingArrived(theirs)
    for kept in sorted(theirs.mail.values(), key=lambda kept: kept.number):
        if f"{kept.reader}/{kept.source}" in sources:
            yield MovedIn(replace(kept, number=view.new_number()))
    meetings = (kept for kept in theirs.meetings.values() if f"{kept.reader}/{kept.source}" in sources)
    brief = [theirs.brief] if BRIEF_READER in readers else []
    rest = (
        *(each for each in theirs.conversations.values() if each.reader in readers),
        *meetings,
        *sources.values(),
        *theirs.ledgers.values(),
        *theirs.lessons.values(),
        *theirs.seen_events.values(),
        theirs.home,
        *brief,
    )
    yield from map(MovedIn, rest)
    yield events.RecallLater()
