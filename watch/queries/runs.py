"""Run history, and what one run planned."""

from tfwatch.engine.failures import EXCLUDED
from tfwatch.storage import findings, runs
from tfwatch.storage.database import Session
from tfwatch.storage.runs import Run
from tfwatch.storage.tables import PLANNED, WorkspaceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import find_workspaces
from tfwatch.watch.views import ChangeView, RunDetail, Runs, RunView
from tfwatch.watch.watcher import Watcher


def list_runs(watcher: Watcher, workspace: str | None, limit: int, before: int | None) -> Runs:
    with watcher.database.reading() as session:
        if workspace is None:
            found = runs.page(session, None, before, limit + 1)
        else:
            ids = [row.id for row in find_workspaces(session, workspace)]
            found = runs.page_among(session, ids, before, limit + 1)
    more = len(found) > limit
    return Runs(runs=[run_view(run) for run in found[:limit]], next=found[limit - 1].row.id if more else None)


def show_run(watcher: Watcher, run_id: int) -> RunDetail:
    with watcher.database.reading() as session:
        run = runs.by_id(session, run_id)
        if run is None:
            raise NotFoundError(f"There is no run {run_id}. `tfwatch runs` lists those that are kept.")
        seq = run.row.seq
        spans = findings.spans(session, run.row.workspace_id, seq, seq) if run.row.result in PLANNED else []
    changes = [
        ChangeView(
            finding=span.row.finding_id,
            address=span.address,
            deposed=span.deposed,
            action=span.row.action,
            attributes=span.row.attributes,
        )
        for span in sorted(spans, key=lambda span: span.address)
    ]
    return RunDetail(run=run_view(run), changes=changes)


def polled_run(session: Session, row: WorkspaceRow) -> RunView | None:
    """What the last poll found to be the latest run on HCP Terraform, or else why it could not look."""
    last = next(iter(runs.page(session, row.id, None, 1)), None)
    run = last if last and row.failure == last.row.failure else runs.last_linked(session, row.id)
    return run_view(run) if run else None


def run_view(run: Run) -> RunView:
    row, context = run.row, run.context
    skipped = row.result == "skipped"
    failure = EXCLUDED if skipped else row.failure
    return RunView(
        id=row.id,
        workspace=run.workspace,
        at=row.at,
        seconds=None if row.duration_ms is None else row.duration_ms / 1000,
        result="failed" if skipped else row.result,
        skipped=skipped,
        partial=row.partial,
        after_apply=row.after_apply,
        counts=row.counts or {},
        commit=context and context.commit,
        subject=context and context.subject,
        engine_version=context and context.engine_version,
        providers=context.providers if context else {},
        error=failure and failure.message,
        error_kind=failure and failure.kind,
        advice=failure and failure.advice,
        warnings=row.warnings or (),
        url=row.url,
    )
