"""A report. As JSON it is public, in the API and in a webhook's digest: keys may only be added.

It holds no value from a plan. These are dataclasses because both pydantic and msgspec read those.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Generic, TypeVar

from tfwatch.diagnosis.model import Verdict

T = TypeVar("T")


@dataclass(frozen=True)
class Compared:
    now: int
    before: int | None  # None where that is not on record.


@dataclass(frozen=True)
class Excerpt(Generic[T]):
    items: list[T]
    more: int  # How many were left out.

    @classmethod
    def of(cls, items: list[T], limit: int | None) -> "Excerpt[T]":
        kept = items[:limit]
        return cls(kept, len(items) - len(kept))


@dataclass(frozen=True, kw_only=True)
class Turnover:
    """Findings, with a cascade as one. Open now = open before + opened - resolved - retired."""

    open: Compared
    opened: Compared
    resolved: Compared
    retired: Compared  # Still open when their workspace was retired.


@dataclass(frozen=True, kw_only=True)
class LabelTurnover(Turnover):
    label: str
    value: str | None  # None for the workspaces that lack the label.


@dataclass(frozen=True, kw_only=True)
class PendingDeletes:
    """Those of one workspace."""

    workspace: str
    addresses: Excerpt[str]
    since: datetime  # Of the oldest.
    silenced: bool


@dataclass(frozen=True, kw_only=True)
class SharedFailure:
    kind: str
    error: str
    workspaces: Excerpt[str]
    since: datetime  # Of the first to fail.
    group: str = ""


@dataclass(frozen=True, kw_only=True)
class UnappliedChange:
    finding: int
    workspace: str
    address: str
    action: str | None
    verdict: Verdict | None
    real_changes: list[Verdict]  # In it or in its cascade, that its verdict does not tell of.
    cascade: int
    since: datetime
    author: str | None  # Of the commit that it began with.
    group: str
    alike: int  # Newer changes in its group, which have no row of their own.
    silenced: bool


@dataclass(frozen=True, kw_only=True)
class GroupReach:
    id: str
    address: str  # Of its worst member.
    origin: str
    verdict: Verdict | None
    workspaces: Compared
    silenced: bool


@dataclass(frozen=True, kw_only=True)
class EndingSilence:
    id: int
    subject: str  # An address, or a group.
    workspace: str  # A name, or a glob.
    reason: str
    author: str
    expires: datetime


@dataclass(frozen=True)
class OpenAt:
    at: datetime
    open: dict[str, int]  # By verdict, or "hazard". A cascade counts as one.


@dataclass(frozen=True, kw_only=True)
class ReportTotals:
    workspaces: int
    unplanned: int  # Of those, how many have no run in the period.
    deletes: Compared  # Resources.
    failing: Compared  # Workspaces.
    findings: Turnover
    silenced: int  # Of the open findings.
    unapplied: Compared
    groups: Compared  # That reach several workspaces.


@dataclass(frozen=True, kw_only=True)
class PeriodReport:
    since: datetime
    until: datetime
    recorded_since: datetime | None  # Before it, runs were pruned or not yet made. None with no runs.
    match: dict[str, tuple[str, ...]]
    totals: ReportTotals
    deletes: Excerpt[PendingDeletes]
    failures: Excerpt[SharedFailure]
    labels: Excerpt[LabelTurnover]
    unapplied: Excerpt[UnappliedChange]
    groups: Excerpt[GroupReach]
    silences: Excerpt[EndingSilence]
    silences_until: datetime  # They end by then.
    trend: list[OpenAt] = field(default_factory=list)  # Over as much of the period as is on record.
