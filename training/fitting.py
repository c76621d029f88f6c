"""Fits the sorter's three logistic regressions."""

import re
from collections import Counter
from dataclasses import replace

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from training.corpus import ME, Corpus
from watchbill.sorting import scores
from watchbill.sorting.quoting import own_words
from watchbill.sorting.reading import answered_features, read
from watchbill.sorting.words import MAX_TEXT

MARKS = {"_link", "_address", "_number", "?", "!", "$", "%"}
# Common in the training mail for its company's or its collectors' sake, or also a person's name.
LEFT_OUT = (
    "enron gas power energy trading trader traders pipeline electricity electric oil utility utilities linux "
    "spam com net org www http mark bill bob jack frank grant ken lay sue pat ray rob max cam kit "
    "irish al de en co ii th cellpadding cellspacing charset div equiv ffffff font html meta quot"
)


def vocabulary(corpus: Corpus) -> frozenset[str]:
    """Words that both collections write, mostly in lower case. That leaves out names and house jargon."""
    office, outside, capitalised = Counter(), Counter(), Counter()
    for counts, items in ((office, corpus.inbox + corpus.requests), (outside, corpus.spam + corpus.ham)):
        for item in items:
            text = re.sub(r"\S*[@/]\S*", "", item.mail.text[:MAX_TEXT].replace("’", "'"))
            counts.update(set(re.findall(r"(?<![\w.'])[a-z]+(?:'[a-z]+)?\b", text.replace(" I", " i"))))
            capitalised.update({word.lower() for word in re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", text)})
    ordinary = {
        word
        for word in office
        if min(office[word], outside[word]) >= 3 and office[word] + outside[word] > capitalised[word]
    }
    return frozenset(
        {word for word in ordinary if len(word) > 1 or word in "ai"} - set(LEFT_OUT.split()) | MARKS
    )


def regression(rows, labels, strength, *, least_seen=1, most=None):
    seen = Counter(name for row in rows for name in row)
    names = {name for name, times in seen.items() if times >= least_seen}

    def fitted():
        columns = DictVectorizer()
        table = columns.fit_transform([{k: float(v) for k, v in row.items() if k in names} for row in rows])
        model = LogisticRegression(C=strength, max_iter=500).fit(table, labels)
        return dict(zip(columns.feature_names_, model.coef_[0], strict=True)), model.intercept_[0]

    weights, bias = fitted()
    if most:
        names = set(sorted(weights, key=lambda name: -abs(weights[name]))[:most])
        weights, bias = fitted()
    return {name: round(float(value), 2) for name, value in (weights | {scores.BIAS: bias}).items()}


def fit(corpus: Corpus) -> scores.Weights:
    words = vocabulary(corpus)
    rows = [scores.request_features(item.mail.text, words) for item in corpus.requests]
    request = regression(rows, [item.label for item in corpus.requests], 2, least_seen=3, most=3_000)

    # Unanswered office mail holds newsletters too, so only its replies and forwards count as personal.
    personal = [item for item in corpus.inbox if item.label or re.match("(?i)re:|fw:", item.mail.subject)]
    personal += corpus.ham + [item for item in corpus.requests if item.label]
    texts = [f"{item.mail.subject}\n{own_words(item.mail.text)}" for item in corpus.spam + personal]
    labels = [True] * len(corpus.spam) + [False] * len(personal)
    bulk = regression([scores.bulk_features(text, words) for text in texts], labels, 3, most=1_200)

    weights = scores.Weights(words, request, bulk, {})
    mails = [item.mail for item in corpus.inbox]
    rows = [answered_features(mail, read(mail.subject, mail.text, weights), ME) for mail in mails]
    return replace(weights, answered=regression(rows, [item.label for item in corpus.inbox], 1))
