"""What a mail program shows of a message's parts: text, links and the names of attachments."""

import re

from watchbill.adapters.mail.characters import decoded, with_words_decoded, without_padding
from watchbill.adapters.mail.html_text import read_html
from watchbill.adapters.mail.mime import Part, read_parts
from watchbill.adapters.mail.signed import ENCRYPTED, signed_content, without_pgp_armour

MAX_SOURCE_CHARACTERS = 500_000
MAX_SIGNED_LAYERS = 3

_FORWARDED = "---------- Forwarded message ----------"
_SMIME = {"application/pkcs7-mime", "application/x-pkcs7-mime"}
_SIGNATURES = {"application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature"}
_TEXTS = {"text/plain", "text/html", "text/enriched", "text/markdown"}
_UNNAMED = {"text/calendar": "invitation.ics", "message/rfc822": "message.eml"}
_ADDRESS = re.compile(r"https?://[^\s<>\"]+", re.IGNORECASE)
_EMBEDDED = re.compile(rb";base64,[A-Za-z0-9+/=\r\n]{200,}")
_META_CHARSET = re.compile(rb"charset\s?=\s?[\"']?([\w-]{1,40})", re.IGNORECASE)
_ABOUT_HTML = re.compile(r"html|browser|<(?:div|table|br)\b", re.IGNORECASE)
_LONGEST_STUB = 1_000


class Body:
    def __init__(self, message: Part) -> None:
        self.attachments: list[str] = []
        self.links: list[tuple[str, str]] = []
        self.cut = False
        self._room = MAX_SOURCE_CHARACTERS
        self._layers = 0
        self.text = re.sub(r"\n{3,}", "\n\n", self._shown(message)).strip()
        if sum(name.endswith(".ics") for name in self.attachments) > 1:  # An invitation often comes twice.
            self.attachments = [name for name in self.attachments if name != _UNNAMED["text/calendar"]]
        self.links += [(_without_punctuation(it), "") for it in _ADDRESS.findall(self.text)]

    def _shown(self, part: Part) -> str:
        kind, name = part.kind, part.file_name
        if kind == "multipart/encrypted":
            return ENCRYPTED
        if name.lower() == "smime.p7m" or (kind in _SMIME and not name):
            return self._signed(part)
        if kind.startswith("multipart/"):
            # One whose boundary never comes is one text.
            return self._together(part) if part.parts else self._text(part)
        attached = part.get_content_disposition() == "attachment" and (name or part.depth)
        if kind in _TEXTS and not attached:
            return self._text(part)
        if kind not in _SIGNATURES and (name or attached or not kind.startswith("message/")):
            self.attachments.append(name or _UNNAMED.get(kind, f"unnamed {kind}"))
        enclosed = part.parts if kind in {"message/rfc822", "message/global"} else []
        return "".join(map(self._forwarded, enclosed))

    def _together(self, part: Part) -> str:
        parts = part.parts
        if part.kind == "multipart/alternative":
            return self._best(parts)
        if part.kind == "multipart/report":  # The rest is for machines, or the person's own mail.
            parts = parts[:1]
        if part.kind == "multipart/related":  # Its pictures are part of the text.
            parts = [
                it
                for it in parts
                if not it.kind.startswith("image/") or it.get_content_disposition() == "attachment"
            ]
        # Enclosed mail comes last, since all that follows its mark counts as forwarded.
        parts = sorted(parts, key=lambda it: it.kind.startswith("message/"))
        return "\n\n".join(filter(None, map(self._shown, parts)))

    def _best(self, alternatives: list[Part]) -> str:
        """The plain one, unless it only stands in for the rich one."""
        known = [it for it in alternatives if it.kind not in {"text/x-amp-html", "text/watch-html"}]
        was_cut = self.cut
        plain = next(filter(None, [self._shown(it) for it in known if it.kind == "text/plain"]), "")
        plain_cut, self.cut = self.cut, was_cut
        rich = next(filter(None, [self._shown(it) for it in known if it.kind != "text/plain"]), "")
        if rich and _is_stub(plain, rich):
            return rich
        self.cut = plain_cut
        return plain

    def _signed(self, part: Part) -> str:
        content = signed_content(part.content)
        self._layers += 1
        if self._layers > MAX_SIGNED_LAYERS:
            self.cut = True
            return ""
        return ENCRYPTED if content is None else self._shown(read_parts(content))

    def _forwarded(self, message: Part) -> str:
        headers = message.headers()
        named = (it for it in ("from", "date", "subject") if it in headers)
        lines = [f"{it.title()}: {with_words_decoded(headers[it])}" for it in named]
        return "\n".join([_FORWARDED, *lines, "", self._shown(message)])

    def _text(self, part: Part) -> str:
        content, label, is_html = part.content, part.get_content_charset(""), part.kind == "text/html"
        if is_html:
            content = _EMBEDDED.sub(b"", content)  # A pasted picture would use up the room.
            if not label and (meta := _META_CHARSET.search(content[:2_000])):
                label = meta[1].decode()
        source = decoded(content, label)
        self.cut |= len(source) > self._room
        source = source[: self._room]
        self._room -= len(source)
        if is_html and source:
            source, links, cut = read_html(source)
            self.links += links
            self.cut |= cut
        elif str(part.get_param("format")).lower() == "flowed":
            source = _unflowed(source, str(part.get_param("delsp")).lower() == "yes")
        lines = (line.rstrip() for line in without_padding(source).splitlines())
        return without_pgp_armour("\n".join(lines).strip()).strip()


def _is_stub(plain: str, rich: str) -> bool:
    said, shown = (len("".join(_ADDRESS.sub("", it).split())) for it in (plain, rich))
    if not said or plain[:15].lower().startswith(("<!doctype", "<html")):
        return True
    speaks_of_html = bool(_ABOUT_HTML.search(_ADDRESS.sub("", plain))) and not _ABOUT_HTML.search(rich)
    return said < _LONGEST_STUB and (speaks_of_html or shown > 1.5 * said + 10)


def _unflowed(text: str, delete_space: bool) -> str:
    """Joins the lines that only the sender's program broke (RFC 3676)."""
    pieces, open_marks = [], None
    for line in text.splitlines():
        marks = line[: len(line) - len(line.lstrip(">"))]
        words = line[len(marks) :].removeprefix(" ")
        if marks != open_marks or words in {"-- ", ""}:
            pieces.append(f"\n{marks} " if marks else "\n")
        flows = words.endswith(" ") and words != "-- " and not words.isspace()
        pieces.append(words[:-1] if flows and delete_space else words)
        open_marks = marks if flows else None
    return "".join(pieces)


def _without_punctuation(address: str) -> str:
    return address.rstrip(".,;:!?'*]" if "(" in address else ".,;:!?'*])")
