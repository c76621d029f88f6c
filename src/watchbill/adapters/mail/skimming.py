"""A quick, rough look at a message's bytes, to tell which of thousands are worth parsing."""

import binascii
import html
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import mktime_tz, parsedate_tz
from functools import cache

HEAD_BYTES = 64 * 2**10
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_BOUNDARY = re.compile(rb'(?i)boundary\s*=\s*(?:"([^"\r\n]{1,200})"|([^\s";]{1,200}))')
_CHARSET = re.compile(rb'charset\s*=\s*"?([\w-]{1,40})')
_TAG = re.compile(r"<[^<>]*>")
_MAX_DEPTH = 10
# Mail programs write these labels on text in the larger encoding.
_ALSO = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}


def head_of(raw: bytes) -> bytes:
    return _END_OF_HEAD.split(raw[:HEAD_BYTES].lstrip(), maxsplit=1)[0]


def header(head: bytes, names: str) -> bytes:
    """The values of all headers with one of these names, which are joined by `|`."""
    return b" ".join(_header_pattern(names).findall(b"\n" + head)).strip()


@cache
def _header_pattern(names: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?i)\n(?:%b)[ \t]*:(.*(?:\n[ \t].*)*)" % names.encode())


def header_text(head: bytes, names: str) -> str:
    value = b" ".join(header(head, names).split())
    text = _decoded(value, "utf-8")
    if b"=?" in value:
        with suppress(HeaderParseError, ValueError):
            pieces = decode_header(text)
            return "".join(it if isinstance(it, str) else _decoded(it, name or "") for it, name in pieces)
    return text


def seconds(date: str) -> int | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None


def received(head: bytes, arrived: float | None) -> float:
    """Its Date header, or `arrived` if that is missing or later."""
    return min(filter(None, (seconds(header(head, "date").decode("latin-1")), arrived)), default=0)


def refers_to(head: bytes, ids: Collection[str]) -> bool:
    named = header(head, "references|in-reply-to").decode(errors="replace")
    return any(id in ids for id in re.findall(r"[^\s<>,]+", named))


def texts(raw: bytes, depth: int = 0) -> Iterator[str]:
    """Holds every word that the message shows, and more. Its files are not decoded."""
    head, *rest = _END_OF_HEAD.split(raw, maxsplit=1)
    body, declared = b"".join(rest), header(head, "content-type")
    kind, boundary = declared.lower(), _BOUNDARY.search(declared)
    if depth < _MAX_DEPTH and kind.startswith(b"message/"):
        yield from texts(body, depth + 1)
    elif depth < _MAX_DEPTH and boundary and (line := b"--" + (boundary[1] or boundary[2])) in body:
        for part in body.split(line)[1:]:
            yield from texts(part, depth + 1)
    elif not kind.startswith((b"application/", b"image/", b"audio/", b"video/")):
        encoding, charset = header(head, "content-transfer-encoding").lower(), _CHARSET.search(kind)
        if b"quoted-printable" in encoding:
            body = binascii.a2b_qp(body)
        elif b"base64" in encoding:
            with suppress(binascii.Error):
                body = binascii.a2b_base64(body + b"==")
        text = _decoded(body, charset[1].decode() if charset else "")
        yield html.unescape(_TAG.sub("", text)) if b"html" in kind else text


def _decoded(content: bytes, charset: str) -> str:
    with suppress(LookupError, ValueError):
        return content.decode(_ALSO.get(charset, charset) or "utf-8")
    with suppress(ValueError):
        return content.decode()
    return content.decode("cp1252", errors="replace")
