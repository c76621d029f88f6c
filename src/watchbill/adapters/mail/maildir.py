"""A Maildir, read without storing a list of everything in it.

No time tells when a file came: names may lack one, a moved mail keeps its own, and a change of flags renews
the change time. So a checksum of all names, less their flags, tells whether anything came or went, and the
sketch tells what. Times only supply its guesses, and decide when too much has changed for it.
"""

import errno
import os
import re
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import reduce
from heapq import nlargest
from pathlib import Path

from watchbill.adapters.deadlines import current_deadline
from watchbill.adapters.mail.batches import REMEMBERED, Batch, Recaller, Stored, digest, reading
from watchbill.adapters.mail.drafts import compose_reply
from watchbill.adapters.mail.key_sketch import KeySketch
from watchbill.adapters.mail.parsing import MAX_MESSAGE_BYTES
from watchbill.values import Failure, Json, Mail, MailBatch

_FOLDERS = ("new", "cur")  # In this order, a message that moves during the listing is still seen.
_LISTINGS = 3
_FLAGS = re.compile(r"[:;!]2,(\w*)$")
_SYNC_UID = re.compile(r",U=\d+")
_TIMESTAMP = re.compile(r"(\d{10})[._]")


class _File:
    def __init__(self, entry: os.DirEntry[str], folder: str) -> None:
        self.entry, self.in_new = entry, folder == "new"
        self.key = digest(os.fsencode(_SYNC_UID.sub("", _FLAGS.sub("", entry.name))))

    @property
    def changed(self) -> float:
        return self.entry.stat().st_ctime

    @property
    def arrived(self) -> float:
        stamp = _TIMESTAMP.match(self.entry.name)
        return int(stamp[1]) if stamp else self.entry.stat().st_mtime

    @property
    def place(self) -> list[float | str]:
        return [self.changed, self.arrived, self.key]

    @property
    def flags(self) -> str:
        flags = _FLAGS.search(self.entry.name)
        return flags[1] if flags else ""

    def made_since(self, mark: float) -> bool:
        return int(mark) <= self.arrived <= self.changed + 1

    def stored(self) -> Stored:
        unread = not set(self.flags) & {"S", "T"}
        return Stored(self.key, self.entry.name, self.arrived, unread, self._content)

    def _content(self) -> bytes:
        with Path(self.entry).open("rb") as file:
            return file.read(MAX_MESSAGE_BYTES)


class Maildir:
    def __init__(self, path: Path, drafts: str | None = None) -> None:
        self._path, self._drafts = path, path / Path(drafts or ".Drafts").expanduser()
        self._sketch, self._recaller = KeySketch(path), Recaller()

    def probe(self) -> None:
        with reading(self._path):
            if not all((self._path / folder).is_dir() for folder in _FOLDERS):
                problem = "is not a Maildir" if self._path.exists() else "does not exist"
                remedy = "Give the folder that holds cur and new."
                raise Failure(f"The mailbox {self._path} {problem}.", remedy=remedy)

    def messages(self) -> list[Stored]:
        """Everything in it, oldest first."""
        self.probe()
        with reading(self._path):
            files = sorted(self._list(), key=lambda file: (file.arrived, file.entry.name))
            return [file.stored() for file in files]

    def read(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        self.probe()
        with reading(self._path):
            with suppress(FileNotFoundError):  # A mail client renamed a file after the listing.
                return self._read(cursor, since, limit)
            return self._read(cursor, since, limit)

    def recall(self, locators: Mapping[str, str]) -> Sequence[Mail]:
        self.probe()
        keys = set(locators.values())
        with reading(self._path):
            with suppress(FileNotFoundError):
                return self._recall(keys)
            return self._recall(keys)

    def save_draft(self, mail: Mail, body: str, author: str) -> None:
        self.probe()
        with reading(self._path):
            original = next(
                (file.stored().content() for file in self._list() if file.key == mail.locator), b""
            )
        draft, name = (
            compose_reply(mail, original, body, author),
            f"{int(time.time())}.{uuid.uuid4().hex}.watchbill",
        )
        try:
            for folder in ("", "tmp", *_FOLDERS):
                (self._drafts / folder).mkdir(mode=0o700, exist_ok=True)
            unfinished = self._drafts / "tmp" / name
            unfinished.touch(mode=0o600)
            unfinished.write_bytes(draft)
            unfinished.rename(self._drafts / "cur" / f"{name}:2,DS")
        except OSError as error:
            cause = f"No draft can be saved in {self._drafts}: {error.strerror}."
            raise Failure(cause, remedy="Set drafts to a folder that you may write to.") from None

    def _recall(self, keys: set[str]) -> list[Mail]:
        return self._recaller.open_all(file.stored() for file in self._list() if file.key in keys)

    def _last_change(self) -> float:
        """By the file system's own clock."""
        return max((self._path / folder).stat().st_ctime for folder in _FOLDERS)

    def _list(self) -> list[_File]:
        """A file that is renamed during a listing can be missing from it, and would seem to come back."""
        deadline, files = current_deadline(), dict[str, _File]()
        for _ in range(_LISTINGS):
            before, listed = self._last_change(), dict[str, _File]()
            for folder in _FOLDERS:
                deadline.check(f"The mailbox {self._path}")
                with os.scandir(self._path / folder) as entries:
                    found = (_File(it, folder) for it in entries if it.name[0] != "." and it.is_file())
                    listed.update({file.key: file for file in found})
            if self._last_change() == before:
                return list(listed.values())
            files |= listed
        return list(files.values())

    def _read(self, cursor: Json | None, since: datetime, limit: int) -> MailBatch:
        mark = self._last_change()  # Read first: whatever the listing misses changes after this.
        files, batch = self._list(), Batch(limit)
        keys = _keys(files)
        if cursor and "checksum" in cursor:
            if start := self._sketch.start_afresh(cursor, keys, cursor["latest"]):
                cursor = self._knowing(files, mark) | {"backlog": {"since": start.timestamp()}}
        else:
            cursor = self._knowing(files, mark) | {"backlog": {"since": since.timestamp()}}
        unchanged = _checksum(files) == cursor["checksum"]
        if unchanged and "census" in cursor:
            self._sketch.remember(cursor, keys)
        arrivals, doubted = ([], 0) if unchanged else self._arrivals(files, cursor)
        backlog = cursor.get("backlog")
        if backlog:
            backlog = batch.take_backlog((file.stored() for file in set(files) - set(arrivals)), backlog)
        done = 0 if backlog else batch.take([file.stored() for file in arrivals])
        if len(batch.withheld) > 1 and not batch.mails:
            raise PermissionError(errno.EACCES, "its new messages may not be opened")
        held = set(cursor.get("withheld", ()))
        batch.take_again(file.stored() for file in files if file.key in held)
        batch.note_doubt(doubted)
        if left := set(arrivals[done:]):
            # The times stay behind the messages that wait, so that the next read guesses them.
            after = arrivals[done - 1].place if done else cursor["after"]
            known = [file for file in files if file not in left]
            cursor = self._knowing(known, cursor["mark"]) | {"after": after}
        elif not unchanged or "census" not in cursor:
            cursor = self._knowing(files, mark)
        return batch.close(cursor | {"backlog": backlog, "withheld": sorted(batch.withheld)})

    def _knowing(self, files: list[_File], mark: float) -> Json:
        latest = nlargest(REMEMBERED, files, key=lambda file: file.place)
        # More files than are remembered can share the mark's tick of the clock.
        crowded = len(files) > REMEMBERED and latest[-1].changed == mark
        return self._sketch.taken(_keys(files)) | {
            "mark": mark,
            "after": latest[-1].place if crowded else [mark],
            "count": len(files),
            "checksum": _checksum(files),
            "latest": [file.key for file in latest],
        }

    def _arrivals(self, files: list[_File], cursor: Json) -> tuple[list[_File], int]:
        """The files that came, and the number of those that may have."""
        latest = set(cursor["latest"])
        touched = [file for file in files if file.key not in latest and file.place > cursor["after"]]
        fresh = [file for file in touched if file.made_since(cursor["mark"])]
        # A mail client renames an old file to give it a flag, so one without any was probably moved in.
        likely = list({*fresh, *(file for file in touched if file.in_new or not file.flags)})
        known = self._sketch.arrivals(cursor, _keys(files), map(_keys, (fresh, likely, touched)))
        if known is None:
            found, doubted = _best_guess(files, cursor, fresh, likely, touched)
        else:
            found, doubted = [file for file in files if file.key in known], 0
        return sorted(found, key=lambda file: file.place), doubted


def _keys(files: Iterable[_File]) -> set[str]:
    return {file.key for file in files}


def _checksum(files: Iterable[_File], start: int = 0) -> int:
    return reduce(lambda total, file: total ^ int(file.key, 16), files, start)


def _best_guess(
    files: list[_File], cursor: Json, fresh: list[_File], likely: list[_File], touched: list[_File]
) -> tuple[list[_File], int]:
    """Without a sketch, the checksum confirms a guess if nothing went, and the count shows one too small."""
    difference = _checksum(files, cursor["checksum"])
    by_key = {int(file.key, 16): file for file in touched}
    for guess in ([], fresh, likely, touched):
        error = _checksum(guess, difference)
        if not error or error in by_key:
            return list({*guess} ^ ({by_key[error]} if error else set())), 0
    if len(files) >= cursor["count"] + len(likely):
        return touched, 0
    return likely, len(touched) - len(likely)
