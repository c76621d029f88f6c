"""Reads the public mail that the sorter is trained and measured on. docs/sorting.md says where it is from."""

import mailbox
import re
from dataclasses import dataclass, replace
from pathlib import Path

from watchbill.adapters.mail.parsing import UnreadableMail, parse_mail
from watchbill.values import Mail

ME = ("ana@example.org",)
NEEDED = ("answered.mbox", "requests.tsv", "spam-2", "easy-ham-2")


@dataclass(frozen=True)
class Item:
    mail: Mail
    label: bool
    group: str
    """Items of one group are never split between training and test."""


@dataclass(frozen=True)
class Corpus:
    inbox: list[Item]
    """Labelled by whether it was answered."""
    requests: list[Item]
    """Each sentence as a whole mail, labelled by whether it asks."""
    spam: list[Item]
    ham: list[Item]
    """Lists' mail from the spam's own collection, so that its period and format do not pass for spam."""


def load(folder: Path) -> Corpus:
    return Corpus(
        _inbox(folder / "answered.mbox"),
        _requests(folder / "requests.tsv"),
        _messages(folder / "spam-2", True),
        _messages(folder / "easy-ham-2", False),
    )


def _inbox(path: Path) -> list[Item]:
    items = []
    for message in mailbox.mbox(path, create=False):
        answered = message["X-Answered"] == "yes"
        del message["X-Answered"]
        items.append(Item(parse_mail(message.as_bytes()), answered, ""))
    return _grouped(items)


def _requests(path: Path) -> list[Item]:
    lines = path.read_text(encoding="utf-8", errors="replace").split("\n")
    rows = [line.partition("\t") for line in lines if "\t" in line]
    return [
        Item(Mail("", "bo@example.net", "Note", text, to=ME), label == "Yes", _opening(text))
        for label, _, text in rows
    ]


def _opening(text: str) -> str:
    return " ".join(re.findall("[a-z]+", text.lower())[:5])


def _messages(folder: Path, label: bool) -> list[Item]:
    items = []
    for path in sorted(folder.glob("*.txt")):
        try:
            items.append(Item(parse_mail(re.sub(rb"\AFrom .*\n", b"", path.read_bytes())), label, ""))
        except UnreadableMail:
            continue
    if not items:
        raise SystemExit(f"{folder} holds no mail.")
    return _grouped(items)


def _grouped(items: list[Item]) -> list[Item]:
    """Mails that share a sender or a subject, however indirectly, are one group."""
    parents: dict[str, str] = {}

    def root(key: str) -> str:
        while key in parents:
            key = parents[key]
        return key

    for item in items:
        subject = _opening(re.sub(r"(?i)\b(?:re|fwd?):", "", item.mail.subject))
        if subject and root(subject) != root(item.mail.sender):
            parents[root(subject)] = root(item.mail.sender)
    return [replace(item, group=root(item.mail.sender)) for item in items]
