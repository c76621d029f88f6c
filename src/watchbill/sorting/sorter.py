"""Sorts mail by its headers and its wording, for when no model can. The wording it knows is English."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from watchbill.sorting.quoting import is_reply, own_words
from watchbill.values import Mail


@dataclass(frozen=True, slots=True)
class Verdict:
    important: bool
    needs_reply: bool
    reason: str
    """Fixed wording. It is stored, so it never quotes the mail."""


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


_MACHINE_SENDER = re.compile(
    r"no[-_.]?reply|do[-_.]?not[-_.]?reply"
    r"|^(?:mailer-daemon|postmaster|bounces?|notifications?|newsletters?|news|marketing|digest)[@+-]"
)
_REQUEST = _any_of(
    r"(?:can|could|would|will) you",
    r"let (?:me|us) know",
    r"get back to (?:me|us)",
    r"please (?:reply|respond|confirm|review|send|sign|approve|call|advise|check|share|answer)",
    r"(?:need|awaiting|waiting for) your",
    r"need you to",
    r"rsvp",
)
_QUESTION = re.compile(r"\?(?!\S*\w)")  # Not the one inside a web address.
_PRESSING = {
    "It looks like a security alert.": _any_of(
        r"security (?:alert|warning|notice)",
        r"(?:new|unusual|suspicious|unrecogni[sz]ed) (?:sign[- ]?in|log[- ]?in|activity)",
        r"password (?:was|has been) (?:changed|reset)",
    ),
    "It says that a payment is due.": _any_of(
        r"(?:invoice|payment|bill|amount|balance|rent)\b.{0,60}\b(?:due(?! to)|overdue|unpaid)",
        r"payment (?:has )?(?:failed|was declined)",
        r"past due",
        r"(?:overdue|unpaid) (?:invoice|payment|bill)",
    ),
    "It names a deadline.": _any_of(
        r"deadline",
        r"action required",
        r"final notice",
        r"(?:due|expires?) (?:by|on|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    ),
}
_OFFER = _any_of(r"\d+ ?% off", "sale", "coupon", "discount", "newsletter", "digest", "unsubscribe")


def sort_by_rules(mail: Mail, me: Sequence[str], dismissed: Collection[str]) -> Verdict:
    own = {address.lower() for address in me}
    if mail.sender in own:
        return Verdict(False, False, "You sent it yourself.")
    words = f"{mail.subject}\n{own_words(mail.text)}"
    automated = mail.automated or bool(_MACHINE_SENDER.search(mail.sender)) or "unsubscribe" in words.lower()
    only_copied = not own.isdisjoint(mail.cc) and own.isdisjoint(mail.to)
    # The question in a reply's subject is the one that is being answered.
    asked = own_words(mail.text) if is_reply(mail.subject) else words
    if not automated and not only_copied and (_REQUEST.search(asked) or _QUESTION.search(asked)):
        return Verdict(True, True, "A person asks you for something.")
    if mail.sender in {address.lower() for address in dismissed}:
        return Verdict(False, False, "You dismissed mail from this sender.")
    if reason := _pressing_reason(mail.subject, words, automated):
        return Verdict(True, False, reason)
    if automated:
        return Verdict(False, False, "It is a newsletter or an automated message.")
    return Verdict(False, False, "It asks nothing of you.")


def request_in(mail: Mail) -> str:
    """The sentence of its own words that asks for something, or "". It is shown, and never stored."""
    sentences = re.split(r"(?<=[.!?])\s+", " ".join(own_words(mail.text).split()))
    return next((each for each in sentences if _REQUEST.search(each) or _QUESTION.search(each)), "")


def _pressing_reason(subject: str, words: str, automated: bool) -> str | None:
    # Newsletters mention anything, so only their subject counts, and an offer's deadline is none.
    if automated and _OFFER.search(subject):
        return None
    searched = subject if automated and _OFFER.search(words) else words
    return next((reason for reason, pattern in _PRESSING.items() if pattern.search(searched)), None)
