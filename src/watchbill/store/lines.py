"""Append-only JSONL files. Whatever follows the last committed line is an unfinished commit."""

import json
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from watchbill.errors import StoreError
from watchbill.store import disk
from watchbill.store.base import is_older, without_older_runs
from watchbill.values import Json

SEGMENT_BYTES = 4_000_000


class LineFile:
    """A thread, or one segment of a log."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def append(self, lines: list[Json], tick: int) -> None:
        disk.append(self.path, b"".join(disk.encode({**line, "tick": tick}) + b"\n" for line in lines))

    def newest_first(self, tick: int) -> Iterator[Json]:
        data = self._read()
        rows = data[: _committed_length(data, tick)].splitlines()
        for number, row in reversed(list(enumerate(rows, start=1))):
            line = _parse(row)
            if line is None:
                raise StoreError(
                    f"Line {number} of {self.path} is damaged. Stop Watchbill and delete that line."
                )
            yield line

    def drop_uncommitted(self, tick: int) -> bool:
        """Whether any line is left."""
        data = self._read()
        length = _committed_length(data, tick)
        if not length:
            self.path.unlink()
            disk.sync_folder(self.path.parent)
        elif length < len(data):
            disk.truncate(self.path, length)
        return length > 0

    def drop_if_older(self, moment: datetime, tick: int) -> None:
        first = self.first()
        if first and not is_older(first, moment):
            return
        last = next(self.newest_first(tick), None)
        if last is None or is_older(last, moment):
            self.path.unlink()

    def drop_older_runs(self, moment: datetime, tick: int) -> None:
        first = self.first()
        if first and not is_older(first, moment):
            return
        lines = list(self.newest_first(tick))[::-1]
        kept = without_older_runs(lines, moment)
        if not kept:
            self.path.unlink()
        elif len(kept) < len(lines):
            disk.replace(self.path, b"".join(disk.encode(line) + b"\n" for line in kept))

    def first(self) -> Json | None:
        with self.path.open("rb") as file:
            return _parse(file.readline())

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:  # Never written, or swept since its folder was listed.
            return b""


class Log:
    """The journal or the history: a folder of segments, each named by its first tick."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def append(self, lines: list[Json], tick: int) -> None:
        if not lines:
            return
        segments = self._segments()
        if segments and _has_room(segments[-1], lines[0]):
            LineFile(segments[-1]).append(lines, tick)
        else:
            LineFile(self.folder / f"{tick:012}.jsonl").append(lines, tick)

    def newest_first(self, tick: int) -> Iterator[Json]:
        for segment in reversed(self._segments()):
            yield from LineFile(segment).newest_first(tick)

    def drop_uncommitted(self, tick: int) -> None:
        for segment in reversed(self._segments()):
            if LineFile(segment).drop_uncommitted(tick):
                break

    def drop_older(self, moment: datetime, tick: int) -> None:
        # Each of them, or one written while the clock was far ahead would keep all after it.
        for segment in self._segments():
            LineFile(segment).drop_if_older(moment, tick)

    def _segments(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]" * 12 + ".jsonl"))


def _has_room(segment: Path, line: Json) -> bool:
    first = LineFile(segment).first()
    return first is not None and day_of(first) == day_of(line) and segment.stat().st_size < SEGMENT_BYTES


def day_of(line: Json) -> str:
    return str(line["at"])[: len("YYYY-MM-DD")]


def _parse(row: bytes) -> Json | None:
    try:
        line = json.loads(row)
    except ValueError:
        return None
    return line if isinstance(line, dict) and isinstance(line.get("tick"), int) else None


def _committed_length(data: bytes, tick: int) -> int:
    end = data.rfind(b"\n") + 1
    while end:
        start = data.rfind(b"\n", 0, end - 1) + 1
        line = _parse(data[start:end])
        if line is not None and line["tick"] <= tick:
            break
        end = start
    return end
