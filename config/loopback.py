"""Which hosts are this machine, so that plain HTTP to them crosses no network."""

from contextlib import suppress
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    """By its spelling alone, since whoever owns a name can point it anywhere."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
