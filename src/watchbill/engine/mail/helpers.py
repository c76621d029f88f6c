"""What the two helper models are asked, and the reason that code writes from their answers."""

from collections.abc import Iterable

from pydantic import BaseModel

from watchbill.engine.answers import FLAG, TEXT, object_schema, one_line
from watchbill.engine.records import FENCE_RULE, dismissal_records, mail_record, record
from watchbill.values import Mail, Turn


class Extract(BaseModel):
    sender: str = ""
    request: str | None = ""
    deadline: str | None = ""
    amount: str | None = ""
    reply_awaited: bool
    kind: str = ""


class Decision(BaseModel):
    verdict: str


VERDICTS = ("important", "needs_reply", "skip")


EXTRACT_SCHEMA = object_schema(
    sender=TEXT, request=TEXT, deadline=TEXT, amount=TEXT, reply_awaited=FLAG, kind=TEXT
)
DECISION_SCHEMA = object_schema(verdict={"type": "string", "enum": list(VERDICTS)})


def extract_turns(mail: Mail) -> tuple[Turn, ...]:
    task = (
        "Describe the mail as JSON: sender, request (a few words of your own), deadline, amount, "
        "reply_awaited, and kind (personal, work, bill, alert, newsletter or other). Leave unknowns empty."
    )
    return Turn("system", f"{task} {FENCE_RULE}"), Turn("user", mail_record(mail))


def decision_turns(mail: Mail, extract: Extract, dismissed: Iterable[str]) -> tuple[Turn, ...]:
    task = (
        'Decide about the mail. Answer with JSON: {"verdict": "important"}, "needs_reply" or "skip". '
        "Lean to skip for senders whose mail the person dismissed."
    )
    records = [
        record("extract", address=mail.sender, mail=extract.model_dump()),
        *dismissal_records(dismissed),
    ]
    return Turn("system", f"{task} {FENCE_RULE}"), Turn("user", "\n".join(records))


def reason_from(extract: Extract) -> str:
    what = extract.request or (f"{extract.kind} mail" if extract.kind else "Worth a look")
    parts = [what.rstrip("."), extract.amount, extract.deadline and f"by {extract.deadline}"]
    reason = ", ".join(one_line(part, 90) for part in parts if part)
    return one_line(reason[:1].upper() + reason[1:])
