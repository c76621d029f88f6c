"""The three linear models of the sorter, and the features that they weigh. A score is a log-odds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from watchbill.sorting.words import words_of

Features = Mapping[str, float]
BIAS, UNKNOWN = "_bias", "_"


@dataclass(frozen=True, slots=True, eq=False)
class Weights:
    vocabulary: frozenset[str]
    """Ordinary English words. Any other, such as a name, counts as `UNKNOWN`."""
    request: Features
    """Whether a sentence asks for something."""
    bulk: Features
    """Whether a mail reads like advertising."""
    answered: Features
    """Whether a mail is of the kind that gets an answer."""


@cache
def shipped() -> Weights:
    from watchbill.sorting import trained

    def table(text: str) -> Features:
        return {name: int(value) / 100 for name, value in (each.split("=") for each in text.split())}

    tables = map(table, (trained.REQUEST, trained.BULK, trained.ANSWERED))
    return Weights(frozenset(trained.VOCABULARY.split()), *tables)


def score(weights: Features, features: Features) -> float:
    return weights.get(BIAS, 0) + sum(weights.get(name, 0) * value for name, value in features.items())


def request_features(sentence: str, vocabulary: frozenset[str]) -> Features:
    words = ["^", *(word if word in vocabulary else UNKNOWN for word in words_of(sentence)), "."]
    pairs = [f"{first}+{second}" for first, second in pairwise(words)]
    return _spread([*words[1:-1], *pairs], 0.25)


def bulk_features(text: str, vocabulary: frozenset[str]) -> Features:
    return _spread([word for word in words_of(text) if word in vocabulary], 0.35)


def _spread(names: Sequence[str], damping: float) -> Features:
    """Each counts once, and for less in a long text."""
    once = dict.fromkeys(names)
    return dict.fromkeys(once, math.pow(len(once) or 1, -damping))
