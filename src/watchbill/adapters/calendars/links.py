"""Finds the address at which a meeting is joined, and whether it has a call."""

import html
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from watchbill.adapters.calendars.limits import values_of

_CALL_PROPERTIES = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
    "X-MICROSOFT-ONLINEMEETINGCONFLINK",
)
_TEXT_PROPERTIES = ("LOCATION", "URL", "DESCRIPTION", "X-ALT-DESC")
_HTTPS = re.compile(r"(?<![\w:/=])https://\w[^\s<>\"'\\\x00-\x1f]*", re.IGNORECASE)
# Only with its semicolon: HTML would also read the "&reg" of "&region=eu" as one.
_ENTITY = re.compile(r"&(?:amp|quot|lt|gt|nbsp|#\d{1,6}|#x[\da-f]{1,5});", re.IGNORECASE)
_WORD_BREAK = re.compile(r"<wbr\s?/?>", re.IGNORECASE)
# The address of a room, and not just any page of these services, such as a recording or a download.
_ROOMS = (
    r"teams\.(?:microsoft\.(?:com|us)|live\.com|cloud\.microsoft)/(?:l/meetup-join|meet)/\w",
    r"zoom(?:gov)?\.(?:us|com)/(?:[jsw]|my|wc(?:/join)?)/\w",
    r"meet\.google\.com/(?:[a-z]{3}-[a-z]{4}-[a-z]{3}|lookup/\w)",
    r"webex\.com/(?:meet/|join/|wbxmjs/joinservice/|[\w-]+/j\.php)",
    r"(?:whereby\.com|8x8\.vc|gotomeet\.me|doxy\.me|(?:k?meet|jitsi)\.(?!google\.)[\w.-]{1,99})"
    r"/(?!(?:information|blog|book|booking|cancel|reschedule)\b)\w",
    r"(?:gotomeeting\.com/join|chime\.aws|bluejeans\.com|ringcentral\.com/join)/\d",
    r"facetime\.apple\.com/join|join\.skype\.com/\w|app\.slack\.com/huddle/\w",
    r"calendly\.com/events/[\w-]+/(?:google_meet|zoom|microsoft_teams)",
)
_ROOM = re.compile(rf"(?<![\w.@-])(?:[\w-]{{1,63}}\.){{0,3}}(?:{'|'.join(_ROOMS)})", re.IGNORECASE)
# A service that is not listed is known by the words before its link, or by a place that reads like a call.
_INVITATION = re.compile(
    r"\b(?:join (?:the |this |our )?(?:video )?(?:call|meeting|webinar)(?: now| here| at)?|video ?call"
    r"|(?:call|meeting|video) link|join(?=:))\W{0,6}$",
    re.IGNORECASE,
)
_LONGEST_INVITATION = 50
_CALL_PLACE = re.compile(r"\b(?:calls?|video|meet|join|vc|bbb|talk|webinar)\b", re.IGNORECASE)
# Mail filters and Google wrap a link in one of their own.
_IN_QUERY = re.compile(r"[?&](?:url|q|u|a)=(https(?::|%3A)[^&#]+)", re.IGNORECASE)
_PROOFPOINT_2 = re.compile(r"https://urldefense\.[\w.]+/v2/url\?u=([^&]+)")
_PROOFPOINT_3 = re.compile(r"https://urldefense\.[\w.]+/v3/__(https://[^*]+?)__;")
_MOST_WRAPPINGS = 3
# A calendar that is published without descriptions shows a Teams call by its place alone.
_TEAMS_PLACE = re.compile(r"\bMicrosoft[ -]Teams\b", re.IGNORECASE)


def has_call(event: Any) -> bool:
    return (
        any(_text(event, name) for name in _CALL_PROPERTIES)
        or bool(_TEAMS_PLACE.search(_text(event, "LOCATION")))
        or any(_ROOM.search(unquote(_text(event, name))) for name in _TEXT_PROPERTIES)
        or bool(join_link(event))
    )


def join_link(event: Any) -> str:
    """The https address of its call. An agenda, a map or a page to cancel at is none."""
    return next(_calls(event), "")


def _calls(event: Any) -> Iterator[str]:
    """The surest first."""
    for name in _CALL_PROPERTIES:
        for value in sorted(values_of(event, name), key=_rank_of_conference):
            yield from (link for link, _ in _links(str(value)))
    found = [each for name in _TEXT_PROPERTIES for each in _links(_text(event, name))]
    yield from (room for link, _ in found for room in _unwrapped(link) if _ROOM.match(room, len("https://")))
    yield from (link for link, before in found if _INVITATION.search(before))
    yield from (link for link, _ in _links(_text(event, "LOCATION")) if _CALL_PLACE.search(link))


def _rank_of_conference(value: Any) -> tuple[bool, bool]:
    """RFC 7986, 6.3: there may also be a chat room, and an entrance for the moderator."""
    features = str(getattr(value, "params", {}).get("FEATURE", "VIDEO")).upper()
    return "MODERATOR" in features, "VIDEO" not in features


def _text(event: Any, name: str) -> str:
    text = _WORD_BREAK.sub("", " ".join(map(str, values_of(event, name)))).strip()
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _links(text: str) -> Iterator[tuple[str, str]]:
    """Each with the words before it."""
    for link in _HTTPS.finditer(text):
        yield link[0].rstrip(".,;:!?)]"), text[max(0, link.start() - _LONGEST_INVITATION) : link.start()]


def _unwrapped(link: str) -> Iterator[str]:
    """The link, then each one inside it."""
    for _ in range(_MOST_WRAPPINGS + 1):
        if not _HTTPS.fullmatch(link):
            return
        yield link
        if inner := _PROOFPOINT_3.match(link):
            link = inner[1]
        elif inner := _PROOFPOINT_2.match(link):
            link = unquote(inner[1].replace("-", "%").replace("_", "/"))
        else:
            link = unquote(inner[1]) if (inner := _IN_QUERY.search(link)) else ""
