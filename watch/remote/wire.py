"""What the daemon and its clients agree on, beside the view models."""

from msgspec import Struct

from tfwatch.config.errors import UserError
from tfwatch.diagnosis.evidence import WantedHistory
from tfwatch.diagnosis.model import Key
from tfwatch.plans.capture import Commit
from tfwatch.plans.history import ValueHistory
from tfwatch.plans.links import Checkout
from tfwatch.plans.snapshot import Snapshot
from tfwatch.plans.values import ValuePath
from tfwatch.watch.requests import MAX_REMOTES, Clone
from tfwatch.watch.views import Refusal

API = "/api/v1"
# The `Preface` on one line, then the plan byte for byte: its digest tells a plan that is sent twice.
PREFACED_PLAN = "application/vnd.tfwatch.prefaced-plan"
# The caller's commit, then the ids of its repositories. A header, because an older daemon ignores that.
CLONE_HEADER = "Tfwatch-Clone"
CLONE_PATTERN = f"^[0-9a-f]{{7,64}}( [0-9a-f]{{32}}){{1,{MAX_REMOTES}}}$"
# A resource that was typed with its password, percent-encoded. Proxies log URLs.
RESOURCE_HEADER = "Tfwatch-Resource"
HISTORY_WANTED = 428
ADMIN_ROUTES = "/admin"
KEY_HEADER = "Tfwatch-Public-Key"


class TaskResult(Struct, frozen=True):
    """What the caller of an admin's task finds when it decrypts the result."""

    body: bytes = b""
    error: str = ""
    detail: str = ""  # The rest of a failure.


class SentHistory(Struct, frozen=True):
    address: str
    path: ValuePath
    history: ValueHistory


class Preface(Struct, frozen=True):
    """The parts of a capture that fit neither in the plan nor in a query string."""

    snapshot: Snapshot | None = None
    commit: Commit | None = None
    warnings: tuple[str, ...] = ()
    checkout: Checkout | None = None
    # A daemon that has questions for git then records nothing, and gets the plan again with `history`.
    # An older one ignores both.
    reads_history: bool = False
    history: tuple[SentHistory, ...] | None = None


class HistoryWanted(Refusal):
    values: dict[str, list[ValuePath]]  # By the address of their resource.


class HistoryWantedError(UserError):
    def __init__(self, wanted: WantedHistory) -> None:
        super().__init__("Send the plan again, with the git history of these values.")
        self.wanted = wanted

    @classmethod
    def of(cls, refusal: HistoryWanted) -> "HistoryWantedError":
        return cls({Key(address): paths for address, paths in refusal.values.items()})

    @property
    def refusal(self) -> HistoryWanted:
        values = {key.address: list(paths) for key, paths in self.wanted.items()}
        return HistoryWanted(error=str(self), values=values)


def clone_header(clone: Clone | None) -> dict[str, str]:
    return {CLONE_HEADER: " ".join([clone.commit, *clone.repositories])} if clone else {}


def parse_clone(header: str) -> Clone:
    commit, *repositories = header.split()
    return Clone(commit, tuple(repositories))
