"""Which network addresses are the public internet's, and which others an operator allows."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple, Self

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_SPECIAL = tuple(
    map(
        ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16", "2001::/23", "2002::/16", "3fff::/20")
    )
)
"""What some Pythons call global: protocols' own ranges, tunnels to IPv4, and Azure's host agent."""
_WITH_PORT = re.compile(r"(?:\[(.+)\]|([^:]+)):(\d{1,5})")


def _plain(host: str) -> IPv4Address | IPv6Address:
    """An IPv6 address that stands for an IPv4 one is that one."""
    address = ip_address(host)
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return IPv4Address(address.packed[-4:])
    return address


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    unicast = not address.is_multicast if address.version == 4 else address in _GLOBAL_UNICAST
    return unicast and address.is_global and not any(address in network for network in _SPECIAL)


class _Range(NamedTuple):
    network: IPv4Network | IPv6Network
    port: int | None


def _range(entry: str) -> _Range:
    if not (match := _WITH_PORT.fullmatch(entry)):
        return _Range(ip_network(entry.strip("[]")), None)
    if not 0 < int(match[3]) < 2**16:
        raise ValueError(f"{entry!r} has no valid port")
    return _Range(ip_network(match[1] or match[2]), int(match[3]))


@dataclass(frozen=True)
class Allowed:
    """Public addresses, and those in `text`."""

    text: str = ""
    ranges: tuple[_Range, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Like `10.1.0.0/16, 127.0.0.1:11434, [::1]:80`. Raises a ValueError."""
        return cls(text, tuple(map(_range, text.replace(",", " ").split())))

    def permits(self, host: str, port: int) -> bool:
        try:
            address = _plain(host)
        except ValueError:  # A name, which would be resolved after this check.
            return False
        return _is_public(address) or any(
            address in each.network and each.port in (None, port) for each in self.ranges
        )
