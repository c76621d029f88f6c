"""Whether an address is the person's own."""

from collections.abc import Iterable


def is_mine(address: str, me: Iterable[str]) -> bool:
    """`ana+club@example.com` is Ana's too (RFC 5233)."""
    local, _, domain = address.lower().rpartition("@")
    return not {address.lower(), f"{local.partition('+')[0]}@{domain}"}.isdisjoint(map(str.lower, me))
