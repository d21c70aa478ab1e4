"""When each workspace is next due, which the metrics hold the daemon to."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from tfwatch.storage.tables import WorkspaceRow


def promise(session: Session, due: Mapping[int, datetime]) -> None:
    """By the workspace's id. Rows that are already loaded keep the old time: changing thousands is slow."""
    if due:
        change = update(WorkspaceRow).where(col(WorkspaceRow.id) == bindparam("workspace"))
        session.connection().execute(
            change, [{"workspace": key, "next_run_at": at} for key, at in due.items()]
        )
