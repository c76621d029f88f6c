"""What the brief's watch reads, as named events: their data, and whether a routine's filter takes them."""

from dataclasses import dataclass
from email.utils import parseaddr

from watchbill.config.routines import SOURCE_EVENTS, RoutineConfig
from watchbill.engine import events
from watchbill.engine.view import BRIEF_READER, View
from watchbill.values import Json, Mail, Meeting

MAX_REFERENCES = 20

Sighting = events.MailReceived | events.AnswerArrived | events.OfMeeting


@dataclass(frozen=True, slots=True)
class SourceEvent:
    name: str
    reader: str
    source: str
    data: Json
    """Ids and times alone, since it is stored."""
    content: Mail | Meeting | None


def source_event(sighting: Sighting) -> SourceEvent:
    if isinstance(sighting, events.OfMeeting):
        kept, changed = sighting.meeting, isinstance(sighting, events.MeetingChanged)
        data: Json = {"meeting": kept.item, "source": kept.source, "start": kept.start.isoformat()}
        data |= {"gone": sighting.gone} if isinstance(sighting, events.MeetingChanged) else {}
        name = "meeting.changed" if changed else "meeting.starting"
        return SourceEvent(name, kept.reader, kept.source, data, kept.content)
    mail, place = sighting.mail, sighting if isinstance(sighting, events.AnswerArrived) else sighting.document
    answers = [sighting.answers] if isinstance(sighting, events.AnswerArrived) else []
    earlier = dict.fromkeys([mail.conversation, *mail.references[-MAX_REFERENCES:], *answers])
    data = {"mail": mail.id, "source": place.source, "thread": mail.conversation or mail.id}
    data["references"] = [id for id in earlier if id and id != mail.id]
    if answers:
        return SourceEvent("mail.answered", place.reader, place.source, data | {"answers": answers[0]}, mail)
    return SourceEvent("mail.received", place.reader, place.source, data, mail)


def passes_filter(spec: RoutineConfig, data: Json, content: Mail | Meeting | None) -> bool:
    """An out-of-office note is not the word that someone waits for."""
    if isinstance(content, Mail) and not content.auto_reply:
        people, subject = [(content.sender_name, content.sender)], content.subject
        thread = [data["mail"], data["thread"], *data["references"]]
    elif isinstance(content, Meeting):
        people, subject, thread = [("", address) for address in content.others], content.title, []
    else:
        return False
    return (
        (not spec.sender or any(_is_meant(spec.sender, *person) for person in people))
        and (not spec.subject or _plain(spec.subject) in _plain(subject))
        and (not spec.thread or spec.thread.strip("<> ") in thread)
    )


def _is_meant(wanted: str, name: str, address: str) -> bool:
    """Anyone can write an address into their name, so an address is sought in the address alone."""
    wanted, address = _plain(wanted), address.casefold()
    if wanted.startswith("@"):
        return address.endswith(wanted)
    if "@" in wanted:
        return address == parseaddr(wanted)[1]
    return f" {_words(wanted)} " in f" {_words(name)} {_words(address)} " or all(
        word in _words(name).split() for word in _words(wanted).split() or [""]
    )


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())


def _words(text: str) -> str:
    return _plain("".join(letter if letter.isalnum() else " " for letter in text))


def never_raised(view: View) -> list[str]:
    """The events that something listens for, and that no watch reads a source for."""
    watch, config = view.watch_of(BRIEF_READER), view.config
    if watch:
        read = view.sources_of(watch)
    else:
        to_come = not view.briefing and view.tables.setup.state != "done" and config.kind == "personal"
        read = config.sources_of(config.proactive_bot, ("mail", "calendar")) if to_come else []
    apps = {"mail" if source in config.mail else "calendar" for source in read}
    return [
        name
        for name, app in SOURCE_EVENTS.items()
        if app not in apps and (name in view.listeners or named_by(view, name))
    ]


def named_by(view: View, event: str) -> list[str]:
    """A workflow's `*` is no wish to hear of every mail, which would also confine it."""
    return [
        routine
        for routine in view.followers_of(event)
        if routine not in view.workflows or not view.workflows[routine].hears_only_as_any(event)
    ]
