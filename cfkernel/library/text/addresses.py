"""Questions about IP addresses. They read the text, and never look a name up."""

from __future__ import annotations

from ipaddress import IPv6Address, ip_address

from cfkernel.library.checks import aliases, invalid_argument
from cfkernel.library.registry import builtin
from cfkernel.messages import Words
from cfkernel.values.casts import is_simple, to_array, to_string
from cfkernel.values.containers import Value
from cfkernel.values.declared_types import fits
from cfkernel.values.effects import Reads
from cfkernel.values.errors import CfmlError, Refusal


def _packed(text: str, wildcard: int = 0) -> bytes:
    """Four bytes or sixteen. As in Java, a short IPv4 address such as 127.1 has its last number fill the rest."""
    text = text.strip()
    try:
        if ":" in text:
            address = ip_address(text.strip("[]").replace("*", f"{wildcard * 257:x}"))
            return ((address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address).packed
        *first, last = (wildcard if part == "*" else int(part) for part in text.split("."))
        return bytes(first) + last.to_bytes(4 - len(first))
    except (ValueError, OverflowError):
        raise CfmlError(f"cannot parse the ip [{text}]", "java.io.IOException") from None


def _covers(span: str, address: bytes) -> bool:
    start, _, end = span.partition("-")
    low, high = _packed(start), _packed(end or start, 255)
    return len(low) == len(high) == len(address) and low <= address <= high


@builtin("isIPInRange", reads=Reads.ITEMS, reads_in_v2=Reads.TYPE)
def is_in_range(ips: Value, ip: str) -> bool:
    """Tells whether an address is among a list or array of them, such as "10.0.0.*,10.1.0.5-10.1.0.9"."""
    if not isinstance(ips, str) and not fits(ips, "array"):
        raise invalid_argument("IsIpRange", 1, "ips", "ips must be a string list or a string array")
    spans = [each for each in ips.split(",") if each.strip()] if isinstance(ips, str) else to_array(ips).items
    for position, span in enumerate(spans, 1):
        if not is_simple(span):
            raise invalid_argument("IsIpRange", 1, "ips", f"element number {position} in ips array is not a string")
    address = _packed(ip or "127.0.0.1")
    return sum(_covers(to_string(span), address) for span in spans) > 0


@builtin("isIPv6", aliases=aliases(hostname="value"))
def is_ipv6(hostname: str = "") -> bool:
    """Tells whether an address is IPv6. With none it asks about the server, which here is IPv4."""
    if hostname.strip().lower() in ("", "localhost"):
        return False
    try:
        return len(_packed(hostname)) == 16
    except CfmlError:
        raise Refusal(Words("refusal.host-lookup", host=hostname)) from None


@builtin("isLocalHost", aliases=aliases(ip="value"))
def is_local_host(ip: str) -> bool:
    """Tells whether an address is localhost, 127.0.0.1 or ::1."""
    return ip.strip().lower() in ("localhost", "127.0.0.1", "::1", "0:0:0:0:0:0:0:1", "0:0:0:0:0:0:0:1%0")
