"""IP addresses and CIDR ranges, parsed as strictly as Kubernetes parses them."""

import ipaddress
import re

Network = ipaddress.IPv4Network | ipaddress.IPv6Network


def network(text: object) -> Network | None:
    """The CIDR range, or None if the text is not one."""
    if not isinstance(text, str) or not re.fullmatch(r"[0-9a-fA-F:.]+/(0|[1-9][0-9]*)", text):
        return None
    try:
        return ipaddress.ip_network(text, strict=False)
    except ValueError:
        return None


def is_address(text: str) -> bool:
    return network(f"{text}/0") is not None


def inside(address: str, cidr: str) -> bool:
    addresses = network(cidr)
    return addresses is not None and ipaddress.ip_address(address) in addresses
