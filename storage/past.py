"""What the runs say of an earlier moment, for many workspaces at once."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import exists, text
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from tfwatch.storage.tables import INCONCLUSIVE, RunRow, WorkspaceRow


class OldestRun(NamedTuple):
    workspace_id: int
    seq: int
    at: datetime


def oldest_runs(session: Session, only: Collection[int] | None = None) -> list[OldestRun]:
    """The first that each workspace still has."""
    own = aliased(RunRow)
    first = select(own.id).where(own.workspace_id == WorkspaceRow.id).order_by(col(own.seq)).limit(1)
    firsts = select(first.scalar_subquery()).select_from(WorkspaceRow)
    if only is not None:
        firsts = firsts.where(col(WorkspaceRow.id).in_(only))
    query = select(RunRow.workspace_id, RunRow.seq, RunRow.at).where(col(RunRow.id).in_(firsts))
    return list(map(OldestRun._make, session.exec(query)))


def failing_at(session: Session, moment: datetime) -> set[int]:
    """The ids of the workspaces whose latest run had then failed. It reads only the failed runs."""
    following = aliased(RunRow)
    was_followed = exists().where(
        col(following.workspace_id) == RunRow.workspace_id,
        col(following.seq) == RunRow.seq + 1,
        col(following.at) <= moment,
    )
    failed = select(RunRow.workspace_id).where(text(INCONCLUSIVE), RunRow.result == "failed")
    return set(session.exec(failed.where(RunRow.at <= moment, ~was_followed)))
