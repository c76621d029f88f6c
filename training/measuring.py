"""Cross-validates the whole sorter: each mail is judged by weights that never saw its sender or subject."""

import random
from collections.abc import Iterator
from dataclasses import replace

from sklearn.model_selection import GroupKFold

from training.corpus import ME, Corpus
from training.fitting import fit
from watchbill.sorting import habits
from watchbill.sorting.quoting import own_words
from watchbill.sorting.sorter import sort_by_rules
from watchbill.values import Mail

FOLDS = 5
DISMISSED = 0.5
"""The share of listed, unanswered mail that the simulated person dismisses."""


def folds_of(corpus: Corpus):
    """Each is the weights, and the items that they have not seen."""
    parts = [corpus.inbox, corpus.requests, corpus.spam, corpus.ham]
    splits = [GroupKFold(FOLDS).split(part, groups=[item.group for item in part]) for part in parts]
    for split in zip(*splits, strict=True):
        seen, unseen = (
            Corpus(*([part[at] for at in rows[side]] for part, rows in zip(parts, split, strict=True)))
            for side in (0, 1)
        )
        yield fit(seen), unseen


def _share(results, label) -> str:
    listed = [picked for truth, picked in results if truth == label]
    return f"{sum(listed) / len(listed):.1%} of {len(listed):,}"


def report(folds) -> Iterator[tuple[str, str]]:
    def listed(part, **changes):
        return [
            (item.label, sort_by_rules(replace(item.mail, **changes), ME, (), None, weights).important)
            for weights, unseen in folds
            for item in getattr(unseen, part)
        ]

    inbox, requests = listed("inbox"), listed("requests")
    yield "Answered mail that is listed", _share(inbox, True)
    yield "Other mail that is listed", _share(inbox, False)
    f1 = 2 * requests.count((True, True)) / sum(map(sum, requests))
    yield "F1 on requests", f"{f1:.2f} on {len(requests):,}"
    yield "Bulk mail that is listed", _share(listed("spam"), True)
    yield "The same, addressed to the person alone", _share(listed("spam", to=ME, cc=()), True)
    for language, disguise in (("English", lambda mail: mail), ("An unknown language", _enciphered)):
        for learns in (False, True):
            results = list(_in_order(folds, disguise, learns))
            name = f"{language}, {'with' if learns else 'without'} learning: answered, other"
            yield name, f"{_share(results, True)}, {_share(results, False)}"


def _in_order(folds, disguise, learns):
    """One person gets the inbox by date. A mail teaches only after it was judged."""
    dated = [(item, weights) for weights, unseen in folds for item in unseen.inbox]
    chance, examples = random.Random(0), []
    for item, weights in sorted(dated, key=lambda pair: (pair[0].mail.received, pair[0].mail.id)):
        mail = disguise(item.mail)
        listed = sort_by_rules(mail, ME, (), habits.Habits(examples if learns else ()), weights).important
        yield item.label, listed
        if item.label:
            quoted = "\n".join(f"> {line}" for line in own_words(mail.text).splitlines())
            reply = Mail(
                "", ME[0], mail.subject, f"Yes.\n\n{quoted}", to=(mail.sender,), references=(mail.id,)
            )
            examples.append(habits.from_sent(reply, ""))
        elif listed and chance.random() < DISMISSED:
            examples.append(habits.from_dismissed(mail, ""))


_CIPHER = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхийклмнопщрстувшжыз")


def _enciphered(mail: Mail) -> Mail:
    """In Cyrillic letters, so that no shipped word helps. A reply keeps its "Re:"."""
    prefix = "Re: " if mail.subject.lower().startswith("re:") else ""
    subject, text = (part.lower().translate(_CIPHER) for part in (mail.subject, own_words(mail.text)))
    return replace(mail, subject=prefix + subject, text=text)
