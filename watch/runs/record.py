"""Record a run. Scheduled runs, `scan` and `ingest` all come through here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tfwatch.alerts.transitions import announce
from tfwatch.diagnosis.diagnose import Memory, diagnose
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.plans.capture import Capture, Commit
from tfwatch.storage import runs, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.ledger import Ledger
from tfwatch.storage.runs import Run
from tfwatch.storage.tables import ContextRow, RunRow, WorkspaceOrigin, WorkspaceRow
from tfwatch.storage.totals import Total
from tfwatch.watch.errors import OutOfOrderError
from tfwatch.watch.queries.runs import run_view
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher

ERRORED = Failure(
    FailureKind.OTHER,
    "The plan stopped on an error, so it is incomplete",
    "Run the plan again to see the error, and mend it.",
)
STATE_VANISHED = Failure(
    FailureKind.MISSING_STATE,
    "The state is missing: the plan would create everything anew",
    "Check the backend, its key and the Terraform workspace. Do not apply this plan.",
    transient=True,
)


@dataclass(frozen=True, kw_only=True)
class Attempt:
    workspace: str
    at: datetime
    outcome: Capture | Failure
    commit: Commit | None = None
    seconds: float | None = None
    after_apply: bool = False
    partial: bool = False
    digest: str | None = None  # Tells a plan that is sent twice.
    detail: str = field(default="", repr=False)  # The rest of a failure, which is never stored.


def record(
    watcher: Watcher, attempt: Attempt, amend: Callable[[WorkspaceRow], None] | None = None
) -> RunView:
    """In one transaction, which `amend` joins. A plan that is on record already gives the run it made."""
    with watcher.database.writing() as session:
        workspace = workspaces.lock(session, attempt.workspace, WorkspaceOrigin.PUSHED)
        if attempt.digest and (attempt.digest, attempt.at) == (workspace.last_digest, workspace.last_run_at):
            return run_view(runs.page(session, workspace.id, None, 1)[0])
        _check_order(attempt, workspace, watcher.now())
        run = RunRow(
            workspace_id=workspace.id,
            seq=workspace.last_seq + 1,
            at=attempt.at,
            duration_ms=None if attempt.seconds is None else round(attempt.seconds * 1000),
            result="failed",
            after_apply=attempt.after_apply,
        )
        outcome = _vetted(attempt.outcome, expects_state=workspace.had_state or attempt.after_apply)
        if isinstance(outcome, Failure):
            run.failure = outcome
        else:
            run.partial = attempt.partial or not outcome.plan.complete
            _diagnose(watcher, session, workspace, run, outcome)
        context = _context(attempt)
        runs.add(session, run, context)
        _advance(workspace, run, attempt)
        if amend:
            amend(workspace)
        announce(session, workspace, watcher.settings, watcher.now())
        return run_view(Run(run, workspace.name, context))


def _check_order(attempt: Attempt, workspace: WorkspaceRow, now: datetime) -> None:
    last = workspace.last_run_at
    # A plan's own timestamp has whole seconds only.
    if last is None or attempt.at >= last.replace(microsecond=0):
        return
    # A last run in the future came from a wrong clock, and must not shut out the present.
    if now - timedelta(days=1) <= attempt.at <= now < last:
        return
    raise OutOfOrderError(
        f"This plan dates from {attempt.at:%Y-%m-%d %H:%M:%S} UTC, before the last run of {workspace.name} "
        f"({last:%Y-%m-%d %H:%M:%S} UTC), so it was not recorded. Record plans oldest first, or pass --at."
    )


def _vetted(outcome: Capture | Failure, *, expects_state: bool) -> Capture | Failure:
    """An engine is content with some plans that say nothing about the real state."""
    if isinstance(outcome, Failure):
        return outcome
    plan = outcome.plan
    if plan.errored:
        return ERRORED
    # After a `destroy` the state is empty too, but it still has its serial.
    if expects_state and not plan.has_state and not outcome.serial and plan.changes:
        return STATE_VANISHED
    return outcome


def _diagnose(
    watcher: Watcher, session: Session, workspace: WorkspaceRow, run: RunRow, capture: Capture
) -> None:
    watcher.adopt_key(session)
    ledger = Ledger(session, workspace.id)
    report = diagnose(
        capture,
        Memory(workspace.memory, ledger.memories),
        at=run.at,
        fingerprinter=watcher.fingerprinter,
        recurrence=watcher.settings.recurrence,
        after_apply=run.after_apply,
        partial=run.partial,
        show_values=watcher.settings.values == "unmarked",
    )
    ledger.enter(run, report.findings)
    workspace.memory = report.workspace_memory
    workspace.had_state |= bool(capture.serial or capture.plan.state)
    run.result = "changes" if capture.plan.has_changes else "clean"
    run.counts = capture.plan.counts() or None
    run.warnings = (*capture.warnings, *report.warnings) or None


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
        workspace.failure_streak, workspace.failing_since, workspace.last_success_at = 0, None, run.at
