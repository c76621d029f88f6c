"""Finds the address at which a meeting is joined, and whether it has a call."""

import re
from typing import Any
from urllib.parse import unquote

from watchbill.adapters.calendars.limits import values_of

_CALL_PROPERTIES = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGCONFLINK",
)
_PROPERTIES = (*_CALL_PROPERTIES, "LOCATION", "URL", "DESCRIPTION")
_HTTPS = re.compile(r"(?<![\w:/=])https://\w[^\s<>\"'\\\x00-\x1f]*", re.IGNORECASE)
_CALL_HOST = re.compile(r"https://([\w-]+\.)*(meet|zoom|teams|webex|whereby)\.", re.IGNORECASE)
# The address of a room, and not just any page of these services, such as a recording or a download.
_ROOMS = (
    r"teams\.(?:microsoft\.(?:com|us)|live\.com|cloud\.microsoft)/(?:l/meetup-join|meet)/\w",
    r"zoom(?:gov)?\.(?:us|com)/(?:[jsw]|my|wc(?:/join)?)/\w",
    r"meet\.google\.com/(?:[a-z]{3}-[a-z]{4}-[a-z]{3}|lookup/\w)",
    r"webex\.com/(?:meet/|join/|wbxmjs/joinservice/|[\w-]+/j\.php)",
    r"(?:whereby\.com|8x8\.vc|gotomeet\.me|meet\.(?!google\.)[\w-]+\.[\w.-]+)/(?!information/|blog/)\w",
    r"(?:gotomeeting\.com/join|chime\.aws|bluejeans\.com|ringcentral\.com/join)/\d",
    r"facetime\.apple\.com/join|join\.skype\.com/\w|app\.slack\.com/huddle/\w",
)
_ROOM = re.compile(rf"(?<![\w.@-])(?:[\w-]{{1,63}}\.){{0,3}}(?:{'|'.join(_ROOMS)})", re.IGNORECASE)
# A calendar that is published without descriptions shows a Teams call by its place alone.
_TEAMS_PLACE = re.compile(r"\bMicrosoft[ -]Teams\b", re.IGNORECASE)


def has_call(event: Any) -> bool:
    texts = {name: " ".join(map(str, values_of(event, name))).strip() for name in _PROPERTIES}
    # Mail filters wrap a link in one of their own, and percent-encode it.
    return (
        any(texts[name] for name in _CALL_PROPERTIES)
        or bool(_TEAMS_PLACE.search(texts["LOCATION"]))
        or bool(_ROOM.search(unquote(" ".join(texts.values()))))
    )


def join_link(event: Any) -> str:
    """The first https address. A video call's goes before others, such as the agenda's."""
    for_each_property = ([str(value) for value in values_of(event, name)] for name in _PROPERTIES)
    links: list[str] = [link for texts in for_each_property for link in _HTTPS.findall(" ".join(texts))]
    calls = [] if "CONFERENCE" in event else [link for link in links if _CALL_HOST.match(link)]
    return next(iter(calls + links), "").rstrip(".,;:!?)]")
