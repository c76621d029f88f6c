"""Each new mail, from its arrival to the brief, by the `mail` chart."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from typing import Literal

from watchbill.charts.watch import MailChart
from watchbill.engine import bots, ledgers, models
from watchbill.engine.brief import entries
from watchbill.engine.context import BRIEF_READER, Context
from watchbill.engine.delivery import tell
from watchbill.engine.effects import CallModel
from watchbill.engine.inputs import Dismiss, Result
from watchbill.engine.machine import Concern
from watchbill.engine.records import without_quotations
from watchbill.engine.runs.answers import read_json
from watchbill.engine.signals import Configured, Mended, PersonActive, Started, Switched, Trouble
from watchbill.engine.state import KeptMail, Routine, Source
from watchbill.engine.waits import doubling, earliest
from watchbill.engine.watch import helpers
from watchbill.engine.watch.reading import ReadMachine
from watchbill.engine.watch.rules import Verdict, sort_by_rules
from watchbill.errors import NotFound
from watchbill.times import wording
from watchbill.values import Failure, Json, Mail, Turn

AT_HELPERS = 4
"""Mails at the helper models at once."""
DISMISSALS_KEPT, MAX_DISMISSALS = timedelta(days=30), 50


def usable_model(context: Context, watch: Routine, *, confined: bool = False) -> str | None:
    spec = context.specs[watch.id]
    model = context.config.model_for(context.owner_of(watch), spec)
    if model not in context.config.models or model is None:
        return None
    unconfinable = context.config.models[model].api == "command"
    return None if unconfinable and (confined or spec.read_and_draft) else model


def lately_dismissed(context: Context) -> list[str]:
    return [
        sender
        for sender, at in context.tables.home.dismissed_senders.items()
        if context.now - at < DISMISSALS_KEPT
    ]


def take(context: Context, source: Source, mails: Sequence[Mail]) -> bool:
    """Keeps the mails that this reader has not seen, and says whether there were any."""
    if not mails:
        return False
    ledger = f"seen/{source.reader}"
    seen = ledgers.known(context, ledger, (mail.id for mail in mails))
    new = {
        mail.id: mail
        for mail in mails
        if mail.id not in seen and f"{source.reader}/{mail.id}" not in context.tables.mail
    }
    for mail in mails:
        if (kept := context.tables.mail.get(f"{source.reader}/{mail.id}")) and kept.source != source.source:
            context.tables.save(kept).copies[source.source] = mail.locator
    for mail in new.values():
        key, number = f"{source.reader}/{mail.id}", context.new_number()
        context.memory.mail[key] = mail
        context.tables.save(
            KeptMail(
                id=key,
                state="arrived",
                reader=source.reader,
                source=source.source,
                item=mail.id,
                locator=mail.locator,
                number=number,
                arrived_at=context.now,
            )
        )
    if new:
        ledgers.add(context, ledger, new)
    _leave_removed_accounts(context)
    return bool(new)


def take_back(context: Context, source: Source, asked: Iterable[str], found: Sequence[Mail]) -> None:
    by_id = {mail.id: mail for mail in found}
    for item in asked:
        if (kept := context.tables.mail.get(f"{source.reader}/{item}")) and kept.source == source.source:
            if item in by_id:
                context.memory.mail[kept.id] = by_id[item]
                context.tables.to_retime[kept.table, kept.id] = None
            elif not MailMachine(context, kept).send("out_of_reach"):
                MailMachine(context, kept).send("vanished")


def _leave_removed_accounts(context: Context) -> None:
    for kept in context.tables.mail.values():
        if kept.copies and kept.source not in context.config.mail:
            MailMachine(context, kept).send("out_of_reach")


def with_runs(context: Context, reader: str) -> set[str]:
    """The items that an unfinished run was handed, even one of a watch that is now paused."""
    return {item for run in context.tables.runs_for(reader) for item in run.items}


def at_hand(context: Context, watch: Routine) -> list[KeptMail]:
    """The mails in memory that the watch may read and that no run holds, oldest first."""
    reader = context.reader_of(watch.id)
    allowed = context.config.sources_of(context.owner_of(watch), context.specs[watch.id].checks)
    held = with_runs(context, reader)
    kept = [
        kept
        for kept in context.tables.mail.values()
        if kept.reader == reader and kept.id in context.memory.mail
        if kept.source in allowed and kept.item not in held
    ]
    return sorted(kept, key=lambda kept: kept.number)


def sort_waiting(context: Context, reader: str) -> None:
    if context.tables.mail and (watch := context.watch_of(reader)):
        mails = at_hand(context, watch)
        at_helpers = sum(kept.state in ("extracting", "deciding") for kept in mails)
        for kept in mails:
            if at_helpers < AT_HELPERS and MailMachine(context, kept).send("sort"):
                at_helpers += kept.state == "extracting"


def make_room(context: Context, source: Source) -> None:
    """A backlog must not keep newer mail unread, so its oldest mail keeps the rules' verdict."""
    waiting = [kept for kept in context.tables.mail.values() if kept.state != "shown"]
    here = {kept.id for kept in waiting if (kept.reader, kept.source) == (source.reader, source.source)}
    surplus = len(here) - context.limits.max_waiting_mail
    if surplus > 0 and (watch := context.watch_of(source.reader)):
        oldest = [kept for kept in at_hand(context, watch) if kept.id in here and kept.sorted_meanwhile]
        for kept in oldest[:surplus]:
            context.cancel((kept.table, kept.id))
            MailMachine(context, kept).send("crowded")


class MailMachine(ReadMachine[KeptMail]):
    chart = MailChart
    verdict = Verdict(False, False, "")
    in_doubt = False
    answer: helpers.Extract | helpers.Decision | None = None
    failure: Failure | None = None

    @property
    def mail(self) -> Mail:
        return self.context.memory.mail[self.document.id]

    def tags(self) -> Json:
        return self.whose() | {"item": self.document.item}

    def moment(self) -> datetime | None:
        return earliest(self._stalls_at(), self._patience_ends())

    def _stalls_at(self) -> datetime | None:
        return self.document.retry_at if self.document.state in ("extracting", "deciding") else None

    def _patience_ends(self) -> datetime | None:
        kept = self.document
        waits = kept.state != "shown" and not kept.sorted_meanwhile and self.context.attending
        at_hand = waits and kept.id in self.context.memory.mail and self.watch
        return min(kept.arrived_at, self.now) + self.limits.mail_wait if at_hand else None

    def wake(self) -> None:
        if self.reached(self._stalls_at()):
            self.failure = Failure("A helper model stalled.", "transient")
            self.context.cancel((self.document.table, self.document.id))
            self.send("errored")
        elif self.reached(self._patience_ends()):
            self.send("timer")

    def receive(self, result: Result) -> None:
        assert isinstance(result.effect, CallModel)
        reply = models.take_reply(self.context, result.effect.model, result)
        if isinstance(reply, Failure):
            self.failure = reply
        elif self.document.state == "extracting":
            self.answer = read_json(reply.text, helpers.Extract)
        else:
            self.answer = read_json(reply.text, helpers.Decision)
        self.send("errored" if self.failure else "replied")
        if self.document.state in ("shown", "skipped", "gone"):
            sort_waiting(self.context, self.document.reader)

    def finish(self) -> None:
        self.context.memory.mail.pop(self.document.id, None)
        self.context.memory.extracts.pop(self.document.id, None)
        self.context.memory.brief_stale = True
        self._end_wait()

    def _end_wait(self) -> None:
        waited, self.document.sorted_meanwhile = self.document.sorted_meanwhile, False
        if waited and not any(kept.sorted_meanwhile for kept in self.context.tables.mail.values()):
            self.context.signals.append(Mended("unsorted", "mail"))

    # Guards

    def has_helpers(self) -> bool:
        return self.context.config.helpers is not None

    def has_model(self) -> bool:
        return self.watch is not None and usable_model(self.context, self.watch) is not None

    def for_brief(self) -> bool:
        return self.document.reader == BRIEF_READER

    def daily_cap_reached(self) -> bool:
        return bots.daily_cap_reached(self.context)

    def rules_pick(self) -> bool:
        return self._by_rules().important

    def _by_rules(self) -> Verdict:
        return sort_by_rules(self.mail, self.context.config.me, lately_dismissed(self.context))

    def reply_readable(self) -> bool:
        if isinstance(self.answer, helpers.Decision):
            return self.answer.verdict in helpers.VERDICTS
        return self.answer is not None and self.has_helpers()

    def helper_picks(self) -> bool:
        return isinstance(self.answer, helpers.Decision) and self.answer.verdict != "skip"

    def run_picks(self) -> bool:
        return self.verdict.important

    def may_be_meant(self) -> bool:
        return self.in_doubt

    def retry_due(self) -> bool:
        return self.over(self.document.retry_at)

    def too_old(self) -> bool:
        return self.document.shown_at is not None and self.reached(
            self.document.shown_at + self.limits.keep_in_brief
        )

    def seen_by_owner(self) -> bool:
        visit, shown = self.context.tables.home.last_visit, self.document.shown_at
        return visit is not None and shown is not None and visit >= shown

    def awaits_reply(self) -> bool:
        return self.document.needs_reply

    def has_copy(self) -> bool:
        return any(account in self.context.config.mail for account in self.document.copies)

    # Actions

    def turn_to_copy(self) -> None:
        kept, accounts = self.document, self.context.config.mail
        account = next(account for account in kept.copies if account in accounts)
        if kept.source not in accounts:
            kept.copies[kept.source] = kept.locator  # That account may come back.
        kept.source, kept.locator = account, kept.copies.pop(account)

    def _ask(self, purpose: Literal["extract", "decide"], turns: tuple[Turn, ...], schema: Json) -> None:
        model, whose = getattr(self.context.config.helpers, purpose), self.whose()
        self.document.retry_at = self.now + self.limits.stall
        self.context.record("model_call", self.tags(), model=model)
        items = (self.document.item,)
        self.request(
            CallModel(
                model=model,
                purpose=purpose,
                routine=whose.get("routine"),
                bot=whose.get("bot"),
                items=items,
                turns=turns,
                schema=schema,
            )
        )

    def extract(self) -> None:
        self._ask("extract", helpers.extract_turns(self.mail), helpers.EXTRACT_SCHEMA)

    def decide(self) -> None:
        assert isinstance(self.answer, helpers.Extract)
        self.context.memory.extracts[self.document.id] = self.answer
        turns = helpers.decision_turns(self.mail, self.answer, lately_dismissed(self.context))
        self._ask("decide", turns, helpers.DECISION_SCHEMA)

    def postpone(self) -> None:
        kept = self.document
        kept.failures += 1
        kept.retry_at = self.now + doubling(self.limits.source_wait, kept.failures, self.limits.max_backoff)
        self.context.memory.brief_stale = True
        cause = (
            self.failure.cause if self.failure else "A helper's answer was not the JSON that was asked for."
        )
        if self.failure and self.context.config.helpers:
            role = "decide" if kept.id in self.context.memory.extracts else "extract"
            models.note_given_up(self.context, getattr(self.context.config.helpers, role), self.failure)
        self.context.memory.extracts.pop(kept.id, None)
        self.context.record("helper_failed", self.tags(), cause=cause)

    def sort_again(self) -> None:
        self.then("sort")

    def show_by_rules(self) -> None:
        self.verdict = self._by_rules()
        self.show()

    def show_by_helpers(self) -> None:
        assert isinstance(self.answer, helpers.Decision)
        reason = helpers.reason_from(self.context.memory.extracts.pop(self.document.id))
        reason = without_quotations(reason, [self.mail]) or "Worth a look"
        self.verdict = Verdict(True, self.answer.verdict == "needs_reply", reason)
        self.show()

    def show_in_doubt(self) -> None:
        asks = self.document.id in self.context.memory.mail and self._by_rules().needs_reply
        self.verdict = Verdict(True, asks, "The model picked a mail by a wrong id. It may be this one.")
        self.show()

    def show(self) -> None:
        self._put_on_show(self.verdict)
        self._end_wait()
        self.count_sorted()

    def show_meanwhile(self) -> None:
        self._put_on_show(self._by_rules())

    def _put_on_show(self, verdict: Verdict) -> None:
        kept, memory = self.document, self.context.memory
        if not (self.for_brief() or kept.shown_at):
            sender = self.mail.sender if kept.id in memory.mail else "A sender"
            memory.found[kept.reader].append(f"{sender}: {verdict.reason}")
        kept.shown_at, kept.reason, kept.needs_reply = self.now, verdict.reason, verdict.needs_reply
        memory.brief_stale = True

    def report_wait(self) -> None:
        self.document.sorted_meanwhile = True
        what = "Mail waits for a model, and is sorted by the built-in rules meanwhile."
        self.context.signals.append(Trouble("unsorted", "mail", what, *self._why_it_waits()))

    def _why_it_waits(self) -> tuple[str, str]:
        """The cause, and the fix."""
        watch = self.watch
        assert watch
        if self.daily_cap_reached():
            return "The home has spent its daily cap.", "Raise daily_cost, or wait until tomorrow."
        if self.has_helpers() or watch.state == "backed-off":
            return "Its model fails, or is slow.", "Check it with `watchbill doctor --ask-models`."
        if watch.state == "idle" and len(watch.recent_runs) >= self.limits.runs_per_day:
            return f"{watch.id} has had its model runs for the day.", "Wait, or raise limits.runs_per_day."
        return "Its bot is busy.", "The model sorts it as soon as the bot is free."

    def count_sorted(self) -> None:
        if self.for_brief():
            entries.count_done(self.context, "sorted")

    def note_draft(self) -> None:
        self.document.drafted = self.context.memory.brief_stale = True

    def remember_sender(self) -> None:
        if self.document.id in self.context.memory.mail:
            home = self.context.tables.save(self.context.tables.home)
            others = [sender for sender in lately_dismissed(self.context) if sender != self.mail.sender]
            kept = {sender: home.dismissed_senders[sender] for sender in others[1 - MAX_DISMISSALS :]}
            home.dismissed_senders = kept | {self.mail.sender: self.now}


def _tell_findings(context: Context) -> None:
    """A watch that does not deliver to the brief sends one message for all that a tick found."""
    while context.memory.found:
        routine, lines = context.memory.found.popitem()
        watch = context.tables.routines.get(routine)
        title = wording.count(len(lines), "important mail")
        tell(
            context,
            "notify",
            title,
            "\n".join(lines),
            routine=routine,
            bot=context.owner_of(watch) if watch else None,
        )


concern = Concern({KeptMail.table: MailMachine}, settle=_tell_findings)


def shown_mail(context: Context, item: str) -> KeptMail:
    kept = context.tables.mail.get(f"{BRIEF_READER}/{item.strip().removeprefix('<').removesuffix('>')}")
    if kept is None or not kept.shown_at:
        raise NotFound(f"The brief shows no mail {item[:120]!r}. `watchbill brief --json` lists the ids.")
    return kept


@concern.on(Dismiss)
def _dismiss(context: Context, command: Dismiss) -> Json:
    kept = shown_mail(context, command.item)
    MailMachine(context, kept).send("dismiss")
    context.signals.append(PersonActive())
    return {"dismissed": kept.item}


@concern.on(Configured)
def _follow_accounts(context: Context, _: Configured) -> None:
    _leave_removed_accounts(context)


@concern.on(Switched)
def _wind_timers(context: Context, _: Switched) -> None:
    context.tables.to_retime.update(dict.fromkeys((KeptMail.table, key) for key in context.tables.mail))


@concern.on(Started)
def _pick_up(context: Context, _: Started) -> None:
    for kept in context.tables.mail.values():
        MailMachine(context, kept).send("restarted")
