"""What the daemon and its clients agree on, beside the view models."""

from contextlib import suppress
from ipaddress import ip_address

from msgspec import Struct

from tfwatch.plans.capture import Commit
from tfwatch.plans.snapshot import Snapshot

API = "/api/v1"
# The `Preface` on one line, then the plan byte for byte: its digest tells a plan that is sent twice.
PREFACED_PLAN = "application/vnd.tfwatch.prefaced-plan"


class Preface(Struct, frozen=True):
    """The parts of a capture that fit neither in the plan nor in a query string."""

    snapshot: Snapshot | None = None
    commit: Commit | None = None
    warnings: tuple[str, ...] = ()


def is_loopback(host: str) -> bool:
    """By its spelling alone, since whoever owns a name can point it anywhere."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
