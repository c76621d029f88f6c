"""A chat's and a prompt routine's eyes: mail, calendars and the brief. Each result is outside text."""

from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from typing import ClassVar

from pydantic import ConfigDict, Field

from watchbill.engine import effects
from watchbill.engine.inputs import Result
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import calendar_range, meetings, rows, threads
from watchbill.engine.queries.runs import MAX_PLACES, newest_places
from watchbill.engine.queries.watch import awaiting_check
from watchbill.engine.records import found_mail_record, found_meeting_record, record, unread_record, within
from watchbill.engine.runs.events import LookedUp
from watchbill.engine.runs.tools.base import BuiltIn
from watchbill.engine.state import Conversation, KeptMail, Run
from watchbill.engine.view import BRIEF_READER, View
from watchbill.times.days import parse_day
from watchbill.times.parsing import on_day
from watchbill.values import Mail, MailQuery

MAX_FOUND, FOUND_EXCERPT, WHOLE_MAIL = 10, 400, 20_000
MAX_DAYS, MEETING_EXCERPT = 366, 300
_DAY = "Like 2027-03-01, or today, tomorrow or a weekday"


def sources_for(view: View, run: Run, *apps: str) -> list[str]:
    return view.config.sources_of(run.bot, apps) if run.bot and run.bot in view.config.bots else []


def note_mails(run: Run, source: str, mails: Sequence[Mail]) -> None:
    """So that it can read them again, and what it quotes of them can be kept out of the state."""
    run.loop.places = newest_places(run.loop.places, {mail.id: (source, mail.locator) for mail in mails})
    run.loop.mails_read = (*run.loop.mails_read, *mails)[-MAX_PLACES:]


class Looking(BuiltIn):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)
    harmless = True
    apps: ClassVar[tuple[str, ...]]

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        """Whoever sends a webhook is as much a stranger as a guest."""
        permit = run.permit
        for_stranger = permit.for_guest or (
            permit.confined and not (permit.read_and_draft or run.work.handed)
        )
        return not for_stranger and bool(sources_for(view, run, *cls.apps))

    def findings(self, view: View, run: Run, results: Sequence[Result]) -> Iterator[str]:
        """The records for the model, those that say what is missing first."""
        raise NotImplementedError

    def answer(self, view: View, run: Run, results: Sequence[Result]) -> str:
        return within(list(self.findings(view, run, results)), view.limits.max_text) or "There are none."


def _day(view: View, text: str | None) -> date | None:
    return parse_day(text, view.today) if text else None


def _bad_day(view: View, *texts: str | None) -> str:
    try:
        for text in texts:
            _day(view, text)
    except ValueError:
        return f"That is not a day. Give a date like {view.today}."
    return ""


class SearchMail(Looking):
    """Search the person's inbox, sent mail and archive. Newest first. All that you give must match."""

    name = "search_mail"
    apps = ("mail",)

    words: str | None = Field(None, max_length=200, description="Words of the subject or the text")
    person: str | None = Field(None, max_length=200, description="Part of a name or an address")
    since: str | None = Field(None, description="The first day, like 2027-03-01")
    until: str | None = Field(None, description="The last day")

    def objection(self, view: View, run: Run) -> str:
        return _bad_day(view, self.since, self.until)

    def _past_day(self, view: View, text: str | None) -> date | None:
        """Of mail, "Monday" means the last one."""
        day = _day(view, text)
        is_weekday = bool(text) and not (text or "")[0].isdigit() and (text or "").lower() != "tomorrow"
        return day - timedelta(days=7) if day and is_weekday and day > view.today else day

    def perform(self, view: View, run: Run) -> Outputs:
        first, last = self._past_day(view, self.since), self._past_day(view, self.until)
        query = MailQuery(
            tuple((self.words or "").replace('"', " ").split()),
            self.person or "",
            on_day(first, time(), view.zone) if first else None,
            on_day(last + timedelta(days=1), time(), view.zone) if last else None,
        )
        sources = sources_for(view, run, "mail")
        yield effects.LookUp([effects.SearchMail(source, query, MAX_FOUND + 1) for source in sources])

    def findings(self, view: View, run: Run, results: Sequence[Result]) -> Iterator[str]:
        found: dict[str, tuple[str, Mail]] = {}
        for result in results:
            assert isinstance(result.effect, effects.SearchMail)
            source = result.effect.source
            if failure := result.failure or result.value.gap:
                yield unread_record(source, failure)
            for mail in () if result.failure else result.value.mails:
                found.setdefault(mail.id, (source, mail))
        newest = sorted(found.values(), key=lambda each: threads.date_of(view, each[1]), reverse=True)
        if newest[MAX_FOUND:]:
            yield record("notice", text=f"More mail matches than these {MAX_FOUND}. Narrow the search.")
        for source, mail in newest[:MAX_FOUND]:
            note_mails(run, source, [mail])
            yield found_mail_record(mail, view.zone, FOUND_EXCERPT)


class ReadMail(Looking):
    """Read the whole of a mail that search_mail or read_brief has listed."""

    name = "read_mail"
    apps = ("mail",)

    id: str = Field(description="The mail's id")

    @property
    def item(self) -> str:
        return self.id.removeprefix("<").removesuffix(">")

    def perform(self, view: View, run: Run) -> str | Outputs:
        held = threads.at_hand(view, BRIEF_READER, self.item)
        source, locator = run.loop.places.get(self.item) or (
            (held.source, held.locator) if held else ("", "")
        )
        if source not in sources_for(view, run, "mail"):
            return "No mail at hand has that id. Find it with search_mail first."
        return iter([effects.LookUp([effects.ReadMail(source, {self.item: locator}, None, view.now, 0)])])

    def findings(self, view: View, run: Run, results: Sequence[Result]) -> Iterator[str]:
        for result in results:
            yield from recalled_mail(view, run, result, min(WHOLE_MAIL, view.limits.max_text // 2))


def recalled_mail(view: View, run: Run, result: Result, length: int) -> Iterator[str]:
    assert isinstance(result.effect, effects.ReadMail)
    source, asked = result.effect.source, result.effect.recall
    if result.failure:
        yield unread_record(source, result.failure)
        return
    found = {mail.id: mail for mail in result.value.recalled if mail.id in asked}
    note_mails(run, source, list(found.values()))
    for id in asked:
        if id in found:
            yield found_mail_record(found[id], view.zone, length)
        else:
            yield record("notice", id=id, text="That mail was moved or deleted. A search may find it.")


class ReadCalendar(Looking):
    """Read the person's meetings on any days. Without days: today and the next seven."""

    name = "read_calendar"
    apps = ("calendar",)

    first_day: str | None = Field(default=None, description=_DAY)
    last_day: str | None = Field(default=None, description="Included. Leave it out for one day")

    def _days(self, view: View) -> tuple[date, date]:
        first = _day(view, self.first_day) or view.today
        if not self.last_day:
            return first, first if self.first_day else first + timedelta(days=7)
        is_weekday = self.last_day.lower() not in ("yesterday", "today", "tomorrow")
        return first, parse_day(self.last_day, first if is_weekday else view.today)

    def objection(self, view: View, run: Run) -> str:
        if bad := _bad_day(view, self.first_day, self.last_day):
            return bad
        first, last = self._days(view)
        fits = 0 <= (last - first).days < MAX_DAYS
        return "" if fits else f"Give the earlier day first, and at most {MAX_DAYS} days at once."

    def perform(self, view: View, run: Run) -> Outputs:
        calendars = sources_for(view, run, "calendar")
        yield effects.LookUp(calendar_range.readings(view, calendars, *self._days(view)))

    def findings(self, view: View, run: Run, results: Sequence[Result]) -> Iterator[str]:
        found = calendar_range.gathered(view, results)
        yield from (record("unread", text=text) for _, text in found.problems)
        for copies in sorted(meetings.with_copies(found.meetings), key=lambda copies: copies[0].start):
            fullest = max(copies, key=lambda kept: bool(kept.content and kept.content.location))
            assert fullest.content
            yield found_meeting_record(fullest.content, view.zone, MEETING_EXCERPT)


class ReadBrief(Looking):
    """Read today's brief: what needs the person, whom they wait for, meetings and important mail."""

    name = "read_brief"
    apps = ("mail", "calendar")

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return super().available(view, run) and view.config.kind == "personal"

    def perform(self, view: View, run: Run) -> Outputs:
        """What a start has not read back yet is read for the asking."""
        watch, mail = view.watch_of(BRIEF_READER), sources_for(view, run, "mail")
        lacking: dict[str, dict[str, str]] = {}
        for held in _listed_mail(view) if watch else ():
            if held.source in mail and held.content is None:
                lacking.setdefault(held.source, {})[held.item] = held.locator
        calendars = sources_for(view, run, "calendar") if watch else []
        readings: list[effects.Reading] = [
            *(effects.ReadMail(source, recall, None, view.now, 0) for source, recall in lacking.items()),
            *calendar_range.readings(view, calendars, view.today, view.today),
        ]
        yield effects.LookUp(readings) if readings else LookedUp(())

    def findings(self, view: View, run: Run, results: Sequence[Result]) -> Iterator[str]:
        if not (watch := view.watch_of(BRIEF_READER)):
            yield record("unread", text="The brief is off, so it says nothing. Use your other tools.")
            return
        allowed = sources_for(view, run, *self.apps)
        for source in sorted(set(awaiting_check(view, watch)) & view.config.mail.keys() & set(allowed)):
            yield record("unread", source=source, text="It has not been checked yet, so mail may be missing.")
        days = [result for result in results if isinstance(result.effect, effects.ReadCalendar)]
        yield from ReadCalendar().findings(view, run, days)
        built = rows.build(view, [source for source in allowed if source in view.config.mail])
        for held in _listed_mail(view):
            note_mails(run, held.source, [held.content] if held.content and held.source in allowed else [])
        built.important = [row for row in built.important if row["listed"]]
        for section, listed in built.sections().items():
            for row in listed:
                shown = {key: row.get(key) for key in ("routine", "name", "subject", "reason", "text")}
                yield record("brief", section=section, id=row.get("item"), **shown)
        for result in results:
            if isinstance(result.effect, effects.ReadMail):
                yield from recalled_mail(view, run, result, FOUND_EXCERPT)


def _listed_mail(view: View) -> list[KeptMail | Conversation]:
    listed = (each for each in threads.open_conversations(view) if each.state in threads.LISTED)
    return [
        held for each in listed for held in (threads.newest(view, each), *threads.picked(view, each)) if held
    ]


TOOLS: tuple[type[Looking], ...] = (SearchMail, ReadMail, ReadCalendar, ReadBrief)
