"""The tree of a message's parts, and their headers as text."""

import re
from collections.abc import Iterator
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from itertools import count
from typing import Any, cast

from watchbill.adapters.mail.characters import decoded, header_text, with_words_decoded

MAX_HEADER_CHARACTERS = 4_000
MAX_DEPTH = 50
MAX_PARTS = 2_000
MAX_PARAMETERS = 40

_TELLING_HEADER = re.compile(rb"(?mi)^(?:from|to|subject|date|message-id|content-type):")


class UnreadableMail(Exception):
    """Its message never quotes the mail."""


class Part(Message):
    depth = 0
    _numbers: Iterator[int] | None = None

    def set_payload(self, payload: Any, charset: Any = None) -> None:
        if (
            isinstance(payload, str)
            and self.get("content-transfer-encoding", "").lower() == "quoted-printable"
        ):
            payload = re.sub(r"=[ \t]+(?=\r?\n)", "=", payload)  # A gateway may pad lines (RFC 2045, 6.7).
        super().set_payload(payload, charset)

    def attach(self, payload: Any) -> None:
        # The parser tries each line against every open boundary.
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise UnreadableMail(f"its parts are nested more than {MAX_DEPTH} deep")
        payload._numbers = self._numbers = self._numbers or count(1)
        if next(self._numbers) > MAX_PARTS:
            raise UnreadableMail(f"it has more than {MAX_PARTS:,} parts")
        super().attach(payload)

    @property
    def parts(self) -> list["Part"]:
        return cast("list[Part]", self.get_payload()) if self.is_multipart() else []

    @property
    def kind(self) -> str:
        return re.split(r"[\s(,]", self.get_content_type(), maxsplit=1)[0]

    @property
    def content(self) -> bytes:
        return cast("bytes", self.get_payload(decode=True) or b"")

    @property
    def file_name(self) -> str:
        name = self.get_param("filename", header="content-disposition") or self.get_param("name") or ""
        if isinstance(name, tuple):  # RFC 2231, whose bytes the parser hands over as Latin-1.
            name = decoded(name[2].encode("latin-1", errors="surrogateescape"), name[0] or "")
        return with_words_decoded(header_text(name, ""))

    def headers(self) -> dict[str, str]:
        """The first of each name, unparsed, because the strict parsers raise on what mail programs accept."""
        charset = next(filter(None, (it.get_content_charset() for it in self.walk())), "")
        first = {name.lower(): value for name, value in reversed(list(self.raw_items()))}
        return {name: header_text(_shortened(name, value), charset) for name, value in first.items()}


class _Lenient(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        unfolded = re.sub(r"[\r\n]", "", value[:MAX_HEADER_CHARACTERS]).strip()
        return ";".join(unfolded.split(";")[:MAX_PARAMETERS])  # The email package rescans for each one.


def read_parts(raw: bytes) -> Part:
    return cast("Part", BytesParser(Part, policy=_Lenient()).parsebytes(_with_tidy_headers(raw)))


def _shortened(name: str, value: str) -> str:
    if name != "references" or len(value) <= MAX_HEADER_CHARACTERS:
        return value[:MAX_HEADER_CHARACTERS]
    half = MAX_HEADER_CHARACTERS // 2  # The first id and the latest ones matter.
    return f"{value[:half]}<{value[-half:].partition('<')[2]}"


def _with_tidy_headers(raw: bytes) -> bytes:
    """The parser takes the first untidy line for the start of the text, and misses the headers after it."""
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    if not re.search(rb"\n\r?\n", raw):  # Copied from a terminal, which pads even the empty lines.
        raw = b"\n".join(line.rstrip() for line in raw.split(b"\n"))
    head, *rest = re.split(rb"(\n\r?\n)", raw.removeprefix(b"\xef\xbb\xbf").lstrip(), maxsplit=1)
    head = re.sub(rb"(?m)^([\w-]+)[ \t]+:", rb"\1:", head)
    last = max((it.start() for it in _TELLING_HEADER.finditer(head)), default=0)
    refolded = re.sub(rb"\n(?![!-9;-~]+:|[ \t]|\Z)", b"\n ", head[:last])
    return b"".join([refolded, head[last:], *rest])
