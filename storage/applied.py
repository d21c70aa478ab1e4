"""Findings that an apply on HCP Terraform has resolved.

They keep their memory for as long as the cursor holds that apply: one that the next plan shows again has
survived it.
"""

from collections.abc import Sequence

from sqlalchemy import bindparam, update
from sqlmodel import Session, col

from tfwatch.storage.cursor import PollCursor
from tfwatch.storage.tables import FindingRow, SpanRow, WorkspaceRow


def resolve(session: Session, workspace: WorkspaceRow, finding_ids: Sequence[int]) -> None:
    """At the time of the apply that the workspace's cursor holds."""
    if not (finding_ids and workspace.cursor):
        return
    findings = update(FindingRow).where(col(FindingRow.id) == bindparam("finding"))
    spans = update(SpanRow).where(
        col(SpanRow.finding_id) == bindparam("finding"), col(SpanRow.last_seq).is_(None)
    )
    each = [{"finding": finding_id} for finding_id in finding_ids]
    session.connection().execute(findings.values(resolved_at=workspace.cursor.applied_at), each)
    session.connection().execute(spans.values(last_seq=workspace.last_seq), each)
    workspace.resets += 1


def move_cursor(session: Session, workspace: WorkspaceRow, cursor: PollCursor | None) -> None:
    held = workspace.cursor and workspace.cursor.applied_at
    if held and held != (cursor and cursor.applied_at):
        resolved = (col(FindingRow.resolved_at) == held, col(FindingRow.workspace_id) == workspace.id)
        session.exec(update(FindingRow).where(*resolved).values(memory=None))
    workspace.cursor = cursor
