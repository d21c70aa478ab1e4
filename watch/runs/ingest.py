"""Record a plan that was made elsewhere."""

import hashlib
from datetime import UTC

from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.queries.status import status
from tfwatch.watch.requests import Submission
from tfwatch.watch.runs.record import Attempt, record
from tfwatch.watch.views import Ingested
from tfwatch.watch.watcher import Watcher


def ingest(watcher: Watcher, submission: Submission) -> Ingested:
    name, capture = submission.workspace, submission.capture
    configured = watcher.settings.workspace(name)

    repeated = True

    def enrol(workspace: WorkspaceRow) -> None:
        nonlocal repeated
        repeated = False
        if workspace.retired and not configured:  # No config has it any more, and plans still arrive.
            workspace.origin = WorkspaceOrigin.PUSHED
        workspace.retired = False
        workspace.labels = (
            workspace.labels | dict(submission.labels) | (configured.labels if configured else {})
        )

    attempt = Attempt(
        workspace=name,
        at=(submission.at or capture.plan.timestamp or watcher.now()).astimezone(UTC),
        outcome=capture,
        commit=capture.commit,
        after_apply=submission.after_apply,
        partial=submission.partial,
        # Keyed, or it would confirm a guess at the one secret in an otherwise known plan.
        digest=watcher.fingerprinter(hashlib.sha256(submission.json).hexdigest()),
    )
    run = record(watcher, attempt, enrol)
    return Ingested(run=run, repeated=repeated, **dict(status(watcher, [name])))
