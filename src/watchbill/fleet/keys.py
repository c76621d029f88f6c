"""The operator's keys, which encrypt each home's settings. They are never stored."""

import base64
import hmac
import os
from uuid import UUID

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from watchbill.errors import InputError, StoreError

VARIABLE = "WATCHBILL_FLEET_KEY"
_KEY_BYTES, _NONCE_BYTES = 32, 12
_HOW = "`openssl rand -base64 32` makes one. Keep a copy, apart from the database's backups."


class Unreadable(StoreError):
    """The keys in hand do not open it. It is left as it was."""


class Keys:
    """Each is known by an id that gives nothing of it away."""

    def __init__(self) -> None:
        self._ciphers: dict[str, AESGCM] = {}
        for text in os.environ.get(VARIABLE, "").replace(",", " ").split():
            try:
                key = base64.b64decode(text.strip("'\"=") + "=", altchars=b"-_", validate=True)
            except ValueError:
                key = b""
            if len(key) != _KEY_BYTES:
                raise InputError(f"${VARIABLE} must hold keys of 32 bytes, in base64. {_HOW}")
            self._ciphers[hmac.digest(key, b"watchbill key id", "sha256").hex()[:12]] = AESGCM(key)
        if not self._ciphers:
            raise InputError(f"Set ${VARIABLE} to the key that encrypts the fleet's secrets. {_HOW}")
        self.first = next(iter(self._ciphers))

    def require(self, key: str) -> AESGCM:
        if key not in self._ciphers:
            raise Unreadable(
                f"The secrets are encrypted with the key {key}, and ${VARIABLE} holds only "
                f"{', '.join(self._ciphers)}. Add that key to it. Nothing was changed."
            )
        return self._ciphers[key]

    def encrypt(self, key: str, home: UUID, text: str) -> bytes:
        """Bound to the home, so that it cannot be copied to another."""
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self.require(key).encrypt(nonce, text.encode(), home.bytes)

    def decrypt(self, key: str, home: UUID, sealed: bytes) -> str:
        try:
            return (
                self.require(key).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], home.bytes).decode()
            )
        except (InvalidTag, ValueError):
            raise Unreadable(
                "The home's settings were altered in the database, or are another home's. "
                "Give them again with `watchbill fleet update --config FILE --secrets FILE`."
            ) from None
