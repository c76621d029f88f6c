"""What a mail asks and by when, in its own sentences."""

import re

from watchbill.sorting.quoting import own_words
from watchbill.sorting.sorter import request_in
from watchbill.values import Mail

LONGEST, LOOKED_AT = 200, 4_000
_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|today|tonight|tomorrow|noon|eod|eow|cob|end of|week|month"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? \d"
_DEADLINE = re.compile(
    r"\bdeadline\b|\b(?:by|before|until|due(?: on)?|no later than) "
    rf"(?:the |this |next )?(?:{_DAY}|{_MONTH}|\d)",
    re.IGNORECASE,
)


def what_and_when(mail: Mail) -> str:
    """Its request, followed by the sentence with the deadline if that is another one. Else ""."""
    request = request_in(mail)
    if not request or _DEADLINE.search(request):
        return _short(request)
    sentences = re.split(r"(?<=[.!?])\s+|\n\s*\n", own_words(mail.text)[:LOOKED_AT])
    lines = (" ".join(sentence.split()) for sentence in sentences)
    return f"{_short(request)} {_short(next(filter(_DEADLINE.search, lines), ''))}".strip()


def _short(sentence: str) -> str:
    return sentence if len(sentence) <= LONGEST else f"{sentence[: LONGEST - 1].rstrip()}…"
