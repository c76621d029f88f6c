"""What the sorter finds in one mail, before it judges."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from watchbill.sorting import phrases
from watchbill.sorting.addresses import is_mine
from watchbill.sorting.quoting import forwarded_words, is_reply, own_words
from watchbill.sorting.scores import Features, Weights, bulk_features, request_features, score
from watchbill.sorting.words import MAX_TEXT, is_question, sentences_of, words_of
from watchbill.values import Mail

Place = Literal["to", "cc", "unnamed"]

CLEAR = 2.0
"""The score of a sentence that leaves no doubt that it asks."""
QUESTION = 1.0
"""The least score of a question."""
NOTHING = -4.0


@dataclass(frozen=True, slots=True)
class Reading:
    own: str
    forwarded: str
    sentences: tuple[str, ...]
    requests: tuple[float, ...]
    """Each sentence's score."""
    request: float
    """The best of them, or the subject's."""
    bulk: float
    length: int
    """In words."""
    english: bool


@lru_cache(maxsize=32)
def read(subject: str, text: str, weights: Weights) -> Reading:
    own, forwarded = own_words(text), forwarded_words(text, subject)[:MAX_TEXT]
    sentences, words = sentences_of(own), words_of(own)
    english = _is_english(words, weights)
    requests = [_request_score(each, weights) for each in sentences]
    # The question in a reply's subject is the one that is being answered.
    subject_asks = not is_reply(subject) and (is_question(subject) or not sentences)
    best = max([NOTHING, *requests, *([_request_score(subject, weights)] if subject_asks else [])])
    bulk = score(weights.bulk, bulk_features(f"{subject}\n{own}", weights.vocabulary))
    return Reading(own, forwarded, tuple(sentences), tuple(requests), best, bulk, len(words), english)


def _is_english(words: Sequence[str], weights: Weights) -> bool:
    spelled = [word for word in words if word[0].isalpha()]
    return sum(word in weights.vocabulary for word in spelled) >= 0.45 * len(spelled)


def _request_score(sentence: str, weights: Weights) -> float:
    if not _is_english(words_of(sentence), weights):
        return CLEAR if is_question(sentence) or phrases.FOREIGN_REQUEST.search(sentence) else NOTHING
    if not is_question(sentence) and not (sentence := _without_courtesies(sentence)):
        return NOTHING
    learned = score(weights.request, request_features(sentence, weights.vocabulary))
    if phrases.REQUEST.search(sentence) or phrases.FOREIGN_REQUEST.search(sentence):
        return max(learned, CLEAR)
    if is_question(sentence):
        return max(learned, QUESTION)
    return min(learned, -1.0) if phrases.COURTESY.search(sentence) else learned


def _clauses(sentence: str) -> list[str]:
    parts = re.split(r"[,;]| [-–—] ", sentence.replace("’", "'"))
    return [clause for part in parts if (clause := part.strip(" .!:)"))]


def _without_courtesies(sentence: str) -> str:
    clauses = _clauses(sentence)
    rest = [it for it in clauses if not (phrases.THANKS.fullmatch(it) or phrases.AGREEMENT.fullmatch(it))]
    return sentence if rest == clauses else ", ".join(rest)


def only_thanks(mail: Mail, reading: Reading) -> bool:
    """Besides a greeting and the sender's name, it says nothing else."""
    names = set(words_of(f"{mail.sender_name} {mail.sender.partition('@')[0]}"))
    clauses = (clause for sentence in reading.sentences for clause in _clauses(sentence))
    said = [it for it in clauses if not (phrases.GREETING.fullmatch(it) or names.issuperset(words_of(it)))]
    return bool(said) and not reading.forwarded and all(map(phrases.THANKS.fullmatch, said))


def place_in(mail: Mail, me: Sequence[str]) -> Place:
    """With no address of the person's to go by, all mail is to them."""
    if not me or any(is_mine(address, me) for address in mail.to):
        return "to"
    return "cc" if any(is_mine(address, me) for address in mail.cc) else "unnamed"


def greets(reading: Reading, me: Sequence[str]) -> bool:
    """It begins with the name that one of the person's addresses begins with."""
    names = {re.split(r"[\W\d_]", address.casefold())[0] for address in me}
    return any(len(word) > 1 and word in names for word in words_of(reading.own[:80])[:3])


def answered_features(mail: Mail, reading: Reading, me: Sequence[str]) -> Features:
    return {
        place_in(mail, me): 1,
        "recipients": math.log(len(mail.to) or 1),
        "reply": is_reply(mail.subject),
        "greeted": greets(reading, me),
        "question": any(map(is_question, reading.sentences)),
        "request": max(-2, min(reading.request, 3)) / 2,
        "bulk": max(-5, min(reading.bulk, 2)) / 2,
        "length": math.log(max(reading.length, 30) / 30),
    }
