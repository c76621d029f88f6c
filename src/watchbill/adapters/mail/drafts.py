"""The bytes of a reply: to the mail's reply address alone, or of a follow-up to one's own mail."""

import re
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.parser import BytesHeaderParser
from email.utils import formatdate, make_msgid

from watchbill.adapters.mail.mailbox import is_sent
from watchbill.sorting.addresses import is_mine
from watchbill.values import Failure, Mail

MAX_REFERENCES = 20
# Headers are written as given. Parsing them again would decode what only looks like an encoded line break.
_VERBATIM = policy.default.clone(refold_source="none", utf8=True)
_ADDRESS = re.compile(r'[^\s@<>,;:"()\\]+@[^\s@<>,;:"()\\]+')
_ID = re.compile(r"<[!-;=?-~]{1,900}>")
_REPLY_PREFIXES = re.compile(
    r"(?i)^(?:(?:re|aw|antw|antwort|sv|vs|r|rif|res|rép|odp|ynt|atb|vá|απ|отв|ответ|回复|回覆|答复|返信|답장)"
    r"(?:\[\d+\]|\(\d+\)|\^\d+)? ?[:\uff1a] ?)+"
)


def compose_reply(mail: Mail, original: bytes, body: str, author: str) -> bytes:
    """`original` is the mail as stored, for its ids. It is empty if the mail has left the inbox."""
    to, cc = _recipients(mail, author)
    if not (to and all(map(_is_address, to + cc))):
        raise Failure("That mail has no plain address to answer.", remedy="Write the reply yourself.")
    draft, known = EmailMessage(_VERBATIM), _is_address(author)
    if known:
        draft.set_raw("From", author)
    draft.set_raw("To", ",\n ".join(to))
    if cc:
        draft.set_raw("Cc", ",\n ".join(cc))
    draft.set_raw("Subject", _subject(mail.subject))
    draft.set_raw("Date", formatdate(localtime=True))
    domain = author.rpartition("@")[2] if known else "watchbill.invalid"
    draft.set_raw("Message-ID", make_msgid(domain=domain))
    if thread := _thread(mail, original):
        draft.set_raw("In-Reply-To", thread[-1])
        draft.set_raw("References", "\n ".join(thread[:1] + thread[1:][1 - MAX_REFERENCES :]))
    draft.set_content(body.encode(errors="replace").decode(), cte="quoted-printable")
    return draft.as_bytes()


def _recipients(mail: Mail, author: str) -> tuple[list[str], list[str]]:
    """Those for To and for Cc."""
    if is_sent(mail) or is_mine(mail.sender, [author]):
        own = [re.sub(r"\+[^@]*", "", address) for address in (author, mail.sender)]
        others = [it for it in dict.fromkeys(mail.to + mail.cc) if not is_mine(it, own)]
        to = [it for it in others if it in mail.to] or others
        # A web form writes from the person to the person, and names who filled it in as Reply-To.
        if others or not (mail.to or mail.cc):
            return to, [it for it in others if it not in to]
    return [mail.reply_to or mail.sender], []


def _is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text)) and text.isprintable() and "=?" not in text


def _subject(original: str) -> str:
    text = ("Re: " + _REPLY_PREFIXES.sub("", " ".join(original.split()))).strip()
    plain = text.isascii() and text.isprintable() and "=?" not in text
    return Header(text, "ascii" if plain else "utf-8", header_name="Subject").encode()


def _thread(mail: Mail, original: bytes) -> list[str]:
    """The ids from the thread's first mail to this one. Empty if this one has no Message-ID."""
    if original:
        headers = BytesHeaderParser().parsebytes(original)
        own = str(headers.get("Message-ID", ""))
        earlier = str(headers.get("References") or headers.get("In-Reply-To", ""))
    else:  # An id without an @ is a digest, which no mail client knows.
        own = f"<{mail.id}>" if "@" in mail.id else ""
        earlier = "".join(f"<{each}>" for each in (mail.conversation, *mail.references) if "@" in each)
    last = _ID.findall(own)[:1]
    return last and [each for each in dict.fromkeys(_ID.findall(earlier)) if each not in last] + last
