"""Reads an incoming webhook's data and id. If it is signed, nothing unsigned decides what counts once."""

import hmac
import logging
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Any
from urllib.parse import parse_qs

from starlette.exceptions import HTTPException

from watchbill.adapters.signatures import github_signature, keys_of, standard_signature
from watchbill.config.webhooks import WebhookConfig
from watchbill.service.arguments import decode
from watchbill.values import Failure

TOLERANCE = 300
"""Seconds by which a timestamp may be off, either way."""
_ID_HEADERS = ("webhook-id", "idempotency-key", "x-github-delivery")
_MISMATCH = "The signature does not match the body. Give the sender and Watchbill the same secret."

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Sent:
    id: str | None
    data: Any
    is_ping: bool = False


def as_sent(headers: Mapping[str, str], body: bytes) -> Sent:
    """For a sender with a token."""
    id = next(filter(None, map(headers.get, _ID_HEADERS)), None)
    return Sent(id, _data(_text(body), _names_json(headers)))


class Signatures:
    def __init__(self, clock: Callable[[], datetime]) -> None:
        self._clock = clock
        self._trouble: dict[str, str] = {}

    def verify(self, event: str, webhook: WebhookConfig, headers: Mapping[str, str], body: bytes) -> Sent:
        """Raises HTTPException for a request that is not proven, and InputError for a bad payload."""
        keys = self._keys(event, webhook)
        if webhook.signature == "github":
            return _from_github(keys, headers, body)
        return _from_standard(keys, headers, body, self._clock())

    def _keys(self, event: str, webhook: WebhookConfig) -> list[bytes]:
        try:
            keys = keys_of(webhook)
        except Failure as failure:
            # The cause names a path or a variable, so it is for the log and not for a stranger.
            if self._trouble.get(event) != failure.cause:
                log.error(
                    "webhook_secret_unusable", extra={"fields": {"name": event, "cause": failure.cause}}
                )
            self._trouble[event] = failure.cause
            raise HTTPException(503, "The signature cannot be checked. Run `watchbill doctor`.") from None
        self._trouble.pop(event, None)
        return keys


def _from_github(keys: list[bytes], headers: Mapping[str, str], body: bytes) -> Sent:
    """Only the body is signed, so it gives the id, and says whether it is a form."""
    if not (given := headers.get("x-hub-signature-256")):
        raise HTTPException(401, "X-Hub-Signature-256 is missing. Set the webhook's secret on GitHub.")
    _must_match([given], (github_signature(key, body) for key in keys))
    text = _text(body)
    if is_form := text.startswith("payload="):
        text = parse_qs(text, keep_blank_values=True, errors="surrogateescape")["payload"][0]
    data = _data(text, is_form or text.startswith("{") or _names_json(headers))
    greets = isinstance(data, dict) and data.keys() >= {"zen", "hook_id"}
    return Sent(sha256(body).hexdigest(), data, greets or headers.get("x-github-event") == "ping")


def _from_standard(keys: list[bytes], headers: Mapping[str, str], body: bytes, now: datetime) -> Sent:
    id, timestamp, given = (headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    # With a dot in the id, one signed text could be cut into another id, timestamp and body.
    if not (given and re.fullmatch(r"[^.]+", id) and re.fullmatch(r"[0-9]{1,12}", timestamp)):
        raise HTTPException(
            401, "It needs webhook-signature, a webhook-id with no dot, and webhook-timestamp in seconds."
        )
    _must_match(given.split(), (standard_signature(key, id, timestamp, body) for key in keys))
    if abs(now.timestamp() - int(timestamp)) > TOLERANCE:
        raise HTTPException(401, f"webhook-timestamp is over {TOLERANCE} s off. Check both clocks.")
    return Sent(id, _data(_text(body), _names_json(headers)))


def _must_match(given: list[str], expected: Iterable[str]) -> None:
    if not any(hmac.compare_digest(ours.encode(), theirs.encode()) for ours in expected for theirs in given):
        raise HTTPException(401, _MISMATCH)


def _text(body: bytes) -> str:
    return body.decode("utf-8-sig", errors="surrogateescape")


def _names_json(headers: Mapping[str, str]) -> bool:
    return "json" in headers.get("content-type", "").lower()


def _data(text: str, is_json: bool) -> Any:
    return None if not text.strip() else decode(text, "The body") if is_json else text
