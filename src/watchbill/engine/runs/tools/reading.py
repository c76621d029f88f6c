"""The only tools that a read-and-draft run has."""

from pydantic import Field

from watchbill.engine import events
from watchbill.engine.effects import SaveDraft
from watchbill.engine.outputs import Outputs
from watchbill.engine.queries import threads
from watchbill.engine.queries.watch import in_ledger
from watchbill.engine.records import mail_record, meeting_record, record
from watchbill.engine.runs.tools.base import BuiltIn
from watchbill.engine.state import Conversation, KeptMail, Run
from watchbill.engine.view import BRIEF_READER, View
from watchbill.values import Mail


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

    def find(self, view: View, run: Run) -> tuple[KeptMail | Conversation, Mail] | None:
        kept = threads.at_hand(view, _reader(run), self.id)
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
    harmless = True

    @classmethod
    def available(cls, view: View, run: Run) -> bool:
        return _has_app(view, run, "mail")

    def perform(self, view: View, run: Run) -> str:
        shown = [kept for kept in view.tables.mail.values() if kept.reader == _reader(run) and kept.shown_at]
        newest = sorted(shown, key=lambda kept: kept.number)[-view.limits.batch :]
        drafted = threads.drafted(view, (kept.item for kept in newest))
        return (
            "\n".join(record("result", id=k.item, reason=k.reason, drafted=k.item in drafted) for k in newest)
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
        if run.kind != "draft" and not threads.is_newest(view, found[0]):
            return "A draft may only answer the newest mail of a thread."
        # A save that failed or was cut off is tried again only if the person asks.
        asked = run.kind == "draft" and not run.timing.crashes
        drafted = in_ledger(view, threads.DRAFT_SAVED if asked else threads.DRAFT_TRIED, [self.id])
        return "That mail has its one draft already." if drafted else ""

    def perform(self, view: View, run: Run) -> Outputs:
        found = self.find(view, run)
        assert found
        held, mail = found
        # Entered before it is saved: after a crash, a missing draft is better than a second one.
        yield events.EnterInLedger(threads.DRAFT_TRIED, [self.id])
        # The call is stored while it runs, and a reply may quote the mail.
        run.loop.calls[0].arguments = {"id": self.id, "body": "…"}
        yield SaveDraft(held.source, mail, self.body, isinstance(held, Conversation) and held.yours)

    def completed(self, view: View, run: Run) -> Outputs:
        yield events.WorkDone("drafted", BRIEF_READER)
        yield events.EnterInLedger(threads.DRAFT_SAVED, [self.id])
        yield events.DraftChanged()


TOOLS: tuple[type[BuiltIn], ...] = (ReadMail, ReadCalendar, ReadResults, Draft)
