"""Forget what is older than the retention. Open findings and each workspace's latest run stay."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, delete, exists, func
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import Select

from tfwatch.storage.columns import Id
from tfwatch.storage.database import Database
from tfwatch.storage.tables import (
    ActivityRow,
    ContextRow,
    FindingRow,
    RunRow,
    SilenceRow,
    SpanRow,
    WorkspaceRow,
)

# In one transaction: few enough that no plan waits long to be recorded.
WORKSPACES_AT_ONCE = 20


class Pruned(NamedTuple):
    runs: int
    findings: int


def prune(database: Database, before: datetime) -> Pruned:
    with database.reading() as session:
        due = session.exec(_with_old_runs(before)).all()
    pruned_runs = 0
    for start in range(0, len(due), WORKSPACES_AT_ONCE):
        with database.writing() as session:
            pruned_runs += _prune_runs(session, due[start : start + WORKSPACES_AT_ONCE])
    with database.writing() as session:
        spanned = exists().where(col(SpanRow.finding_id) == FindingRow.id)
        findings = session.exec(delete(FindingRow).where(col(FindingRow.resolved_at) < before, ~spanned))
        session.exec(delete(SilenceRow).where(col(SilenceRow.expires_at) < before))
        session.exec(delete(ActivityRow).where(col(ActivityRow.at) < before))
        unused = select(ContextRow.id).where(~exists().where(col(RunRow.context_id) == ContextRow.id))
        session.exec(
            delete(ContextRow).where(col(ContextRow.id).in_(unused.with_for_update(skip_locked=True)))
        )
        return Pruned(pruned_runs, findings.rowcount)


def _with_old_runs(before: datetime) -> Select[int, int]:
    """Each workspace that has runs or spans to lose, and the first run that it keeps."""
    own_runs = select(RunRow.seq).where(RunRow.workspace_id == WorkspaceRow.id)
    oldest = own_runs.order_by(col(RunRow.seq)).limit(1)
    first_recent = oldest.where(RunRow.at >= before).scalar_subquery()
    keep_from = func.coalesce(first_recent, WorkspaceRow.last_seq)
    first_end = select(func.min(SpanRow.last_seq)).where(SpanRow.workspace_id == WorkspaceRow.id)
    has_old = (oldest.scalar_subquery() < keep_from) | (first_end.scalar_subquery() < keep_from)
    return select(WorkspaceRow.id, keep_from).where(has_old)


def _prune_runs(session: Session, due: Sequence[tuple[int, int]]) -> int:
    workspace, keep_from = bindparam("workspace", type_=Id), bindparam("keep_from", type_=Integer)
    spans = delete(SpanRow).where(col(SpanRow.workspace_id) == workspace, col(SpanRow.last_seq) < keep_from)
    runs = delete(RunRow).where(col(RunRow.workspace_id) == workspace, col(RunRow.seq) < keep_from)
    each = [{"workspace": workspace_id, "keep_from": seq} for workspace_id, seq in due]
    session.connection().execute(spans, each)
    return session.connection().execute(runs, each).rowcount
