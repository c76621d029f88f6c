"""What is new in an IMAP folder.

The cursor's `uid` says what is new for as long as its `validity` holds. For the day that it does not, the
cursor also knows the `latest` messages by key, and a `floor`: no other known message arrived after it.
`waiting` holds the UIDs that a first read or a rebuild found and no batch has taken yet, and `withheld`
those that the server would not give, which are asked for again.
"""

import imaplib
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime

from imap_tools.errors import ImapToolsError

from watchbill.adapters.mail.batches import REMEMBERED, Batch
from watchbill.adapters.mail.imap_folder import WITHHELD, Folder, Summary
from watchbill.values import Failure, Json

RETRIED_AT_ONCE = 5
"""Of the withheld messages, since each can cost a connection."""
_SERVER_TROUBLE = (OSError, imaplib.IMAP4.error, ImapToolsError, Failure)


class Reader:
    def __init__(self, folder: Folder, back_off: Callable[[Exception], None]) -> None:
        self._folder, self._back_off = folder, back_off

    def read(self, cursor: Json | None, since: datetime, batch: Batch) -> Json:
        folder, limit = self._folder, batch.limit
        folder.withheld.clear()  # Of mail that was read long ago, and asked about in the same visit.
        if not cursor or "validity" not in cursor:
            cursor = self._survey({"floor": since.timestamp(), "latest": {}}, batch, first=True)
        elif cursor["validity"] != folder.validity or folder.went_back_before(cursor["uid"]):
            cursor = self._survey(cursor | {"withheld": []}, batch, first=False)
        due, held = (cursor["waiting"] + folder.after(cursor["uid"]))[:limit], cursor.get("withheld", [])
        taken: list[Summary] = []
        reached = self._take(due, batch, taken)
        refused = sorted(folder.withheld - set(held))
        if not batch.mails and len(refused) > (0 if folder.said_to_be_passing else 1):
            raise folder.refusal()
        # The others are named by the batch.
        unnamed = set(refused) - {summary.uid for summary in taken}
        batch.unreadable += [f"UID {uid}: {WITHHELD}" for uid in sorted(unnamed)]
        waiting, last = [uid for uid in cursor["waiting"] if uid > reached], max(cursor["uid"], reached)
        # One that lies further on will be due anyway.
        passed = [uid for uid in refused if uid <= last and uid not in waiting]
        held = self._retry(held, batch, taken) + passed
        read = (summary for summary in taken if summary.uid not in held)
        return _knowing(read, cursor | {"uid": last, "waiting": waiting, "withheld": held})

    def _take(self, due: list[int], batch: Batch, taken: list[Summary]) -> int:
        """Returns the UID that it got to. Mail that was read before the server failed is kept."""
        try:
            for summary in self._folder.summaries(due):
                if not batch.take([self._folder.stored(summary)]):
                    break
                taken.append(summary)
            else:
                return max(due, default=0)
        except _SERVER_TROUBLE as error:
            if not batch.mails:
                raise
            self._back_off(error)
            batch.limit = 0
        return taken[-1].uid if taken else 0

    def _retry(self, held: list[int], batch: Batch, taken: list[Summary]) -> list[int]:
        """Returns those that are still withheld, with the ones that were just tried last."""
        folder, left = self._folder, list(held)
        with suppress(
            *_SERVER_TROUBLE
        ):  # They have been named, and their trouble must hold up no other mail.
            for uid in held[:RETRIED_AT_ONCE]:
                if batch.is_full():
                    break
                left.append(left.pop(0))
                found, named = list(folder.summaries([uid])), len(batch.unreadable)
                if batch.take([folder.stored(summary) for summary in found]) < len(found):
                    break
                if uid in folder.withheld:
                    del batch.unreadable[named:]
                else:
                    left.remove(uid)
                    taken += found
        return left

    def _survey(self, cursor: Json, batch: Batch, *, first: bool) -> Json:
        """A cursor for UIDs never seen before, made from the headers of what arrived since the floor."""
        folder, floor, latest = self._folder, cursor["floor"], cursor["latest"]
        last = folder.last_uid()
        recent = list(folder.summaries([uid for uid in folder.since(floor) if uid <= last]))
        # Some rebuilds stamp every message as just arrived. Then only its Date header tells old from new.
        arrivals_kept = any(latest.get(each.key) == each.arrived for each in recent)

        def is_new(summary: Summary) -> bool:
            if first:
                return (summary.unread or batch.read_too) and summary.received >= floor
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
