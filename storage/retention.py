"""Forget what is older than the retention. Open findings and each workspace's latest run stay."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import delete, exists
from sqlmodel import Session, col, select

from tfwatch.storage import runs, workspaces
from tfwatch.storage.database import Database
from tfwatch.storage.tables import ContextRow, FindingRow, RunRow, SilenceRow, SpanRow, WorkspaceRow


class Pruned(NamedTuple):
    runs: int
    findings: int


def prune(database: Database, before: datetime) -> Pruned:
    with database.reading() as session:
        known = workspaces.every(session)
    pruned_runs = 0
    for workspace in known:
        # A transaction each, so that no plan waits long to be recorded.
        with database.writing() as session:
            pruned_runs += _prune_runs(session, workspace, before)
    with database.writing() as session:
        spanned = exists().where(col(SpanRow.finding_id) == FindingRow.id)
        findings = session.exec(delete(FindingRow).where(col(FindingRow.resolved_at) < before, ~spanned))
        session.exec(delete(SilenceRow).where(col(SilenceRow.expires_at) < before))
        unused = select(ContextRow.id).where(~exists().where(col(RunRow.context_id) == ContextRow.id))
        session.exec(
            delete(ContextRow).where(col(ContextRow.id).in_(unused.with_for_update(skip_locked=True)))
        )
        return Pruned(pruned_runs, findings.rowcount)


def _prune_runs(session: Session, workspace: WorkspaceRow, before: datetime) -> int:
    keep_from = runs.first_seq(session, workspace.id, before) or workspace.last_seq
    session.exec(
        delete(SpanRow).where(col(SpanRow.workspace_id) == workspace.id, col(SpanRow.last_seq) < keep_from)
    )
    old = delete(RunRow).where(col(RunRow.workspace_id) == workspace.id, col(RunRow.seq) < keep_from)
    return session.exec(old).rowcount
