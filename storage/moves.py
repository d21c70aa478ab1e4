"""Statements that find where a history belongs, and that put two histories end to end."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, func, or_, update
from sqlmodel import Session, col, select

from tfwatch.storage.tables import (
    PLANNED,
    ActivityRow,
    AnnouncedRow,
    FindingRow,
    RunRow,
    SilenceRow,
    SpanRow,
    WorkspaceRow,
)

# A state may have been copied to any number of workspaces, and each of them asks.
MAX_WATCHED_HOLDERS = 20

_IS_GONE = col(WorkspaceRow.retired) | col(WorkspaceRow.missing_since).is_not(None)
_DEPARTURE = (
    col(WorkspaceRow.declared_in),
    col(WorkspaceRow.missing_since),
    col(WorkspaceRow.lineage).is_not(None),
)


def holders(session: Session, lineage: str) -> list[WorkspaceRow]:
    """The workspaces whose last plan was of a state with this lineage."""
    query = select(WorkspaceRow).where(WorkspaceRow.lineage == lineage)
    watched = query.where(~_IS_GONE).order_by(col(WorkspaceRow.id)).limit(MAX_WATCHED_HOLDERS)
    return [*session.exec(query.where(_IS_GONE)), *session.exec(watched)]


def gone_with(session: Session, ids_digest: str, code_digest: str) -> list[WorkspaceRow]:
    """The workspaces that are no longer listed, whose last plan was of these objects and this code."""
    same = (WorkspaceRow.ids_digest == ids_digest, WorkspaceRow.code_digest == code_digest)
    return list(session.exec(select(WorkspaceRow).where(_IS_GONE, *same)))


def renamed(session: Session) -> dict[str, WorkspaceRow]:
    """By former name, the workspaces that a config or a pipeline may still call so."""
    rows = session.exec(select(WorkspaceRow).where(col(WorkspaceRow.former_name).is_not(None)))
    return {str(row.former_name): row for row in rows}


class Departure(NamedTuple):
    """Workspaces that left one config together, and are not retired yet."""

    declared_in: str | None
    since: datetime
    have_state: bool


def departures(session: Session) -> list[Departure]:
    query = select(*_DEPARTURE).where(col(WorkspaceRow.missing_since).is_not(None)).distinct()
    return [Departure(config, since, state) for config, since, state in session.exec(query) if since]


def lock_departed(session: Session, departure: Departure) -> Sequence[WorkspaceRow]:
    members = (column == value for column, value in zip(_DEPARTURE, departure, strict=True))
    query = select(WorkspaceRow).where(*members).order_by(col(WorkspaceRow.id))
    return session.exec(query.with_for_update()).all()


def has_newcomer(session: Session, declared_in: str | None, since: datetime) -> bool:
    """Whether a config has a workspace that is yet to plan, and was not failing to before `since`."""
    failing_since = col(WorkspaceRow.failing_since)
    query = select(WorkspaceRow.id).where(
        WorkspaceRow.declared_in == declared_in,
        ~_IS_GONE,
        col(WorkspaceRow.last_success_at).is_(None),
        or_(failing_since.is_(None), failing_since >= since),
    )
    return session.exec(query.limit(1)).first() is not None


def wide_silences(session: Session, now: datetime) -> Sequence[SilenceRow]:
    """Those in force that are for a glob of workspaces."""
    query = select(SilenceRow).where(col(SilenceRow.workspaces).is_not(None), SilenceRow.expires_at > now)
    return session.exec(query).all()


def count_runs(session: Session, workspace_id: int) -> int:
    return session.exec(select(func.count()).where(RunRow.workspace_id == workspace_id)).one()


def first_success(session: Session, workspace_id: int, *, complete: bool = False) -> RunRow | None:
    query = select(RunRow).where(RunRow.workspace_id == workspace_id, col(RunRow.result).in_(PLANNED))
    query = query.where(~col(RunRow.partial)) if complete else query
    return session.exec(query.order_by(col(RunRow.seq)).limit(1)).first()


def end_spans(session: Session, workspace: WorkspaceRow) -> None:
    lasting = (col(SpanRow.workspace_id) == workspace.id, col(SpanRow.last_seq).is_(None))
    session.exec(update(SpanRow).where(*lasting).values(last_seq=workspace.last_seq))


def fold(session: Session, earlier: FindingRow, later: FindingRow) -> None:
    """The later finding takes the earlier one's spans, and its place after its predecessor."""
    session.exec(update(SpanRow).where(col(SpanRow.finding_id) == earlier.id).values(finding_id=later.id))
    session.exec(
        update(FindingRow).where(col(FindingRow.id) == earlier.supersedes).values(superseded_by=later.id)
    )
    later.supersedes = earlier.supersedes
    session.delete(earlier)


def append(session: Session, earlier: WorkspaceRow, later: WorkspaceRow) -> None:
    """Number the later workspace's runs on from the earlier one's, hand over all it has, and delete it."""
    numbered: dict[type[RunRow | FindingRow | SpanRow | SilenceRow | ActivityRow], tuple[str, ...]] = {
        RunRow: ("seq",),
        FindingRow: ("first_seq",),
        SpanRow: ("first_seq", "last_seq", "applied_seq"),
        SilenceRow: (),
        ActivityRow: (),
    }
    for table, seqs in numbered.items():
        shifted = {name: getattr(table, name) + earlier.last_seq for name in seqs}
        own = col(table.workspace_id) == later.id
        session.exec(update(table).where(own).values(workspace_id=earlier.id, **shifted))
    session.exec(delete(AnnouncedRow).where(col(AnnouncedRow.workspace_id) == later.id))
    session.delete(later)
    session.flush()
