"""The only tools that a read-and-draft run has."""

from pydantic import Field

from watchbill.engine import events
from watchbill.engine.effects import SaveDraft
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries.watch import in_ledger
from watchbill.engine.records import mail_record, meeting_record, record
from watchbill.engine.runs.tools.base import BuiltIn
from watchbill.engine.state import KeptMail, Run
from watchbill.engine.view import BRIEF_READER, View
from watchbill.values import Mail

TRIED, SAVED = "drafted", "draft-saved"


def already_drafted(view: View, mail: Mail, *, asked: bool) -> bool:
    """A save that failed or was cut off is tried again only if the person asks."""
    return bool(in_ledger(view, SAVED if asked else TRIED, [mail.conversation or mail.id]))


def _reader(run: Run) -> str:
    return run.work.reader or BRIEF_READER


def _has_app(view: View, run: Run, app: str) -> bool:
    bot = view.config.bots.get(run.bot or "")
    return bot is not None and app in bot.apps


class _OnMail(BuiltIn):
    id: str = Field(description="The mail's id")

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return _has_app(view, run, "mail")

    def find(self, view: View, run: Run) -> tuple[KeptMail, Mail] | None:
        kept = view.tables.mail.get(f"{_reader(run)}/{self.id}")
        return (kept, kept.content) if kept and kept.content else None


class ReadMail(_OnMail):
    """Read the whole text of a mail that is new or in the brief."""

    name = "read_mail"

    def perform(self, view: View, run: Run) -> str:
        found = self.find(view, run)
        return mail_record(found[1], None) if found else "No mail at hand has that id."


class ReadCalendar(BuiltIn):
    """Read today's and the coming meetings."""

    name = "read_calendar"

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return _has_app(view, run, "calendar")

    def perform(self, view: View, run: Run) -> str:
        kept = sorted(
            (m for m in view.tables.meetings.values() if m.reader == _reader(run)),
            key=lambda m: (m.start, m.id),
        )
        meetings = filter(None, (meeting.content for meeting in kept[: view.limits.batch]))
        return "\n".join(meeting_record(meeting, view.zone) for meeting in meetings) or "There are none."


class ReadResults(BuiltIn):
    """Read which mail you picked earlier, and why."""

    name = "read_results"

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return _has_app(view, run, "mail")

    def perform(self, view: View, run: Run) -> str:
        shown = [kept for kept in view.tables.mail.values() if kept.reader == _reader(run) and kept.shown_at]
        newest = sorted(shown, key=lambda kept: kept.number)[-view.limits.batch :]
        return (
            "\n".join(record("result", id=k.item, reason=k.reason, drafted=k.drafted) for k in newest)
            or "There are none."
        )


class Draft(_OnMail):
    """Save a draft reply to a mail that you were handed. It is never sent."""

    name = "save_draft"
    writes = True

    body: str = Field(min_length=1, max_length=20_000)

    def objection(self, view: View, run: Run) -> str:
        found = self.find(view, run)
        if self.id not in run.work.items or found is None:
            return "A draft may only answer a mail that this run was handed."
        drafted = already_drafted(view, found[1], asked=run.kind == "draft" and not run.timing.crashes)
        return "That mail thread has its one draft already." if drafted else ""

    def perform(self, view: View, run: Run) -> Outputs:
        found = self.find(view, run)
        assert found
        kept, mail = found
        # Entered before it is saved: after a crash, a missing draft is better than a second one.
        yield events.EnterInLedger(TRIED, [mail.conversation or mail.id])
        # The call is stored while it runs, and a reply may quote the mail.
        run.loop.calls[0].arguments = {"id": self.id, "body": "…"}
        yield SaveDraft(kept.source, mail, self.body)

    def completed(self, view: View, run: Run) -> Outputs:
        yield events.WorkDone("drafted", BRIEF_READER)
        if found := self.find(view, run):
            yield events.EnterInLedger(SAVED, [found[1].conversation or found[1].id])
            yield events.DraftSaved(found[0].id)


TOOLS: tuple[type[BuiltIn], ...] = (ReadMail, ReadCalendar, ReadResults, Draft)
