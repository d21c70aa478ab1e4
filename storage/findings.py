"""Reading findings and their spans."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, or_
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from tfwatch.diagnosis.model import Diagnosis, Verdict, group_id
from tfwatch.storage.runs import LARGEST_ID
from tfwatch.storage.tables import FindingRow, SpanRow, WorkspaceRow


class Finding(NamedTuple):
    """A finding less its memory. A scrape reads thousands, and these cost a fraction of a mapped row."""

    id: int
    workspace_id: int
    address: str
    deposed: str | None
    runs: int
    first_seq: int
    first_seen: datetime
    last_seen: datetime
    resolved_at: datetime | None
    diagnosis: Diagnosis
    supersedes: int | None
    superseded_by: int | None
    group_id: str | None  # None until its first run after an upgrade.

    @property
    def group(self) -> str:
        return self.group_id or group_id(self.id)

    @property
    def since(self) -> datetime:
        """What its age counts from. A commit may carry any date, but came before the plan that showed it."""
        commit = self.diagnosis.began_with
        return min(commit.at, self.first_seen) if commit else self.first_seen

    @property
    def root(self) -> str | None:
        return self.diagnosis.root

    @property
    def confirmed(self) -> bool:
        """One plan may have overlapped someone's apply, so alerts wait for a second, or for proof."""
        planned_before = self.runs > 1 or self.supersedes is not None or self.diagnosis.came_back
        return planned_before or self.diagnosis.exclusive or self.diagnosis.verdict == Verdict.PHANTOM

    @property
    def drifted(self) -> bool:
        """A diagnosis from an earlier release says so only through its verdict."""
        return self.diagnosis.drifted or (self.diagnosis.verdict == Verdict.DRIFT and not self.root)


class Resource(NamedTuple):
    workspace: str
    address: str


class Span(NamedTuple):
    row: SpanRow
    address: str
    deposed: str | None
    finding_first_seq: int


_IS_OPEN = col(FindingRow.resolved_at).is_(None)


def _findings(session: Session, *conditions: ColumnElement[bool]) -> list[Finding]:
    query = select_columns(*(getattr(FindingRow, name) for name in Finding._fields)).where(*conditions)
    return sorted(map(Finding._make, session.connection().execute(query)), key=lambda finding: finding.id)


def open_in(session: Session, workspace_ids: Collection[int]) -> list[Finding]:
    """Oldest first."""
    session.flush()
    return _findings(session, _IS_OPEN, col(FindingRow.workspace_id).in_(workspace_ids))


def workspaces_of_group(session: Session, group: str) -> Sequence[WorkspaceRow]:
    """The watched ones in which it has an open finding."""
    ids = select(FindingRow.workspace_id).where(_IS_OPEN, FindingRow.group_id == group)
    query = select(WorkspaceRow).where(col(WorkspaceRow.id).in_(ids), ~col(WorkspaceRow.retired))
    return session.exec(query.order_by(WorkspaceRow.name)).all()


def in_group(session: Session, group: str) -> list[Finding]:
    """Open and resolved, oldest first."""
    return _findings(session, col(FindingRow.group_id) == group)


def open_beside(session: Session, resolved: Finding) -> list[Finding]:
    """What was open in its workspace when a resolved finding was last planned, itself included."""
    last_seq = session.exec(select(func.max(SpanRow.last_seq)).where(SpanRow.finding_id == resolved.id)).one()
    return _findings(
        session,
        col(FindingRow.workspace_id) == resolved.workspace_id,
        col(FindingRow.first_seq) <= (last_seq or resolved.first_seq),
        or_(_IS_OPEN, col(FindingRow.resolved_at) >= resolved.resolved_at),
    )


def resolved_after(session: Session, workspace_ids: Collection[int], moment: datetime) -> list[Finding]:
    here = col(FindingRow.workspace_id).in_(workspace_ids)
    return _findings(session, here, col(FindingRow.resolved_at) > moment)


def any_open(session: Session, workspace_id: int) -> bool:
    query = select(FindingRow.id).where(_IS_OPEN, FindingRow.workspace_id == workspace_id).limit(1)
    return session.exec(query).first() is not None


def by_id(session: Session, finding_id: int) -> Finding | None:
    found = _findings(session, col(FindingRow.id) == finding_id) if 0 < finding_id <= LARGEST_ID else []
    return found[0] if found else None


def by_ids(session: Session, finding_ids: Collection[int]) -> list[Finding]:
    return _findings(session, col(FindingRow.id).in_(finding_ids))


def at_address(session: Session, workspace_id: int, address: str) -> list[Finding]:
    """Open and resolved, oldest first."""
    return _findings(
        session, col(FindingRow.address) == address, col(FindingRow.workspace_id) == workspace_id
    )


def resources(
    session: Session, workspace_id: int | None, address: str | None = None, *, only_open: bool = False
) -> list[Resource]:
    """Every resource that has a finding on record."""
    query = select(WorkspaceRow.name, FindingRow.address).join_from(FindingRow, WorkspaceRow).distinct()
    if workspace_id is not None:
        query = query.where(FindingRow.workspace_id == workspace_id)
    if address is not None:
        query = query.where(FindingRow.address == address)
    if only_open:
        query = query.where(_IS_OPEN, ~col(WorkspaceRow.retired))
    return sorted(map(Resource._make, session.exec(query)))


def spans(
    session: Session, workspace_id: int, first_seq: int, last_seq: int, address: str | None = None
) -> Sequence[Span]:
    """The spans that touch a range of runs, oldest first."""
    query = (
        select(SpanRow, FindingRow.address, FindingRow.deposed, FindingRow.first_seq)
        .join_from(SpanRow, FindingRow)
        .where(SpanRow.workspace_id == workspace_id, SpanRow.first_seq <= last_seq)
        .where(or_(col(SpanRow.last_seq).is_(None), col(SpanRow.last_seq) >= first_seq))
        .order_by(col(SpanRow.first_seq), col(SpanRow.id))
    )
    if address is not None:
        query = query.where(FindingRow.address == address)
    return [Span(*found) for found in session.exec(query)]
