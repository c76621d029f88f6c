"""Bytes and encoded headers become the characters that a mail program shows."""

import binascii
import codecs
import re
import unicodedata
from contextlib import suppress
from itertools import groupby

import webencodings  # type: ignore[import-untyped]

# Mail programs write these labels on text in the larger encoding.
_SUPERSETS = {"gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932", "iso2022_jp": "iso2022_jp_ext"}
# Python knows these names too, but they say nothing of bytes over 127, or are no charsets.
_NO_CHARSETS = {"ascii", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_WORD = re.compile(r"=\?([^?\s]+)\?([bq])\?([^?]*)\?=", re.IGNORECASE)
_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*{_WORD.pattern})*", re.IGNORECASE)
_INVISIBLE = "\0\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180e\u200b-\u200f\u2060-\u2064\u3164\ufeff\uffa0"
_BLANK = " \t\xa0\u2000-\u200a\u202f\u2800"
_PADDING = re.compile(f"[{_INVISIBLE}{_BLANK}]{{2,}}|[{_INVISIBLE}\xa0]")
_WIDEST_GAP = 40


def decoded(content: bytes, label: str = "") -> str:
    """With no usable label, it is UTF-8 if it can be, and else Western Windows text."""
    encoding = _encoding(label) or ("utf-8" if _is_utf8(content) else "cp1252")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and encoding != "utf-32":
        encoding = "utf-16"
    elif content.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    # UTF-7 can spell half a character, which nothing could store.
    return content.decode(encoding, errors="replace").encode(errors="replace").decode()


def header_text(value: str, label: str) -> str:
    """Raw bytes in a header are UTF-8 (RFC 6532), or else in the mail's own charset."""
    content = value.encode(errors="surrogateescape")
    raw_utf8 = _is_utf8(content) and b"\x1b" not in content
    own = "" if label.lower().startswith("utf") else label
    return " ".join(decoded(content, "utf-8" if raw_utf8 else own).split())


def with_words_decoded(header: str) -> str:
    """RFC 2047. The email package knows too few charset labels."""
    return " ".join(without_padding(_WORDS.sub(_decoded_words, header)).split())


def without_padding(text: str) -> str:
    """Bulk mail fills an inbox's preview with invisible characters, which would fill any excerpt too."""
    return _composed(_PADDING.sub(_unpadded, text))


def _composed(text: str) -> str:
    """macOS writes accents apart from their letters. In pieces, since a long run of them is slow."""
    return re.sub(
        r"(?s).{1,500}[\u0300-\u036f\u3099\u309a]{0,9}", lambda it: unicodedata.normalize("NFC", it[0]), text
    )


def _unpadded(found: re.Match[str]) -> str:
    run = found[0]
    joins = run in "\u200c\u200d" and not found.string[found.start() - 1].isascii()  # Persian, emoji.
    if joins or (run.isascii() and run.isspace() and len(run) <= _WIDEST_GAP):
        return run
    return " " if re.search(f"[{_BLANK}]", run) else ""


def _decoded_words(found: re.Match[str]) -> str:
    # One character's bytes may be spread over two words.
    runs = groupby(_WORD.findall(found[0]), key=lambda word: word[0].lower().partition("*")[0])
    try:
        return "".join(decoded(b"".join(_bytes(*it[1:]) for it in words), label) for label, words in runs)
    except ValueError:
        return found[0]


def _bytes(method: str, text: str) -> bytes:
    if method in "qQ":
        return binascii.a2b_qp(text.encode(), header=True)
    return binascii.a2b_base64(f"{text}==")


def _encoding(label: str) -> str:
    label = re.split(r"[\s(;,]", label.strip("\"' "), maxsplit=1)[0]
    name = ""
    with suppress(LookupError, ValueError):
        name = codecs.lookup(label).name
    if name in _NO_CHARSETS:
        return ""
    web = webencodings.lookup(label) or webencodings.lookup(name)
    if web and web.name not in {"replacement", "x-user-defined"}:
        name = web.codec_info.name
    elif name and not codecs.lookup(name)._is_text_encoding:
        return ""
    return _SUPERSETS.get(name, name)


def _is_utf8(content: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(content)  # A limit may have cut the last character.
    except UnicodeDecodeError:
        return False
    return content[-1:] < b"\xc0" or not content[:-1].isascii()
