"""What people did on the pages. Each entry comes with its workspace's name, and the newest is first."""

from collections.abc import Collection, Sequence

from sqlalchemy import ColumnElement, false
from sqlmodel import Session, col, select

from tfwatch.storage.runs import LARGEST_ID
from tfwatch.storage.tables import ActivityRow, WorkspaceRow

Entries = Sequence[tuple[ActivityRow, str | None]]


def add(session: Session, entry: ActivityRow) -> None:
    session.add(entry)
    session.flush()


def by_id(session: Session, entry_id: int) -> Entries:
    return _entries(session, col(ActivityRow.id) == entry_id, 1) if 0 < entry_id <= LARGEST_ID else []


def about(session: Session, workspace: str | None, group: str | None, limit: int) -> Entries:
    """Those about either."""
    own_id = select(WorkspaceRow.id).where(WorkspaceRow.name == workspace).correlate(None).scalar_subquery()
    in_group = col(ActivityRow.group_id) == group if group else false()
    return _entries(session, (col(ActivityRow.workspace_id) == own_id) | in_group, limit)


def of_kinds(session: Session, kinds: Collection[str], limit: int) -> Entries:
    return _entries(session, col(ActivityRow.kind).in_(kinds), limit)


def _entries(session: Session, condition: ColumnElement[bool], limit: int) -> Entries:
    query = select(ActivityRow, WorkspaceRow.name).outerjoin(WorkspaceRow).where(condition)
    return session.exec(query.order_by(col(ActivityRow.id).desc()).limit(limit)).all()
