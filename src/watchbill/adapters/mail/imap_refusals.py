"""What an IMAP server's refusal means: the codes of RFC 5530, and the words that large providers use.

The server's own words are never passed on. They could quote a mail or a password.
"""

import re

from watchbill.values import Failure

_THROTTLED = re.compile(
    r"\[LIMIT\]|throttl|too many (?:\w+ )?(?:connections|sessions|requests|commands|logins)"
    r"|maximum number of connections|(?:bandwidth|rate|connection) limit|backoff time",
    re.IGNORECASE,
)
_BACKOFF = re.compile(r"Backoff Time: (\d{1,12}) milliseconds", re.IGNORECASE)
_PASSING_CODE = re.compile(r"\[(?:UNAVAILABLE|INUSE|SERVERBUG|TEMPFAIL|SYS/TEMP)\]", re.IGNORECASE)
_PASSING_WORDS = re.compile(
    r"temporar|try (?:again )?later|unavailable|(?:system|server|internal) error|\bbusy\b|not connected",
    re.IGNORECASE,
)
_ABOUT_THE_LOGIN = re.compile(r"\[AUTH\w+FAILED\]|password|credentials", re.IGNORECASE)
_LOGIN_REFUSALS = {
    r"\[EXPIRED\]": ("says that the login has expired", "Renew the password with your provider."),
    r"\[CONTACTADMIN\]": ("has blocked the account", "Ask the account's administrator."),
    r"\[PRIVACYREQUIRED\]": ("wants an encrypted connection", "Use imaps://."),
    r"\[WEBALERT|via your web browser": ("wants a login in a browser first", "Sign in on its web site."),
    r"not enabled for IMAP|IMAP (?:access )?is disabled|yet to enable IMAP": (
        "has IMAP turned off for the account",
        "Turn it on in the account's settings.",
    ),
}


def is_throttled(answer: object) -> bool:
    return bool(_THROTTLED.search(str(answer)))


def is_temporary(answer: object) -> bool:
    said = str(answer)
    by_its_words = _PASSING_WORDS.search(said) and not _ABOUT_THE_LOGIN.search(said)
    return is_throttled(said) or bool(_PASSING_CODE.search(said) or by_its_words)


def seconds_asked(answer: object) -> float | None:
    backoff = _BACKOFF.search(str(answer))
    return int(backoff[1]) / 1000 if backoff else None


def throttled(host: str, wait: float | None) -> Failure:
    cause = f"{host} is limiting this account: it has too many connections or requests."
    remedy = "This passes by itself. If it lasts, close other mail programs, or check less often."
    return Failure(cause, "rate_limit", remedy=remedy, wait=wait)


def unavailable(host: str) -> Failure:
    remedy = "This usually passes by itself. If it lasts, check the account in a mail client."
    return Failure(f"{host} is unavailable for now.", "transient", remedy=remedy)


def refused_login(host: str, user: str, is_token: bool, answer: object) -> Failure:
    for pattern, (cause, remedy) in _LOGIN_REFUSALS.items():
        if re.search(pattern, str(answer), re.IGNORECASE):
            return Failure(f"{host} {cause}.", "signed_out", remedy=remedy)
    what, remedy = (
        ("token", "Sign in again with the program in token_command.")
        if is_token
        else ("password", "Check the user and the password. Many providers need an app password.")
    )
    return Failure(f"{host} refused the {what} of {user}.", "signed_out", remedy=remedy)
