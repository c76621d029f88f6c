"""Archives: versioned, checksummed JSON. In a file it is gzipped."""

import gzip
import json
import zlib
from copy import deepcopy
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, PositiveInt, TypeAdapter

from watchbill.errors import InputError
from watchbill.store import disk
from watchbill.store.migrations import Tables, current_format, migrate
from watchbill.values import Json

FORMAT = 1
MAX_BYTES = 256_000_000
"""Of JSON, before it is gzipped."""
Kind = Literal["move", "receipt", "backup"]
_HOW_TO_USE = {"move": "move --import", "receipt": "move --undo --receipt", "backup": "restore"}
_DAMAGED = "is damaged, cut short or not an archive of Watchbill's. Copy it again, or make a new one."


class _Envelope(BaseModel):
    watchbill: Kind
    format: PositiveInt
    state_format: PositiveInt
    sha256: str
    content: Json


def seal(kind: Kind, content: Json) -> Json:
    """`content` has the key `tables`, in the store's format."""
    archive = {"watchbill": kind, "format": FORMAT, "state_format": current_format(), "content": content}
    return {"sha256": _checksum(archive)} | archive


def unseal(kind: Kind, archive: Json, name: str = "The archive") -> Json:
    """Its content, brought up to this version's format."""
    for key, newest in (("format", FORMAT), ("state_format", current_format())):
        if isinstance(archive.get(key), int) and archive[key] > newest:
            raise InputError(
                f"{name} has {key} {archive[key]}, and this version reads up to {newest}. Upgrade Watchbill."
            )
    try:
        envelope = _Envelope.model_validate(archive)
        tables = TypeAdapter(Tables).validate_python(envelope.content.get("tables"))
        whole = envelope.sha256 == _checksum(
            {key: value for key, value in archive.items() if key != "sha256"}
        )
    except (ValueError, RecursionError):
        whole = False
    if not whole:
        raise InputError(f"{name} {_DAMAGED}")
    if envelope.watchbill != kind:
        raise InputError(
            f"{name} is a {envelope.watchbill}, not a {kind}. "
            f"Use `watchbill {_HOW_TO_USE[envelope.watchbill]}`."
        )
    if envelope.state_format < current_format():
        tables = deepcopy(tables)  # The archive must still match its checksum.
        migrate(tables, envelope.state_format)
    return envelope.content | {"tables": tables}


def _checksum(archive: Json) -> str:
    encoded = json.dumps(archive, sort_keys=True, separators=(",", ":")).encode()
    if len(encoded) > MAX_BYTES:
        raise InputError(
            f"The archive is over {MAX_BYTES:,} bytes. Delete old files from the home's threads and history."
        )
    return sha256(encoded).hexdigest()


def read_archive(path: Path, kind: Kind) -> Json:
    """The archive, once it is known to be whole."""
    try:
        with gzip.open(path) as file:
            data = file.read(MAX_BYTES + 1_000)
            if file.read(1):
                raise InputError(f"{path} holds more than {MAX_BYTES:,} bytes. Is it the right file?")
        archive: Json = TypeAdapter(Json).validate_python(json.loads(data))
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError):
        raise InputError(f"{path} {_DAMAGED}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    unseal(kind, archive, str(path))
    return archive


def check_writable(path: Path, kind: Kind) -> None:
    """Only an archive of the same kind is ever overwritten."""
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Choose another path.")
    if path.is_dir() or (path.exists() and path.stat().st_size):
        try:
            read_archive(path, kind)
        except InputError:
            raise InputError(
                f"{path} exists, and is not a {kind}. Delete it, or choose another name."
            ) from None


def write_archive(path: Path, archive: Json) -> None:
    try:
        disk.replace(path, gzip.compress(json.dumps(archive, separators=(",", ":")).encode(), 6))
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another path.") from None
