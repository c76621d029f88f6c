"""What a folder is for, by the names that mail programs and providers give it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from watchbill.config.sources import MailConfig

Role = Literal["sent", "archive"]

_SENT = re.compile(
    r"sent(?:[ _-]?(?:mail|messages|items))?|gesendet(?:e (?:objekte|elemente))?"
    r"|(?:éléments |messages )?envoyés"
    r"|(?:elementos |itens )?enviados|enviadas|posta inviata|inviat[ai]|verzonden(?: items)?|skickat|sendt"
    r"|lähetetyt|wysłane|отправленные|已发送|送信済み"
)
_ARCHIVE = re.compile(r"archiv(?:es?|o|io)?|archief|arkiv|archiwum|arquivo|архив|all mail")
_NAMELESS = {"", "inbox", "[gmail]", "[google mail]", "mbox", "sbd"}
"""Namespaces and file endings."""


def role_of(name: str) -> Role | None:
    """`name` may be a path, such as `INBOX.Sent`. All that lies below an archive is one too."""
    first, *below = _parts(name) or [""]
    if _ARCHIVE.fullmatch(first):
        return "archive"
    return "sent" if _SENT.fullmatch(first) and not below else None


def configured(config: MailConfig) -> dict[Role, str]:
    names: dict[Role, str | None] = {"sent": config.sent, "archive": config.archive}
    return {role: name for role, name in names.items() if name}


def on_disk(
    inbox: Path, start: Path, config: MailConfig, is_mailbox: Callable[[Path], bool]
) -> dict[Path, Role]:
    """Those that the config names, from `start`, and else those inside the inbox or beside it."""
    given, own = configured(config), inbox.resolve()
    found = {(start / Path(name).expanduser()).resolve(): role for role, name in given.items()}
    for place in (inbox, inbox.absolute().parent):
        for path, role in _named_in(place):
            # Beside /var/mail/ana lies the mail of other people.
            if role not in given and is_mailbox(path) and path.stat().st_uid == own.stat().st_uid:
                found.setdefault(path.resolve(), role)
    return {path: role for path, role in found.items() if path != own}


def _named_in(place: Path) -> Iterator[tuple[Path, Role]]:
    for path in _children(place):
        role = role_of(_decoded(path.name))
        if role:
            yield path, role
        if role == "archive" or not _parts(path.name):
            for child in _children(path):
                if inner := role_of(_decoded(f"{path.name}/{child.name}")):
                    yield child, inner


def _children(place: Path) -> list[Path]:
    try:
        return sorted(place.iterdir())
    except (NotADirectoryError, PermissionError, FileNotFoundError):
        return []


def _parts(name: str) -> list[str]:
    return [part for part in re.split("[./]", name.lower()) if part not in _NAMELESS]


def _decoded(name: str) -> str:
    """An IMAP server names its files in a form of UTF-7 (RFC 3501, 5.1.3)."""
    with suppress(UnicodeError):
        return name.replace("&", "+").replace(",", "/").encode().decode("utf-7")
    return name
