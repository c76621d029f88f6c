"""Detects a config file that is only half saved."""

import os
from contextlib import suppress
from pathlib import Path
from stat import S_IWUSR

from watchbill.config.loading import MAX_FILE_BYTES


def content_of(path: Path) -> bytes | None:
    """Without the blanks around it. None if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES).removeprefix(b"\xef\xbb\xbf").strip()
    except OSError:
        return None


def is_open_for_writing(path: Path) -> bool:
    """By a process that this user can see. Only Linux tells."""
    target = path.resolve()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in (process / "fd").iterdir():
                with suppress(OSError):
                    if link.readlink() == target and os.lstat(link).st_mode & S_IWUSR:
                        return True
    return False
