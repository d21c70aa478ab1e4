"""What the daemon and its clients agree on, beside the view models."""

from contextlib import suppress
from ipaddress import ip_address

from msgspec import Struct

from tfwatch.plans.capture import Commit
from tfwatch.plans.links import Checkout
from tfwatch.plans.snapshot import Snapshot
from tfwatch.watch.requests import MAX_REMOTES, Clone

API = "/api/v1"
# The `Preface` on one line, then the plan byte for byte: its digest tells a plan that is sent twice.
PREFACED_PLAN = "application/vnd.tfwatch.prefaced-plan"
# The caller's commit, then the ids of its repositories. A header, because an older daemon ignores that.
CLONE_HEADER = "Tfwatch-Clone"
CLONE_PATTERN = f"^[0-9a-f]{{7,64}}( [0-9a-f]{{32}}){{1,{MAX_REMOTES}}}$"


class Preface(Struct, frozen=True):
    """The parts of a capture that fit neither in the plan nor in a query string."""

    snapshot: Snapshot | None = None
    commit: Commit | None = None
    warnings: tuple[str, ...] = ()
    checkout: Checkout | None = None


def clone_header(clone: Clone | None) -> dict[str, str]:
    return {CLONE_HEADER: " ".join([clone.commit, *clone.repositories])} if clone else {}


def parse_clone(header: str) -> Clone:
    commit, *repositories = header.split()
    return Clone(commit, tuple(repositories))


def is_loopback(host: str) -> bool:
    """By its spelling alone, since whoever owns a name can point it anywhere."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
