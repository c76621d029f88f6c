"""What the page of one mail shows around its text."""

import re
from datetime import tzinfo
from urllib.parse import unquote

from watchbill.adapters.mail.parsing import MAX_ATTACHMENTS, MAX_LINKS
from watchbill.engine.queries.rows import mail_of
from watchbill.service.page.rendering import host_of
from watchbill.service.page.visits import Visit
from watchbill.times import wording
from watchbill.values import Json, Mail

_UNAVAILABLE = Mail(id="", sender="", subject="", text="")


async def details(visit: Visit, item: str) -> Json:
    return await visit.operations.driver.look(
        lambda view: _details(mail_of(view, item) or _UNAVAILABLE, view.zone)
    )


def _details(mail: Mail, zone: tzinfo) -> Json:
    local = mail.received and mail.received.astimezone(zone)
    envelope = {
        "Date": local and f"{wording.day(local, with_year=True)} {local:%H:%M}",
        "To": ", ".join(mail.to),
        "Cc": ", ".join(mail.cc),
        "Reply to": mail.reply_to != mail.sender and mail.reply_to,
    }
    return {
        "envelope": {name: value for name, value in envelope.items() if value},
        "cut": mail.cut,
        "attachments": mail.attachments,
        "more_attachments": len(mail.attachments) >= MAX_ATTACHMENTS,
        # A source of the user's own can put anything there.
        "links": [
            {"address": address, "words": words, "host": host}
            for address, words in mail.links
            if re.match(r"(?i)https?://", address) and (host := _spelled_out(host_of(address)))
        ],
        "more_links": len(mail.links) >= MAX_LINKS,
    }


def _spelled_out(host: str) -> str:
    """In ASCII, since other alphabets have letters that look like these. Empty if it is no host."""
    try:
        spelled = unquote(host)[:300].encode("idna").decode().lower()
    except UnicodeError:
        return ""
    return spelled if re.fullmatch(r"[\w.:\[\]-]+", spelled) else ""
