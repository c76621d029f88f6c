"""A sketch of which messages a mailbox on disk held, in a few kilobytes however many there were.

The cursor holds an invertible Bloom lookup table of their keys. Set against the table of the messages that
are there now, it gives back the keys of those that came or went, for up to about 300 of them. A process also
remembers its last few lists whole, so that while it runs there is no such limit.
"""

import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterable, Set
from datetime import UTC, datetime, timedelta
from pathlib import Path
from struct import Struct
from threading import Lock

from watchbill.adapters.mail.batches import digest
from watchbill.values import Json

_PARTS, _BITS = 4, 7
"""A key is added to one cell in each part of the table. Seven of its bits choose that cell."""
_CELLS = Struct(f">{_PARTS << _BITS}Q")
_LISTS_KEPT = 4


class KeySketch:
    def __init__(self, path: Path) -> None:
        self._place = digest(bytes(path))
        self._lists: dict[str, str] = {}
        self._lock = Lock()

    def taken(self, keys: Set[str]) -> Json:
        """What a cursor holds to know these keys."""
        table = b64encode(zlib.compress(_CELLS.pack(*_table(keys)))).decode()
        part = {"census": table, "place": self._place, "at": int(time.time())}
        self.remember(part, keys)
        return part

    def remember(self, cursor: Json, keys: Set[str]) -> None:
        """These are the very keys that the cursor knows."""
        with self._lock:
            self._lists[cursor["census"]] = self._lists.pop(cursor["census"], "") or " ".join(keys)
            while len(self._lists) > _LISTS_KEPT:
                del self._lists[next(iter(self._lists))]

    def arrivals(self, cursor: Json, keys: Set[str], guesses: Iterable[Set[str]]) -> Set[str] | None:
        """Those of `keys` that the cursor does not know, or None if too much has changed to tell.

        A guess at the answer only has to be close. It lets any number of messages arrive at once.
        """
        if "census" not in cursor:
            return None
        if (listed := self._lists.get(cursor["census"])) is not None:
            return keys - set(listed.split())
        cells = _CELLS.unpack(zlib.decompress(b64decode(cursor["census"])))
        changes = _table(keys, cells)
        for guess in (frozenset(), *guesses):
            if (errors := _keys_in(_table(guess, changes))) is not None:
                return (guess ^ errors) & keys
        return None

    def start_afresh(self, cursor: Json, keys: Set[str], latest: Collection[str]) -> datetime | None:
        """If the config now names a different mailbox, the time from which its first read takes mail."""
        if cursor.get("place", self._place) == self._place or not keys.isdisjoint(latest):
            return None
        return datetime.fromtimestamp(cursor["at"], UTC) - timedelta(days=1)


def _entry(number: int) -> int:
    """A key with 16 check bits, by which a cell that holds one key is told from a mix of several."""
    return number << 16 | (number * 0x9E3779B97F4A7C15 >> 48) & 0xFFFF


def _cells_of(number: int) -> list[int]:
    return [(part << _BITS) + (number >> _BITS * part) % (1 << _BITS) for part in range(_PARTS)]


def _table(keys: Iterable[str], start: Iterable[int] = ()) -> list[int]:
    """Adding a key twice takes it out again."""
    cells = list(start) or [0] * (_PARTS << _BITS)
    for key in keys:
        entry = _entry(number := int(key, 16))
        for cell in _cells_of(number):
            cells[cell] ^= entry
    return cells


def _keys_in(cells: list[int]) -> set[str] | None:
    """Takes out each key that has a cell to itself, which frees others. None if some stay tangled."""
    found: set[str] = set()
    waiting = list(range(len(cells)))
    while waiting and len(found) < len(cells):
        entry = cells[cell := waiting.pop()]
        number = entry >> 16
        if entry and entry == _entry(number) and cell in _cells_of(number):
            if (key := f"{number:012x}") in found:
                return None
            found.add(key)
            for each in _cells_of(number):
                cells[each] ^= entry
                waiting.append(each)
    return None if any(cells) else found
