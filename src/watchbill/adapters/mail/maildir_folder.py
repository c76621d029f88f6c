"""One folder of a Maildir, read without storing a list of everything in it.

No time tells when a file came: names may lack one, a moved mail keeps its own, and a change of flags renews
the change time. So a checksum of all names, less their flags, tells whether anything came or went, and the
sketch tells what. Times only supply its guesses, and decide when too much has changed for it.
"""

import errno
import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial, reduce
from heapq import nlargest
from pathlib import Path
from typing import TypeVar

from watchbill.adapters.deadlines import current_deadline
from watchbill.adapters.mail.batches import REMEMBERED, Batch, Gone, Stored, Withheld, digest, reading
from watchbill.adapters.mail.key_sketch import KeySketch
from watchbill.adapters.mail.parsing import MAX_MESSAGE_BYTES
from watchbill.adapters.mail.searching import Search, referring_to
from watchbill.adapters.mail.skimming import HEAD_BYTES
from watchbill.values import Failure, Json

_Result = TypeVar("_Result")
_COARSEST_TICK = 2
"""In seconds, of a file system's clock."""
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


@dataclass(frozen=True)
class _Listing:
    mark: float
    """The folder's last change before it. Whatever it misses changes after this."""
    files: dict[str, _File]
    whole: bool
    """Whether the folder held still for it."""


def is_maildir(path: Path) -> bool:
    return all(os.path.isdir(path / folder) for folder in _FOLDERS)  # noqa: PTH112  It never raises.


class MaildirFolder:
    def __init__(self, path: Path, sketch: KeySketch) -> None:
        self._path, self._sketch = path, sketch
        self._listed: _Listing | None = None

    def probe(self) -> None:
        with reading(self._path):
            if not all((self._path / folder).is_dir() for folder in _FOLDERS):
                problem = "is not a Maildir" if self._path.exists() else "does not exist"
                remedy = "Give the folder that holds cur and new."
                raise Failure(f"The mailbox {self._path} {problem}.", remedy=remedy)

    def messages(self) -> list[Stored]:
        """Everything in it, oldest first."""
        messages = self._with_listing(lambda listing: list(map(self._stored, listing.files.values())))
        return sorted(messages, key=lambda message: (message.arrived, message.name))

    def read(self, cursor: Json | None, since: datetime, batch: Batch) -> Json:
        return self._with_listing(lambda listing: self._read(listing, cursor, since, batch))

    def find(self, locators: Collection[str]) -> list[Stored]:
        return self._with_listing(
            lambda listing: [self._stored(listing.files[key]) for key in locators if key in listing.files]
        )

    def answered(self, locators: Mapping[str, str]) -> Mapping[str, bool]:
        listing = self._with_listing(lambda listing: listing)
        files = listing.files
        # A rename in the same tick of the clock as the change before it leaves no trace.
        if time.time() - listing.mark < _COARSEST_TICK and not all(key in files for key in locators.values()):
            listing = self._list()
            files = files | listing.files
        in_doubt = "T" if listing.whole else ""
        flags = {id: files[key].flags if key in files else in_doubt for id, key in locators.items()}
        return {id: "R" in letters for id, letters in flags.items() if "T" not in letters}

    def referring_to(self, ids: Collection[str], since: datetime) -> Iterable[Stored]:
        return referring_to(self.messages(), ids, since)

    def candidates(self, search: Search) -> Iterable[tuple[float, Stored]]:
        return search.by_headers(reversed(self.messages()))

    def _with_listing(self, work: Callable[[_Listing], _Result]) -> _Result:
        with reading(self._path):
            if self._listed is None:
                self.probe()
                self._listed = self._list()
            with suppress(FileNotFoundError):  # A mail client renamed a file after the listing.
                return work(self._listed)
            self._listed = self._list()
            return work(self._listed)

    def _stored(self, file: _File) -> Stored:
        flags = file.flags
        return Stored(
            file.key,
            file.entry.name,
            file.arrived,
            unread="S" not in flags,
            content=partial(self._content, file.key, MAX_MESSAGE_BYTES),
            start=partial(self._content, file.key, HEAD_BYTES),
            deleted="T" in flags,
            draft="D" in flags,
        )

    def _content(self, key: str, length: int) -> bytes:
        def content(listing: _Listing) -> bytes:
            if key not in listing.files:
                raise Gone
            try:
                with Path(listing.files[key].entry).open("rb") as file:
                    return file.read(min(length, os.fstat(file.fileno()).st_size))
            except PermissionError:
                raise Withheld("its permissions forbid reading it") from None

        return self._with_listing(content)

    def _last_change(self) -> float:
        """By the file system's own clock."""
        return max((self._path / folder).stat().st_ctime for folder in _FOLDERS)

    def _list(self) -> _Listing:
        """A file that is renamed during a listing can be missing from it, and would seem to come back."""
        deadline, files, mark = current_deadline(), dict[str, _File](), self._last_change()
        for _ in range(_LISTINGS):
            before, listed = self._last_change(), dict[str, _File]()
            for folder in _FOLDERS:
                deadline.check(f"The mailbox {self._path}")
                with os.scandir(self._path / folder) as entries:
                    found = (_File(it, folder) for it in entries if it.name[0] != "." and it.is_file())
                    listed.update({file.key: file for file in found})
            if self._last_change() == before:
                return _Listing(mark, listed, whole=True)
            files |= listed
        return _Listing(mark, files, whole=False)

    def _read(self, listing: _Listing, cursor: Json | None, since: datetime, batch: Batch) -> Json:
        batch.clear()
        mark, files = listing.mark, list(listing.files.values())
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
            backlog = batch.take_backlog(map(self._stored, set(files) - set(arrivals)), backlog)
        done = 0 if backlog else batch.take([self._stored(file) for file in arrivals])
        if len(batch.withheld) > 1 and not batch.mails:
            raise PermissionError(errno.EACCES, "its new messages may not be opened")
        held = set(cursor.get("withheld", ()))
        batch.take_again(self._stored(file) for file in files if file.key in held)
        batch.note_doubt(doubted)
        if left := set(arrivals[done:]):
            # The times stay behind the messages that wait, so that the next read guesses them.
            after = arrivals[done - 1].place if done else cursor["after"]
            known = [file for file in files if file not in left]
            cursor = self._knowing(known, cursor["mark"]) | {"after": after}
        elif not unchanged or "census" not in cursor:
            cursor = self._knowing(files, mark)
        return cursor | {"backlog": backlog, "withheld": sorted(batch.withheld)}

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
