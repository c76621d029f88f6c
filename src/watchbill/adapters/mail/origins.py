"""What a mail's headers say of who wrote it: a person, a person through a list, or a machine."""

import re
from collections.abc import Mapping

# Exchange leaves out Auto-Submitted, and words the subject in its user's language.
_AUTO_REPLY_SUBJECT = re.compile(
    r"(?:automatic reply|auto(?:matic|mated)?[- ]?(?:reply|response)|out of (?:the )?office auto-?reply"
    r"|automatische antwort|abwesenheitsnotiz|réponse automatique|respuesta automática|resposta automática"
    r"|risposta automatica|automatisch antwoord|automatiskt? svar|autosvar|automaattinen vastaus"
    r"|odpowiedź automatyczna|automatická odpověď|automatikus válasz|otomatik yanıt|автоматический ответ"
    r"|自動応答|自动答复|自动回复|自動回覆|자동 회신) ?[:：]",
    re.IGNORECASE,
)
# A person may write these too, so they count only with Exchange's header.
_AWAY_SUBJECT = re.compile(r"(?:out of (?:the )?office|abwesend|absente?|undeliverable) ?:", re.IGNORECASE)
_AUTO_REPLY_HEADERS = {"x-autoreply", "x-autorespond", "x-autoresponder", "x-failed-recipients"}
_BULK = {"bulk", "list", "junk"}


def is_auto_reply(headers: Mapping[str, str], sender: str, subject: str) -> bool:
    """An out-of-office note, a bounce or a read receipt."""
    submitted = _word(headers, "auto-submitted")
    by_exchange = _word(headers, "x-auto-response-suppress") == "all"
    # Trackers mark their notices as auto-replied or auto-generated too, but offer to unsubscribe.
    notice = "list-unsubscribe" in headers
    return bool(
        (submitted == "auto-replied" and not notice)
        or headers.keys() & _AUTO_REPLY_HEADERS
        or "auto_reply" in (_word(headers, "precedence"), _word(headers, "x-precedence"))
        or _word(headers, "content-type") == "multipart/report"
        or sender.startswith("mailer-daemon@")
        or _AUTO_REPLY_SUBJECT.match(subject)
        or ((by_exchange or submitted not in {"", "no"}) and _AWAY_SUBJECT.match(subject))
        or (by_exchange and "x-ms-exchange-inbox-rules-loop" in headers and "in-reply-to" in headers)
    )


def is_automated(headers: Mapping[str, str]) -> bool:
    return (
        bool(headers.keys() & {"list-id", "list-unsubscribe", "list-post", "mailing-list"})
        or _word(headers, "precedence") in _BULK
        or _word(headers, "auto-submitted") not in {"", "no"}
    )


def is_discussion(headers: Mapping[str, str], sender: str) -> bool:
    """A list that its readers can post to (RFC 2369), and a sender who is no machine."""
    open_to_posts = "mailto:" in headers.get("list-post", "").lower() or "mailing-list" in headers
    # A group passes on the newsletters that are sent to it, with the marks of their bulk mailer.
    by_machine = (
        _word(headers, "auto-submitted") not in {"", "no"}
        or headers.keys() & {"feedback-id", "x-campaign", "x-campaignid", "x-mc-user"}
        or re.search(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|^notifications?@", sender)
    )
    return open_to_posts and not by_machine


def _word(headers: Mapping[str, str], name: str) -> str:
    return re.split(r"[ ;(]", headers.get(name, "").lower(), maxsplit=1)[0]
