"""Which calendar entries are one meeting: under a new UID, or as a copy in another calendar."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from watchbill.engine.queries import watch
from watchbill.engine.state import KeptMeeting, Source
from watchbill.engine.view import View, digest
from watchbill.values import Agenda, Meeting

_SENTENCE = re.compile(r"(?<=[.!?])(?=\s)|(?=\n)")


@lru_cache(maxsize=2048)
def title_digest(title: str) -> str:
    return digest(title.casefold().split())


def take_details(view: View, kept: KeptMeeting, meeting: Meeting) -> None:
    kept.content, kept.title_digest, kept.free = meeting, title_digest(meeting.title), meeting.free
    kept.start, kept.end = watch.instant_of(view, meeting.start), watch.instant_of(view, meeting.end)
    kept.first_day, kept.end_day = (meeting.start, meeting.end) if meeting.all_day else (None, None)
    kept.with_others, kept.place_digest = watch.with_others(meeting), _place_digest(meeting)


def _place_digest(meeting: Meeting) -> str:
    return title_digest(f"{meeting.location} {meeting.link}")


def is_elsewhere(kept: KeptMeeting, listed: Meeting) -> bool:
    """Format 1 kept nothing of a place."""
    return kept.place_digest not in ("", _place_digest(listed))


def has_other_time_or_title(view: View, kept: KeptMeeting, listed: Meeting) -> bool:
    """An all-day event goes by its dates, which a change of zone leaves alone."""
    times = (kept.first_day, kept.end_day) if kept.first_day else (kept.start, kept.end)
    return times != (listed.start, listed.end) or kept.title_digest not in ("", title_digest(listed.title))


def differs_in_detail(view: View, kept: KeptMeeting, listed: Meeting) -> bool:
    now = (
        watch.with_others(listed),
        watch.instant_of(view, listed.end),
        listed.free,
        title_digest(listed.title),
    )
    return now != (kept.with_others, kept.end, kept.free, kept.title_digest) or is_elsewhere(kept, listed)


def listed_by(view: View, source: Source, agenda: Agenda) -> dict[str, Meeting]:
    """Each entry under the key and with the id that it is kept by, which outlast a change of its UID.

    One whose UID is kept from a second calendar is left out, unless it is another meeting.
    """
    table, prefix = view.tables.meetings, f"{source.reader}/"
    unclaimed = {
        key: kept
        for key, kept in table.items()
        if (kept.reader, kept.source) == (source.reader, source.source)
    }
    entries = agenda.meetings[: view.limits.max_meetings]
    marks = [(title_digest(each.title), watch.instant_of(view, each.start)) for each in entries]
    keys: dict[int, str] = {}
    for index, entry in enumerate(entries):
        if (kept := unclaimed.get(prefix + entry.id)) and _mark(kept) in (
            marks[index],
            ("", marks[index][1]),
        ):
            keys[index] = unclaimed.pop(kept.id).id

    by_mark = defaultdict(list)
    for kept in unclaimed.values():
        by_mark[_mark(kept)].append(kept.id)
    for index, (title, start) in enumerate(marks):
        # Format 1 kept nothing of a title.
        if index not in keys and (alike := by_mark.get((title, start)) or by_mark.get(("", start))):
            keys[index] = unclaimed.pop(alike.pop()).id

    taken = set(keys.values())
    for index, entry in enumerate(entries):
        if index in keys:
            continue
        key, (title, start) = prefix + entry.id, marks[index]
        other = table.get(key)
        if f"{key}/{source.source}" in unclaimed:
            key += f"/{source.source}"
        elif other and other.source != source.source and other.source in view.config.calendars:
            if is_same(other, title, start):
                continue
            key += f"/{source.source}"
        keys[index] = f"{key}/{digest(source.source, title, start)}" if key in taken else key
        taken.add(keys[index])
    return {key: _with_id(entries[index], key.removeprefix(prefix)) for index, key in sorted(keys.items())}


def is_same(kept: KeptMeeting, title: str, start: datetime) -> bool:
    """For an entry with its UID in a second calendar. Feeds that count from 1 share UIDs by chance."""
    return kept.title_digest in ("", title) or kept.start == start


def _mark(kept: KeptMeeting) -> tuple[str, datetime]:
    return kept.title_digest, kept.start


def _with_id(meeting: Meeting, id: str) -> Meeting:
    return meeting if meeting.id == id else replace(meeting, id=id)


def _likeness(kept: KeptMeeting) -> tuple[object, ...]:
    return kept.reader, kept.title_digest or kept.id, kept.start, kept.end


def with_copies(meetings: Iterable[KeptMeeting]) -> list[list[KeptMeeting]]:
    """Grouped by title, start and end. The first of a group stands for it."""
    groups = defaultdict(list)
    for kept in sorted(meetings, key=lambda kept: (not kept.prep_settled, not kept.with_others, kept.id)):
        groups[_likeness(kept)].append(kept)
    return list(groups.values())


def copies_of(view: View, kept: KeptMeeting) -> list[KeptMeeting]:
    others = (each for each in view.tables.meetings.values() if each.start == kept.start and each is not kept)
    return [each for each in others if _likeness(each) == _likeness(kept)]


def place_and_link(copies: Sequence[KeptMeeting]) -> tuple[str, str]:
    """A synced copy often lacks them."""
    read = [kept.content for kept in copies if kept.content]
    places, links = (each.location for each in read), map(watch.join_link, read)
    return next(filter(None, places), ""), next(filter(None, links), "")


def message(view: View, kept: KeptMeeting, kind: str, prep: str) -> tuple[str, str]:
    """The title and the text of a reminder or a prep."""
    name = kept.content.title if kept.content else "A meeting"
    title = f"{name} at {kept.start.astimezone(view.zone):%H:%M}"
    lines = [title, prep, *place_and_link([kept, *copies_of(view, kept)])]
    return f"{kind.capitalize()}: {title}", "\n".join(dict.fromkeys(filter(None, lines)))


def still_true(prep: str, written: str, place: str, link: str) -> str:
    """A prep, less its sentences that name a place or link which the message `written` had, and is gone."""
    then = written.partition("\n")[2].removeprefix(prep).splitlines()
    gone = [
        re.compile(rf"(?<!\w){re.escape(each)}(?!\w)", re.IGNORECASE)
        for each in filter(None, then)
        if each not in (link, *place.splitlines())
    ]
    return "".join(it for it in _SENTENCE.split(prep) if not any(old.search(it) for old in gone)).strip()
