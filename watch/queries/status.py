"""What needs attention now."""

from collections.abc import Collection

from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.storage import workspaces
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.views import FindingView, Status, WorkspaceView
from tfwatch.watch.watcher import Watcher


def status(watcher: Watcher, names: Collection[str] = ()) -> Status:
    """Of the named workspaces, or of all that are still watched. Findings come worst first."""
    with watcher.database.reading() as session:
        rows = workspaces.every(session, only=names or None)
        for unknown in sorted(set(names) - {row.name for row in rows}):
            find_workspace(session, unknown)
        rows = [row for row in rows if names or not row.retired]
        current = read_open_findings(session, rows, watcher.settings.ignore, watcher.now())
    recurrence = watcher.settings.recurrence
    views = [finding_view(f, each, recurrence) for each in current for f in each.findings]
    views.sort(key=lambda finding: finding.order)
    return Status(workspaces=[_workspace_view(row) for row in rows], findings=views)


def finding_view(finding: Finding, current: OpenFindings, recurrence: int) -> FindingView:
    diagnosis = finding.diagnosis
    return FindingView(
        id=finding.id,
        workspace=current.workspace.name,
        address=finding.address,
        deposed=finding.deposed,
        action=diagnosis.action,
        verdict=diagnosis.verdict,
        cause=diagnosis.cause,
        summary=diagnosis.summary,
        attributes=diagnosis.attributes,
        root=diagnosis.root,
        hazards=diagnosis.hazards,
        streak=diagnosis.streak,
        recurring=diagnosis.streak >= recurrence,
        first_seen=finding.first_seen,
        last_seen=finding.last_seen,
        resolved_at=finding.resolved_at,
        silenced=finding.id in current.silenced,
        location=diagnosis.location,
        evidence=diagnosis.evidence,
        drifted=finding.drifted,
        real_changes=diagnosis.real_changes,
        commit=diagnosis.commit,
        began_with_commit=diagnosis.began_with_commit,
        onset=diagnosis.onset,
        supersedes=finding.supersedes,
        superseded_by=finding.superseded_by,
    )


def _workspace_view(row: WorkspaceRow) -> WorkspaceView:
    failure = row.failure
    return WorkspaceView(
        name=row.name,
        result=row.last_result,
        last_run=row.last_run_at,
        error=failure and failure.message,
        error_kind=failure and failure.kind,
        advice=failure and failure.advice,
        failing_since=row.failing_since,
        next_run=row.next_run_at,
        labels=row.labels,
        warnings=row.warnings,
    )
