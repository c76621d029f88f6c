"""An IMAP account.

The cursor's `uid` says what is new for as long as its `validity` holds. For the day that it does not, the
cursor also knows the `latest` messages by key, and a `floor`: no other known message arrived after it.
`waiting` holds the UIDs that a first read or a rebuild found and no batch has taken yet.
"""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote, urlsplit

from imap_tools.errors import MailboxAppendError
from imap_tools.mailbox import BaseMailBox

from watchbill.adapters.mail.batches import REMEMBERED, Batch, readable
from watchbill.adapters.mail.drafts import compose_reply
from watchbill.adapters.mail.imap_connection import signed_in
from watchbill.adapters.mail.imap_folder import Folder, Summary
from watchbill.adapters.mail.parsing import UnreadableMail
from watchbill.config.sources import MailConfig
from watchbill.values import Failure, Json, Mail, MailBatch

BATCH_SECONDS = 45
"""On a slow line a batch ends early, or a large one would time out on every try."""


class Imap:
    def __init__(self, config: MailConfig, folder: Path) -> None:
        self._config, self._folder = config, folder
        self._inbox = unquote(urlsplit(config.imap or "").path).strip("/") or "INBOX"

    @contextmanager
    def _opened(self) -> Iterator[Folder]:
        with ExitStack() as connection:

            def connect() -> BaseMailBox:
                connection.close()
                return connection.enter_context(signed_in(self._config, self._folder))

            yield Folder(connect, self._inbox)

    @contextmanager
    def connected(self) -> Iterator["_Inbox"]:
        with self._opened() as folder:
            yield _Inbox(folder)

    def probe(self) -> None:
        with self.connected() as inbox:
            inbox.probe()

    def read(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        with self.connected() as inbox:
            return inbox.read(cursor, since, limit)

    def recall(self, locators: Mapping[str, str]) -> Sequence[Mail]:
        with self.connected() as inbox:
            return inbox.recall(locators)

    def save_draft(self, mail: Mail, body: str, author: str) -> None:
        with self._opened() as inbox:
            original = b""
            with suppress(UnreadableMail, IndexError):
                original = inbox.find([mail.locator])[0].content()
            drafts = self._config.drafts or _drafts_folder(inbox.mailbox)
            try:
                inbox.mailbox.append(
                    compose_reply(mail, original, body, author), drafts, flag_set=[r"\Draft", r"\Seen"]
                )
            except MailboxAppendError:
                remedy = (
                    "Set drafts to the name of a folder that exists, and check that the account has room."
                )
                raise Failure(f"The server would not store a draft in {drafts}.", remedy=remedy) from None


def _drafts_folder(mailbox: BaseMailBox) -> str:
    marked = (folder.name for folder in mailbox.folder.list() if r"\drafts" in map(str.lower, folder.flags))
    return next(marked, "Drafts")


class _Inbox:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def probe(self) -> None:
        self._folder.last_uid()

    def recall(self, locators: Mapping[str, str]) -> Sequence[Mail]:
        return list(readable(self._folder.find(list(locators.values()))))

    def read(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        folder, deadline = self._folder, time.monotonic() + BATCH_SECONDS
        if not cursor or "validity" not in cursor:
            cursor = self._survey({"floor": since.timestamp(), "latest": {}}, first=True)
        elif cursor["validity"] != folder.validity:
            cursor = self._survey(cursor, first=False)
        due = (cursor["waiting"] + folder.after(cursor["uid"]))[:limit]
        batch, taken, reached = Batch(limit), [], max(due, default=0)
        for summary in folder.summaries(due):
            batch.take([folder.stored(summary)])
            taken.append(summary)
            if time.monotonic() > deadline:
                reached = summary.uid
                break
        batch.unreadable += [f"UID {uid}: {cause}" for uid, cause in folder.withheld.items()]
        waiting = [uid for uid in cursor["waiting"] if uid > reached]
        return batch.close(_knowing(taken, cursor | {"uid": max(cursor["uid"], reached), "waiting": waiting}))

    def _survey(self, cursor: Json, *, first: bool) -> Json:
        """A cursor for UIDs never seen before, made from the headers of what arrived since the floor."""
        folder, floor, latest = self._folder, cursor["floor"], cursor["latest"]
        last = folder.last_uid()
        recent = list(folder.summaries([uid for uid in folder.since(floor) if uid <= last]))
        # Some rebuilds stamp every message as just arrived. Then only its Date header tells old from new.
        arrivals_kept = any(latest.get(each.key) == each.arrived for each in recent)

        def is_new(summary: Summary) -> bool:
            if first:
                return summary.unread and summary.received >= floor
            late = summary.received >= floor or (arrivals_kept and summary.arrived > floor)
            return late and summary.key not in latest

        waiting = [summary.uid for summary in recent if is_new(summary)]
        known = (summary for summary in recent if not is_new(summary))
        return _knowing(known, cursor | {"validity": folder.validity, "uid": last, "waiting": waiting})


def _knowing(summaries: Iterable[Summary], cursor: Json) -> Json:
    latest = cursor["latest"] | {summary.key: summary.arrived for summary in summaries}
    if cursor["waiting"]:  # The floor must not rise above them.
        return cursor | {"latest": latest}
    ordered = sorted(latest.items(), key=lambda item: item[1])
    # Just past the forgotten ones, unless new mail could share their second.
    forgotten = (min(arrived + 1, ordered[-1][1], time.time()) for _, arrived in ordered[:-REMEMBERED])
    return cursor | {"latest": dict(ordered[-REMEMBERED:]), "floor": max([cursor["floor"], *forgotten])}
