"""Diagnose an attempt, and record it as a run. Scheduled runs, `scan` and `ingest` all come through here."""

import time
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from tfwatch.alerts.transitions import announce
from tfwatch.diagnosis.diagnose import Memory, Report, diagnose
from tfwatch.diagnosis.plan_masks import PlanMasks
from tfwatch.diagnosis.relocation import relocated
from tfwatch.engine.failures import Failure
from tfwatch.plans.capture import Capture
from tfwatch.storage import applied, memories, moves, runs, workspaces
from tfwatch.storage.database import DatabaseAwayError, Session, StorageError
from tfwatch.storage.ledger import Ledger
from tfwatch.storage.runs import Run
from tfwatch.storage.tables import ContextRow, RunRow, WorkspaceOrigin, WorkspaceRow
from tfwatch.storage.totals import Total
from tfwatch.watch.queries.runs import run_view
from tfwatch.watch.runs.attempt import Attempt, FromIngest, FromJob, FromPoll
from tfwatch.watch.runs.lease import Lease
from tfwatch.watch.runs.lock import Lock
from tfwatch.watch.runs.shown_values import values_for
from tfwatch.watch.runs.vetting import check_order, vetted
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.retirement import retire_missing
from tfwatch.watch.workspaces.wide_silences import follow_groups

# How long a finished plan waits for a database that is away.
DATABASE_WAIT_SECONDS = 120


class Recorded(NamedTuple):
    run: RunView
    workspace: WorkspaceRow  # As the run left it.
    repeated: bool = False  # Nothing has changed: it was on record already, or its workspace has moved.


class DiagnosedPlan(NamedTuple):
    capture: Capture
    report: Report
    partial: bool
    code_digest: str | None


def record_locked(watcher: Watcher, attempt: Attempt, lock: Lock) -> Recorded:
    """For a plan made here, which no sender would repeat. It waits out a restart of the database."""
    deadline = time.monotonic() + DATABASE_WAIT_SECONDS
    while True:
        try:
            recorded = record(watcher, attempt, lock.lease)
            break
        except DatabaseAwayError:  # If only the answer to a commit was lost, the next try finds that run.
            if time.monotonic() > deadline or lock.shutdown.wait(1):
                raise
    is_first_plan = lock.row.last_success_at is None and recorded.workspace.last_success_at is not None
    if is_first_plan or recorded.workspace.id != lock.row.id:
        # A retirement may have waited for it. Failing this, the next look at the config sees to that.
        with suppress(StorageError), watcher.database.writing() as session:
            retire_missing(watcher, session)
    return recorded


def record(watcher: Watcher, attempt: Attempt, lease: Lease | None = None) -> Recorded:
    """A diagnosis may be slow, so it holds no transaction, and is made again if its memory went stale."""
    while True:
        with watcher.database.reading() as session:
            seen = _workspace_of(session, attempt)
            has_moved_on = attempt.workspace not in (seen.name, seen.former_name) and seen.last_seq > 0
            if has_moved_on or (attempt.digest, attempt.at) == (seen.last_digest, seen.last_run_at):
                return Recorded(run_view(runs.page(session, seen.id, None, 1)[0]), seen, repeated=True)
            memory = _memory(session, seen, attempt.last_plan_applied_at)
        check_order(attempt, seen, watcher.now())

        outcome = vetted(attempt.outcome, expects_state=seen.had_state or attempt.after_apply)
        result = (
            outcome if isinstance(outcome, Failure) else _diagnose(watcher, attempt, outcome, memory, seen)
        )

        with watcher.database.writing() as session:
            if seen.id is None:
                workspace = workspaces.lock(session, seen.name, seen.origin)
            else:
                workspace = workspaces.lock_if_known(session, seen.name)
            if workspace and _is_unchanged(workspace, seen):
                if lease:
                    lease.confirm(session)
                return Recorded(_write(watcher, session, workspace, attempt, result), workspace)


def _workspace_of(session: Session, attempt: Attempt) -> WorkspaceRow:
    """It may have been renamed, or have moved, since the attempt began."""
    name = attempt.workspace
    planned = workspaces.by_id_if_known(session, attempt.history) if attempt.history else None
    known = planned or workspaces.named(session, name) or moves.renamed(session).get(name)
    return known or WorkspaceRow(name=name, origin=WorkspaceOrigin.PUSHED)


def _memory(session: Session, workspace: WorkspaceRow, applied_at: datetime | None) -> Memory:
    taken_as_applied = memories.recall(session, workspace.id, applied_at) if applied_at else {}
    return Memory(workspace.memory, taken_as_applied | memories.recall(session, workspace.id))


def _is_unchanged(workspace: WorkspaceRow, seen: WorkspaceRow) -> bool:
    is_same_row = seen.id in (None, workspace.id)
    is_same_cursor = workspace.cursor == seen.cursor
    return (
        is_same_row
        and is_same_cursor
        and (workspace.last_seq, workspace.resets) == (seen.last_seq, seen.resets)
    )


def _diagnose(
    watcher: Watcher, attempt: Attempt, capture: Capture, memory: Memory, seen: WorkspaceRow
) -> DiagnosedPlan:
    if not attempt.diagnosed:
        return DiagnosedPlan(capture, Report(seen.memory or "{}", {}, ()), True, seen.code_digest)
    partial = attempt.partial or not capture.plan.complete
    code_digest, memory = relocated(memory, seen.code_digest, capture.snapshot, watcher.fingerprinter)
    masks = PlanMasks(capture.plan, memory, watcher.mask)
    report = diagnose(
        capture,
        masks.memory,
        at=attempt.at,
        fingerprinter=watcher.fingerprinter,
        recurrence=watcher.settings.recurrence,
        after_apply=attempt.after_apply,
        applied_commit=attempt.applied_commit,
        last_plan_applied_at=attempt.last_plan_applied_at,
        exclusive=isinstance(attempt.origin, FromPoll),
        partial=partial,
        computed_inputs=bool(capture.snapshot and capture.snapshot.terragrunt),
        show_values=(attempt.values or values_for(watcher, seen)) == "unmarked",
        answer=attempt.sources.answer,
    )
    return DiagnosedPlan(capture, masks.masked(report), partial, code_digest)


def _write(
    watcher: Watcher,
    session: Session,
    workspace: WorkspaceRow,
    attempt: Attempt,
    result: DiagnosedPlan | Failure,
) -> RunView:
    run = RunRow(
        workspace_id=workspace.id,
        seq=workspace.last_seq + 1,
        at=attempt.at,
        duration_ms=None if attempt.seconds is None else round(attempt.seconds * 1000),
        result="failed",
        after_apply=attempt.after_apply,
        url=attempt.origin.url if isinstance(attempt.origin, FromPoll) else None,
    )
    if attempt.skipped:  # Like any partial run, it resolves nothing and extends no streak.
        run.result, run.partial = "skipped", True
    elif isinstance(result, Failure):
        run.failure = result
    else:
        watcher.adopt_key(session)
        follow_groups(session, workspace, result.report.findings, watcher.now())
        _enter(session, workspace, run, result)
        if result.capture.lineage:  # A plan that was made elsewhere does not say.
            workspace.lineage = result.capture.lineage
            workspace.ids_digest = result.capture.ids_digest and watcher.fingerprinter(
                result.capture.ids_digest
            )
    context = _context(attempt)
    runs.add(session, run, context)
    _advance(workspace, run, attempt)
    _note_origin(watcher, workspace, attempt)
    if isinstance(attempt.origin, FromPoll):  # The poll announces, once it has read all that is new.
        applied.move_cursor(session, workspace, attempt.origin.cursor)
    elif workspace.is_listed:
        announce(session, workspace, watcher.settings, watcher.now())
    return run_view(Run(run, workspace.name, context))


def _enter(session: Session, workspace: WorkspaceRow, run: RunRow, diagnosed: DiagnosedPlan) -> None:
    capture, report, run.partial, code_digest = diagnosed
    run.result = "changes" if capture.plan.has_changes else "clean"
    run.counts = capture.plan.counts() or None
    run.warnings = (*capture.warnings, *report.warnings) or None
    Ledger(session, workspace).enter(run, report.findings)
    workspace.memory = report.workspace_memory
    workspace.had_state |= bool(capture.serial or capture.plan.state)
    workspace.resources = capture.managed
    if not run.partial:
        workspace.code_digest = code_digest


def _context(attempt: Attempt) -> ContextRow | None:
    capture = attempt.outcome if isinstance(attempt.outcome, Capture) else None
    if capture is None and attempt.commit is None:
        return None
    snapshot = capture.snapshot if capture else None
    return ContextRow(
        digest="",
        commit=attempt.commit.id if attempt.commit else None,
        subject=attempt.commit.subject if attempt.commit else None,
        source_digest=snapshot.digest if snapshot else None,
        engine_version=capture.plan.engine_version if capture else None,
        providers=snapshot.providers if snapshot else {},
    )


def _advance(workspace: WorkspaceRow, run: RunRow, attempt: Attempt) -> None:
    workspace.last_seq, workspace.last_run_at, workspace.last_result = run.seq, run.at, run.result
    workspace.last_digest = attempt.digest
    workspace.warnings = run.warnings or ()
    workspace.failure = run.failure
    total = workspace.totals.get(run.result, Total()).plus_run(attempt.seconds)
    workspace.totals = workspace.totals | {run.result: total}
    if run.failure:
        workspace.failure_streak += 1
        workspace.failing_since = workspace.failing_since or run.at
    else:
        workspace.failure_streak, workspace.failing_since = 0, None
        if not attempt.skipped:
            workspace.last_success_at = run.at


def _note_origin(watcher: Watcher, workspace: WorkspaceRow, attempt: Attempt) -> None:
    match attempt.origin:
        case FromJob(stamp, schedule):
            workspace.last_job = stamp
            if workspace.is_listed:
                workspace.next_run_at = schedule.next_after(watcher.now(), workspace.name)
        case FromIngest(labels):
            configured = watcher.settings.workspace(workspace.name)
            if not workspace.is_listed and not configured:  # No config has it now, and plans still arrive.
                workspace.origin = WorkspaceOrigin.PUSHED
            workspace.retired, workspace.missing_since = False, None
            if attempt.workspace == workspace.name and not workspace.is_configured:
                workspace.former_name = None
            workspace.labels = {**workspace.labels, **labels, **(configured.labels if configured else {})}
