"""The bytes of one message become a `Mail`."""

import codecs
import hashlib
import re
from datetime import UTC, datetime
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from email.utils import getaddresses, parsedate_to_datetime
from typing import cast

from watchbill.adapters.mail.origins import is_auto_reply, is_automated, is_discussion
from watchbill.values import Mail

# What lies beyond a limit is cut off. The mail itself is kept, since the excess is usually an attachment.
MAX_MESSAGE_BYTES = 10 * 2**20
MAX_HTML_CHARACTERS = 500_000
MAX_TEXT_CHARACTERS = 20_000
MAX_HEADER_CHARACTERS = 4_000
MAX_ID_CHARACTERS = 250
MAX_REFERENCES = 20
MAX_ATTACHMENTS = 50
MAX_NAME_CHARACTERS = 200

# Mail programs write these labels on text in the larger encoding.
_SUPERSETS = {
    "ascii": "utf-8",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_TELLING_HEADER = re.compile(rb"(?mi)^(?:from|to|subject|date|message-id|content-type):")


class UnreadableMail(Exception):
    """Its message never quotes the mail."""


def parse_mail(raw: bytes, locator: str = "", arrived: datetime | None = None) -> Mail:
    """`received` is the Date header, or `arrived` if that is missing or later."""
    try:
        return _parse(raw[:MAX_MESSAGE_BYTES], locator, arrived)
    except UnreadableMail:
        raise
    except Exception as error:  # The email package fails in many ways on malformed input.
        raise UnreadableMail(f"it is malformed ({type(error).__name__})") from None


def _parse(raw: bytes, locator: str, arrived: datetime | None) -> Mail:
    message = BytesParser(policy=policy.default).parsebytes(_with_tidy_headers(raw))
    headers = _raw_headers(message)
    if not headers.keys() & {"from", "subject", "message-id"}:
        raise UnreadableMail("it has no mail headers")
    name, sender = next(iter(_people(headers.get("from", ""))), ("", ""))
    mail_id = _first_id(headers.get("message-id", "")) or hashlib.sha256(raw).hexdigest()[:32]
    times = [time for time in (_date(headers.get("date", "")), arrived) if time]
    subject, text = _decoded(headers.get("subject", "")), _text(message)
    auto_reply = is_auto_reply(headers, sender, subject)
    return Mail(
        id=mail_id,
        sender=sender,
        sender_name=_decoded(name),
        subject=subject,
        text=text[:MAX_TEXT_CHARACTERS],
        received=min(times, default=None),
        to=tuple(address for _, address in _people(headers.get("to", ""))),
        cc=tuple(address for _, address in _people(headers.get("cc", ""))),
        conversation=_first_id(headers.get("references") or headers.get("in-reply-to", "")) or mail_id,
        automated=auto_reply or is_automated(headers),
        locator=locator,
        reply_to=next((address for _, address in _people(headers.get("reply-to", ""))), ""),
        references=_references(headers),
        auto_reply=auto_reply,
        discussion=not auto_reply and is_discussion(headers, sender),
        attachments=_attachments(message),
        cut=len(text) > MAX_TEXT_CHARACTERS,
    )


def _with_tidy_headers(raw: bytes) -> bytes:
    """The parser takes the first untidy line for the start of the text, and misses the headers after it."""
    head, *rest = re.split(rb"(\n\r?\n)", raw.removeprefix(b"\xef\xbb\xbf").lstrip(), maxsplit=1)
    head = re.sub(rb"(?m)^([\w-]+)[ \t]+:", rb"\1:", head)
    last = max((it.start() for it in _TELLING_HEADER.finditer(head)), default=0)
    refolded = re.sub(rb"\n(?![!-9;-~]+:|[ \t]|\Z)", b"\n ", head[:last])
    return b"".join([refolded, head[last:], *rest])


def _raw_headers(message: EmailMessage) -> dict[str, str]:
    # Unparsed, because the strict parsers raise on headers that mail clients accept.
    headers = {}
    for name, value in reversed(list(message.raw_items())):
        half = MAX_HEADER_CHARACTERS // 2
        if name.lower() == "references" and len(value) > MAX_HEADER_CHARACTERS:  # Both ends matter.
            value = f"{value[: half - 1]}<{value[-half:].partition('<')[2]}"
        text = value[:MAX_HEADER_CHARACTERS].encode(errors="surrogateescape").decode(errors="replace")
        headers[name.lower()] = " ".join(text.split())
    return headers


def _decoded(header: str) -> str:
    return " ".join(str(policy.default.header_factory("subject", header)).split())


def _people(header: str) -> list[tuple[str, str]]:
    # An address that stands unquoted before another in brackets is only a display name.
    header = re.sub(r'(^|,)\s*([^\s",<>@]+@[^",<>]*)<', r'\1"\2" <', header)
    return [(name, address.lower()) for name, address in getaddresses([header]) if "@" in address]


def _first_id(header: str) -> str:
    bracketed = re.search(r"<([^<>]*)>", header)
    found = (bracketed[1] if bracketed else header).strip()
    return found if len(found) <= MAX_ID_CHARACTERS else hashlib.sha256(found.encode()).hexdigest()[:32]


def _date(header: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        return None


def _references(headers: dict[str, str]) -> tuple[str, ...]:
    """The first, which names the thread, and the latest."""
    written = (headers.get(name, "") for name in ("references", "in-reply-to"))
    found = (it for header in written for it in re.findall(r"<[^<>]*>", header) or header.split()[:1])
    ids = list(dict.fromkeys(filter(None, map(_first_id, found))))
    return (*ids[:1], *ids[1:][1 - MAX_REFERENCES :])


def _attachments(message: EmailMessage) -> tuple[str, ...]:
    names = (it.get_filename() for it in message.walk())
    return tuple(name[:MAX_NAME_CHARACTERS] for name in names if name)[:MAX_ATTACHMENTS]


def _text(message: EmailMessage) -> str:
    text = _shown(message, MAX_HTML_CHARACTERS)
    if not text:  # A forward without a word of its own.
        enclosed = (it for it in message.walk() if it.get_content_type() == "message/rfc822")
        text = next((_shown(inner, MAX_HTML_CHARACTERS) for it in enclosed for inner in _parts(it)), "")
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines)


def _parts(part: EmailMessage) -> list[EmailMessage]:
    return cast("list[EmailMessage]", part.get_payload()) if part.is_multipart() else []


def _shown(part: EmailMessage, html_limit: int) -> str:
    """Every inline text in order, and of alternatives the plain one. The parts share the limit."""
    kind = part.get_content_type()
    if kind == "text/html":
        from inscriptis import get_text  # type: ignore[import-untyped]

        return str(get_text(_content(part)[:html_limit])).strip()
    if not part.is_multipart():
        # A multipart whose boundary never comes is one text.
        return _content(part).strip() if kind.startswith(("text/plain", "multipart/")) else ""
    if not kind.startswith("multipart/"):
        return ""
    inline = [it for it in _parts(part) if not it.is_attachment()]
    if kind == "multipart/alternative":
        inline.sort(key=lambda it: it.get_content_type() != "text/plain")
    readable = [it for it in inline if it.get_content_maintype() in {"text", "multipart"}]
    texts = filter(None, (_shown(it, html_limit // len(readable)) for it in readable))
    return next(texts, "") if kind in {"multipart/alternative", "multipart/related"} else "\n\n".join(texts)


def _content(part: EmailMessage) -> str:
    content = cast("bytes", part.get_payload(decode=True))
    try:
        encoding = codecs.lookup(part.get_content_charset("utf-8")).name
        return content.decode(_SUPERSETS.get(encoding, encoding), errors="replace")
    except (LookupError, ValueError):  # Labels like "unknown-8bit" name no encoding; the mail is kept.
        return content.decode(errors="replace")
