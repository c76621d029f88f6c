"""Special cases for some of Apprise's services: recipients, mentions, link previews and length.

It imports Apprise, so the service's own process should not import it.
"""

import json
import re

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat
from apprise.conversion import convert_between

from watchbill.values import Failure, Json

# The default icons are addresses on the web, which the service or the phone would fetch.
ASSET = AppriseAsset(
    app_id="Watchbill",
    app_desc="Watchbill",
    image_url_mask="",
    image_url_logo="",
    image_path_mask=False,
    http_redirects=False,
    async_mode=False,
)
MAX_NTFY_BYTES, MAX_NTFY_JSON = 4_000, 7_000
"""ntfy makes an attachment of a message over 4 KB, and refuses a request over 8 KB."""
_ROOM_FOR_MARKUP = 16
_SUPPRESS_EMBEDS = 4

_LIKE_DISCORD = ("Discord", "Fluxer", "Guilded")
_CHATS = (
    *_LIKE_DISCORD,
    *("BlueSky", "Cisco Webex Teams", "Flock", "GitHub", "Google Chat", "Mastodon", "Matrix", "Mattermost"),
    *("Misskey", "Nextcloud Talk", "Rocket.Chat", "Ryver", "Slack", "Stoat", "Synology Chat", "Telegram"),
    *("Twitter", "Zoho Cliq", "Zulip"),
)
_MENTION = re.compile(r"(?<![A-Za-z0-9])@(?=\S)|@(?=everyone|here|room)")
_NO_PREVIEWS: dict[str, Json] = {
    "Slack": {"unfurl_links": False, "unfurl_media": False},
    "Mattermost": {"props": {"unsafe_links": "true"}},
}
"""To preview a link a service fetches it, and a model's text could carry data out in one."""


def open_service(url: str) -> NotifyBase:
    service = Apprise.instantiate(url, asset=ASSET)
    if service is None:
        raise Failure(
            "Apprise cannot use the channel's URL.",
            remedy="Check it against Apprise's page for that service, and install any package that it names.",
        )
    if guess := _guessed_reader(service, url):
        raise Failure(
            f"The {service.service_name} URL names no chat, so messages would go to {guess}.",
            remedy="Add your chat's id or name to the end of the URL, as Apprise's page for it shows.",
        )
    service.body_max_line_count = 0  # Or Apprise drops the other lines without a word.
    return service


def _guessed_reader(service: NotifyBase, url: str) -> str:
    name, given = str(service.service_name), vars(service)
    if name == "Telegram" and not given["targets"]:
        return "whoever writes to the bot first"
    if name == "Matrix" and given["mode"] == "off" and not (given["rooms"] or given["users"]):
        return "every room of the account"
    places = given.get("channels") or given.get("targets") or ()
    by_default = name in ("Slack", "Twist", "Zulip") and "general" not in url.lower()
    return "everyone in #general" if by_default and {"general", "#general"} & set(places) else ""


def without_mentions(service: NotifyBase, text: str) -> str:
    """A space of no width after the @ leaves `@everyone` readable, and calls nobody."""
    return _MENTION.sub("@\u200b", text) if str(service.service_name) in _CHATS else text


def without_previews(service: NotifyBase, payload: Json) -> Json:
    name = str(service.service_name)
    if name == "Discord" and "embeds" not in payload:
        return payload | {"flags": payload.get("flags", 0) | _SUPPRESS_EMBEDS}
    return payload | _NO_PREVIEWS.get(name, {})


def fits(service: NotifyBase, title: str, body: str) -> bool:
    if str(service.service_name) == "ntfy":
        return len(body.encode()) <= MAX_NTFY_BYTES and len(json.dumps([title, body])) <= MAX_NTFY_JSON
    text = f"{title}\n{body}"
    sent = convert_between(NotifyFormat.TEXT, service.resolve_format(NotifyFormat.TEXT), text)  # type: ignore[no-untyped-call]
    # Some services count an emoji as two.
    return bool(len(sent.encode("utf-16-le")) // 2 + _ROOM_FOR_MARKUP <= service.body_maxlen)
