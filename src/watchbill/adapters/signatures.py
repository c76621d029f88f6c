"""How GitHub and Standard Webhooks sign a request."""

import base64
import hmac

from watchbill.adapters.secrets import read_secret
from watchbill.config.webhooks import WebhookConfig
from watchbill.values import Failure

_ENCODED = "whsec_"


def github_signature(key: bytes, body: bytes) -> str:
    return f"sha256={hmac.digest(key, body, 'sha256').hex()}"


def standard_signature(key: bytes, id: str, timestamp: str, body: bytes) -> str:
    signed = f"{id}.{timestamp}.".encode() + body
    return f"v1,{base64.b64encode(hmac.digest(key, signed, 'sha256')).decode()}"


def standard_key(secret: str) -> bytes:
    if not secret.startswith(_ENCODED):
        return secret.encode()
    encoded = secret.removeprefix(_ENCODED)
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:  # Anyone could sign with an empty one.
        raise Failure(
            f"The webhook's secret is not base64 after {_ENCODED}.", remedy="Copy the whole secret again."
        )
    return key


def keys_of(webhook: WebhookConfig) -> list[bytes]:
    """The current key, then the old one if there is one. Raises Failure."""
    secrets = (
        read_secret(webhook.secret_env, webhook.secret_file),
        read_secret(webhook.old_secret_env, webhook.old_secret_file),
    )
    return [
        standard_key(secret) if webhook.signature == "standard" else secret.encode(errors="surrogateescape")
        for secret in secrets
        if secret
    ]
