"""A cheap look at every workspace, which tells a reader what it need not read again."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from sqlalchemy import select, type_coerce
from sqlalchemy.types import NullType
from sqlmodel import Session

from tfwatch.storage.tables import WorkspaceRow

_CHANGING = (
    *("last_seq", "resets", "last_run_at", "polled_at"),  # With a run, a reset or a poll, and so findings.
    *("id", "retired", "labels", "timeout_seconds", "next_run_at"),  # With the config.
)


def of_workspaces(session: Session) -> dict[str, Hashable]:
    """By name, retired ones too. A version is good only for comparing, so nothing in it is decoded."""
    undecoded = (type_coerce(getattr(WorkspaceRow, name), NullType()) for name in ("name", *_CHANGING))
    rows: Iterable[Sequence[Any]] = session.connection().execute(select(*undecoded))
    return {row[0]: tuple(row[1:]) for row in rows}
