"""What a watch hands to its one batched run, and how that run's answer settles it."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

from pydantic import BaseModel, model_validator

from watchbill.engine import ledgers
from watchbill.engine.context import Context
from watchbill.engine.machine import LONGEST_WAIT
from watchbill.engine.records import mail_record, meeting_record
from watchbill.engine.state import KeptMail, KeptMeeting, Routine, Run
from watchbill.engine.watch import mail
from watchbill.engine.watch.helpers import FLAG, TEXT, dismissal_records, object_schema, one_line
from watchbill.engine.watch.meetings import MeetingMachine
from watchbill.engine.watch.picks import meant
from watchbill.engine.watch.rules import Verdict
from watchbill.times import wording

MAX_PREP = 2_000
ANSWER_SCHEMA = object_schema(
    important={"type": "array", "items": object_schema(id=TEXT, reason=TEXT, needs_reply=FLAG)},
    preps={"type": "array", "items": object_schema(id=TEXT, text=TEXT)},
)


class _Answered(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _null_means_absent(cls, value: object) -> object:
        return (
            {key: each for key, each in value.items() if each is not None}
            if isinstance(value, dict)
            else value
        )


class Pick(_Answered):
    id: str
    reason: str = ""
    needs_reply: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_bare_id(cls, value: object) -> object:
        return {"id": value} if isinstance(value, str) else value


class Prep(BaseModel):
    id: str
    text: str


class WatchAnswer(_Answered):
    quiet: bool = False
    important: list[Pick] = []
    preps: list[Prep] = []

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        # Any other JSON object must not pass for "nothing important".
        if not self.quiet and not self.model_fields_set - {"quiet"}:
            raise ValueError("neither quiet nor a list")
        return self


@dataclass(frozen=True, slots=True)
class Batch:
    meetings: list[KeptMeeting]
    mails: list[KeptMail]

    @property
    def size(self) -> int:
        return len(self.meetings) + len(self.mails)

    @property
    def ids(self) -> list[str]:
        return [kept.item for kept in self.mails] + [kept.item for kept in self.meetings]

    def item_records(self, context: Context) -> list[str]:
        memory = context.memory
        return [
            *(meeting_record(memory.meetings[kept.id], context.zone) for kept in self.meetings),
            *(mail_record(memory.mail[kept.id]) for kept in self.mails),
        ]

    def records(self, context: Context) -> list[str]:
        dismissed = mail.lately_dismissed(context) if self.mails else ()
        return [*self.item_records(context), *dismissal_records(dismissed)]


def any_waiting(context: Context, watch: Routine) -> bool:
    return bool(context.tables.mail or context.tables.meetings) and waiting(context, watch).size > 0


def waiting(context: Context, watch: Routine) -> Batch:
    """The next batch. Meetings go first, since their preps cannot wait."""
    if not mail.usable_model(context, watch):
        return Batch([], [])
    reader, now, limits = context.reader_of(watch.id), context.now, context.limits
    allowed = context.config.sources_of(context.owner_of(watch), context.specs[watch.id].checks)
    held = mail.with_runs(context, reader)
    due = [
        kept
        for kept in context.tables.meetings.values()
        if kept.with_others
        and not kept.prep_settled
        and not kept.first_day
        and kept.item not in held
        and now < kept.start <= now + limits.prep
        if kept.reader == reader and kept.source in allowed and kept.id in context.memory.meetings
    ]
    meetings = sorted(due, key=lambda kept: (kept.start, kept.id))[: limits.batch]
    mails = [kept for kept in mail.at_hand(context, watch) if kept.state == "queued"]
    whole = Batch(meetings, mails[: limits.batch - len(meetings)])
    if watch.batch_room is None or now - watch.batch_room[1] > LONGEST_WAIT:
        return whole
    lengths = accumulate(map(len, whole.item_records(context)))
    size = max(1, sum(length <= watch.batch_room[0] for length in lengths))
    return Batch(meetings[:size], whole.mails[: max(0, size - len(meetings))])


def length_of(context: Context, run: Run) -> int:
    """Of the records of the items that it was handed."""
    keys, memory = [f"{run.reader}/{item}" for item in run.items], context.memory
    return sum(len(mail_record(memory.mail[key])) for key in keys if key in memory.mail) + sum(
        len(meeting_record(memory.meetings[key], context.zone)) for key in keys if key in memory.meetings
    )


def respell(context: Context, run: Run, answer: WatchAnswer) -> None:
    """Gives each pick and prep the id of the item that it means. An earlier mail's id is no slip."""
    earlier = ledgers.known(context, f"seen/{run.reader}", (pick.id for pick in answer.important))
    answer.important = [pick for pick in answer.important if pick.id in run.items or pick.id not in earlier]
    named: list[Pick | Prep] = [*answer.important, *answer.preps]
    for each in named:
        each.id = meant(each.id, run.items) or each.id


def _may_be_meant(context: Context, run: Run, picked: Collection[str]) -> list[str]:
    """Bulk mail counts only if there is no other."""
    if all(item in run.items for item in picked):
        return []
    rest = {item: context.memory.mail.get(f"{run.reader}/{item}") for item in run.items if item not in picked}
    return [item for item, each in rest.items() if each and not each.automated] or list(rest)


def settle(context: Context, run: Run, answer: WatchAnswer) -> str:
    """Settles every item that the run was handed and no other. Returns what it found, as counts."""
    picks = {pick.id: pick for pick in answer.important}
    preps = {prep.id: prep.text.strip()[:MAX_PREP] for prep in answer.preps}
    picked = prepared = 0
    doubtful = _may_be_meant(context, run, picks.keys())
    for item in run.items:
        if kept_mail := context.tables.mail.get(f"{run.reader}/{item}"):
            machine = mail.MailMachine(context, kept_mail)
            if pick := picks.get(item):
                machine.verdict = Verdict(
                    True, pick.needs_reply, one_line(pick.reason) or "Picked as important"
                )
                picked += 1
            machine.in_doubt = item in doubtful
            machine.send("answered")
        if kept_meeting := context.tables.meetings.get(f"{run.reader}/{item}"):
            meeting = MeetingMachine(context, kept_meeting)
            meeting.prep = preps.get(item, "")
            prepared += bool(meeting.prep)
            meeting.send("answered")
    found = ((picked, "important mail"), (prepared, "meeting prep"))
    return ", ".join(wording.count(number, noun) for number, noun in found if number)
