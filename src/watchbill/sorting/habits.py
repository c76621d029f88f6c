"""What one person's own replies and dismissals teach. It knows no language, and holds no readable word."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import Literal, NamedTuple

from watchbill.sorting.quoting import is_reply, own_words
from watchbill.sorting.words import MAX_TEXT, words_of
from watchbill.values import Mail

Kind = Literal["answered", "written", "dismissed"]

MAX_PEOPLE, MAX_WORDS = 5, 60
BUCKET_DIGITS = 3
"""Hex digits, so all words of all languages share 4,096 buckets."""
ENOUGH = 5
"""Words count once this many mails were answered, and as many dismissed."""


class Example(NamedTuple):
    kind: Kind
    salt: str
    people: tuple[str, ...]
    """Salted digests of their addresses."""
    buckets: str
    """Those of its words, sorted and joined."""


def from_sent(mail: Mail, salt: str) -> Example:
    """A reply's quotation shows what was answered."""
    people = tuple(_digest(address, salt) for address in mail.to[:MAX_PEOPLE])
    if not (mail.references or is_reply(mail.subject)):
        return Example("written", salt, people, "")
    own = set(own_words(mail.text).splitlines())
    quoted = "\n".join(line for line in mail.text.splitlines() if line not in own)
    return Example("answered", salt, people, "".join(_buckets(mail.subject, quoted)))


def from_dismissed(mail: Mail, salt: str) -> Example:
    buckets = _buckets(mail.subject, own_words(mail.text))
    return Example("dismissed", salt, (_digest(mail.sender, salt),), "".join(buckets))


def _digest(address: str, salt: str) -> str:
    return blake2b(f"{salt} {address.lower()}".encode(errors="replace"), digest_size=5).hexdigest()


def _buckets(subject: str, text: str) -> list[str]:
    words = [word for word in words_of(f"{subject}\n{text[:MAX_TEXT]}") if word[0].isalpha()]
    # A script without spaces comes as single characters, which say more in pairs.
    terms = (word + after if len(word) == 1 else word for word, after in pairwise([*words, ""]))
    first = [*dict.fromkeys(terms)][:MAX_WORDS]
    return sorted({_digest(term, "")[:BUCKET_DIGITS] for term in first})


class Habits:
    """Both leanings are log-odds, to be added to the shipped model's."""

    def __init__(self, examples: Iterable[Example] = ()) -> None:
        self._salts: set[str] = set()
        self._people: Counter[tuple[Kind, str]] = Counter()
        self._words: dict[Kind, Counter[str]] = {"answered": Counter(), "dismissed": Counter()}
        self._mails: Counter[Kind] = Counter()
        for kind, salt, people, buckets in examples:
            self._salts.add(salt)
            self._people.update((kind, person) for person in people)
            if buckets:
                self._mails[kind] += 1
                starts = range(0, len(buckets), BUCKET_DIGITS)
                self._words[kind].update(buckets[at : at + BUCKET_DIGITS] for at in starts)

    def toward_sender(self, mail: Mail) -> float:
        digests = [_digest(mail.sender, salt) for salt in self._salts]

        def times(kind: Kind) -> int:
            return sum(self._people[kind, digest] for digest in digests)

        return 1.5 * math.log((1 + times("answered") + times("written") / 2) / (1 + times("dismissed")))

    def toward_words(self, mail: Mail) -> float:
        """Naive Bayes, damped because a mail's words are far from independent."""
        answered, dismissed = self._mails["answered"], self._mails["dismissed"]
        if min(answered, dismissed) < ENOUGH:
            return 0
        buckets, evidence = _buckets(mail.subject, own_words(mail.text)), 0.0
        for bucket in buckets:
            good, bad = self._words["answered"][bucket], self._words["dismissed"][bucket]
            if good or bad:
                usual = (good + bad) / (answered + dismissed)
                evidence += math.log((good / answered + usual) / (bad / dismissed + usual))
        return max(-2, min(0.5 * evidence / math.sqrt(len(buckets) or 1), 2))


@lru_cache(maxsize=4)
def habits_from(examples: tuple[Example, ...]) -> Habits:
    return Habits(examples)
