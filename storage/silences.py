"""Statements about silences."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session, col, func, select

from tfwatch.storage.tables import SilenceRow, WorkspaceRow


def in_force(session: Session, now: datetime) -> Sequence[tuple[SilenceRow, str]]:
    """Each with the name of its workspace, or else its glob. Oldest first."""
    name = func.coalesce(WorkspaceRow.name, SilenceRow.workspaces)
    query = select(SilenceRow, name).outerjoin(WorkspaceRow).where(SilenceRow.expires_at > now)
    return session.exec(query.order_by(col(SilenceRow.id))).all()


def of_workspace(session: Session, workspace_id: int) -> Sequence[SilenceRow]:
    """Those that are each for one of its findings."""
    own = SilenceRow.workspace_id == workspace_id
    return session.exec(select(SilenceRow).where(own, col(SilenceRow.workspaces).is_(None))).all()


def add(session: Session, silence: SilenceRow) -> None:
    session.add(silence)
    session.flush()


def remove(session: Session, silence: SilenceRow) -> None:
    session.delete(silence)
