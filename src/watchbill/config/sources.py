"""`[mail.*]` and `[calendars.*]`: what a watch may read."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, PlainValidator, ValidationInfo, model_validator

from watchbill.config.fields import (
    Argv,
    FilePath,
    Section,
    Supplied,
    Variable,
    Variables,
    WebAddress,
    beside_file,
    url_of,
)


class Login(Section):
    user: str | None = None
    password_env: Variable | None = None
    password_file: FilePath | None = None
    token_command: Argv | None = None
    """Prints an OAuth access token."""
    pass_env: Variables = ()
    ca_file: FilePath | None = None


class MailConfig(Login):
    maildir: FilePath | None = None
    mbox: FilePath | None = None
    imap: Annotated[str, AfterValidator(url_of("imaps", "imap"))] | None = None
    adapter: Supplied = None
    drafts: str | None = None
    """The drafts folder: a mailbox name for IMAP, a path from the Maildir for a Maildir."""
    sent: str | None = None
    archive: str | None = None
    """Like `drafts`. For an mbox, a path from the folder that it is in."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        self.one_of("mailbox", "maildir", "mbox", "imap", "adapter")
        return self


def _file_or_url(text: object, info: ValidationInfo) -> Path | str:
    if isinstance(text, str) and re.match(r"(?i)\s*(https?|webcals?)://", text):
        return url_of("https", "http", "webcal", "webcals")(text.strip())
    if not isinstance(text, str | Path) or "://" in str(text):
        raise ValueError("is neither a file nor an https or webcal address. Give one of those.")
    return beside_file(text, info)


class CalendarConfig(Login):
    ics: Annotated[Path | str, PlainValidator(_file_or_url)] | None = None
    ics_env: Variable | None = None
    """Holds the address, for a feed whose address is its secret."""
    caldav: WebAddress | None = None
    adapter: Supplied = None

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        self.one_of("calendar", "ics", "ics_env", "caldav", "adapter")
        return self
