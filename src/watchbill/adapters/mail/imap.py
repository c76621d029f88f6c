"""An IMAP account."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

from imap_tools.errors import MailboxAppendError
from imap_tools.mailbox import BaseMailBox

from watchbill.adapters.mail.drafts import compose_reply
from watchbill.adapters.mail.folder_names import Role, configured, role_of
from watchbill.adapters.mail.imap_connection import signed_in
from watchbill.adapters.mail.imap_folder import Connection, Folder
from watchbill.adapters.mail.imap_following import FollowedFolder
from watchbill.adapters.mail.imap_refusals import is_temporary, seconds_asked, throttled
from watchbill.adapters.mail.mailbox import Beside, Mailbox, Visit
from watchbill.config.sources import MailConfig
from watchbill.values import Failure, Mail


class Imap(Mailbox):
    def __init__(self, config: MailConfig, folder: Path) -> None:
        super().__init__()
        self._config, self._folder = config, folder
        self._inbox = unquote(urlsplit(config.imap or "").path).strip("/") or "INBOX"
        self._not_before = 0.0

    @contextmanager
    def connected(self) -> Iterator[Visit]:
        with self._opened() as connection:
            yield self._visit(connection)

    def save_draft(self, mail: Mail, body: str, author: str) -> None:
        with self._opened() as connection:
            draft = compose_reply(mail, self._visit(connection).original(mail), body, author)
            marked = (name for name, marks in connection.folders.items() if r"\drafts" in marks)
            drafts = self._config.drafts or next(marked, "Drafts")
            try:
                connection.mailbox.append(draft, drafts, flag_set=[r"\Draft", r"\Seen"])
            except MailboxAppendError as error:
                if is_temporary(error):
                    raise
                remedy = (
                    "Set drafts to the name of a folder that exists, and check that the account has room."
                )
                cause = f"The server would not store a draft in {drafts}."
                raise Failure(cause, remedy=remedy, no_effect=True) from None

    def _back_off(self, error: Exception) -> None:
        """A wait that the server asks for in the middle of a batch holds for the next connection."""
        self._not_before = time.monotonic() + (seconds_asked(error) or 0)

    @contextmanager
    def _opened(self) -> Iterator[Connection]:
        if (wait := self._not_before - time.monotonic()) > 0:
            raise throttled(urlsplit(self._config.imap or "").hostname or "", wait)
        with ExitStack() as stack:

            def connect() -> BaseMailBox:
                stack.close()
                return stack.enter_context(signed_in(self._config, self._folder))

            yield Connection(connect)

    def _visit(self, connection: Connection) -> Visit:
        def folder(name: str) -> FollowedFolder:
            return FollowedFolder(Folder(connection, name), self._back_off)

        def look_around() -> list[Beside]:
            roles = _roles(connection.folders, configured(self._config))
            return [Beside(role, name, folder(name)) for name, role in roles.items() if name != self._inbox]

        return Visit(self, folder(self._inbox), look_around)


def _roles(folders: dict[str, set[str]], given: dict[Role, str]) -> dict[str, Role]:
    """By the config, else by the marks of RFC 6154 and by name."""
    archive = r"\archive" if any(r"\archive" in marks for marks in folders.values()) else r"\all"
    found = {name: role for role, name in given.items()}
    for name, marks in folders.items():
        role = "sent" if r"\sent" in marks else "archive" if archive in marks else role_of(name)
        if role and role not in given and not marks & {r"\noselect", r"\nonexistent"}:
            found.setdefault(name, role)
    return found
