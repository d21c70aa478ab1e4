"""A plan together with what was known around it. Scheduled runs, `scan` and `ingest` all end in one."""

from dataclasses import dataclass, field

from tfwatch.plans.links import Checkout
from tfwatch.plans.model import Plan
from tfwatch.plans.snapshot import Snapshot


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str


@dataclass(frozen=True)
class Capture:
    plan: Plan
    snapshot: Snapshot | None = None
    serial: int | None = None
    commit: Commit | None = None
    warnings: tuple[str, ...] = ()  # Always includes the plan's own.
    checkout: Checkout | None = None
    remote: bool = False  # The engine had a service make the plan, which leaves a run there.
    lineage: str | None = None  # The state's. It is empty if there is no state, and None if that is unknown.
    resources: int | None = None  # As counted in the state itself: a clean plan may list none.
    # Of the managed objects' ids. An id may be a secret, so this is stored only as a fingerprint.
    ids_digest: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "warnings", tuple(dict.fromkeys((*self.plan.warnings, *self.warnings))))

    @property
    def managed(self) -> int:
        """How many objects the state manages."""
        if self.resources is not None:
            return self.resources
        return sum(resource.mode == "managed" for resource in self.plan.state.values())
