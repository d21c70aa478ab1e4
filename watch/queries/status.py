"""What needs attention now."""

from collections.abc import Collection, Mapping

from tfwatch.findings.current import OpenFindings, read_open_findings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.groups import module, origin
from tfwatch.storage import workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import find_workspaces
from tfwatch.watch.views import FindingView, Status, WorkspaceView
from tfwatch.watch.watcher import Watcher


def status(watcher: Watcher, names: Collection[str] = (), labels: Mapping[str, str] | None = None) -> Status:
    """Of the workspaces with these names or globs, or else of all that are watched. Each has all `labels`."""
    with watcher.database.reading() as session:
        rows = with_labels(_named(session, names), labels or {})
        current = read_open_findings(session, rows, watcher.settings.ignore, watcher.now())
    recurrence = watcher.settings.recurrence
    views = [finding_view(f, each, recurrence) for each in current for f in each.findings]
    return Status.of(map(_workspace_view, rows), views)


def with_labels(rows: list[WorkspaceRow], labels: Mapping[str, str]) -> list[WorkspaceRow]:
    """A misspelt label is an error, or a gate on it would always pass."""
    found = [row for row in rows if labels.items() <= row.labels.items()]
    if labels and not found:
        pairs = " and ".join(f"{name}={value}" for name, value in labels.items())
        raise NotFoundError(f"No workspace here has {pairs}. `tfwatch status --json` shows their labels.")
    return found


def _named(session: Session, names: Collection[str]) -> list[WorkspaceRow]:
    """A retired workspace is shown only to whoever asks for it by its name."""
    if not names:
        return [row for row in workspaces.every(session) if not row.retired]
    found = {row.name: row for row in workspaces.every(session, only=names)}
    for glob in sorted(set(names) - set(found)):
        watched = {row.name: row for row in find_workspaces(session, glob) if not row.retired}
        if not watched:  # A gate on it would always pass.
            raise NotFoundError(f"Only retired workspaces match {glob}. Name one to see it.")
        found |= watched
    return [found[name] for name in sorted(found)]


def finding_view(finding: Finding, current: OpenFindings, recurrence: int) -> FindingView:
    diagnosis = finding.diagnosis
    view = FindingView(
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
        group=finding.group_id,
        origin=origin(diagnosis),
        module=module(diagnosis),
    )
    view.model_fields_set.clear()  # Nothing asks which were set, and the set is half of a view's memory.
    return view


def _workspace_view(row: WorkspaceRow) -> WorkspaceView:
    failure, skipped = row.failure, row.last_result == "skipped"
    return WorkspaceView(
        name=row.name,
        result=None if skipped else row.last_result,
        skipped=skipped,
        last_run=row.last_run_at,
        error=failure and failure.message,
        error_kind=failure and failure.kind,
        advice=failure and failure.advice,
        failing_since=row.failing_since,
        next_run=row.next_run_at,
        labels=row.labels,
        warnings=row.warnings,
        group=failure and failure_group(failure, row.name),
        origin=row.origin,
        retired=row.retired,
    )
