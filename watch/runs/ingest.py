"""Record a plan that was made elsewhere."""

import hashlib
from datetime import UTC

from tfwatch.config.workspaces import Place
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.queries.status import status
from tfwatch.watch.requests import Submission
from tfwatch.watch.runs.applied import applied_commit
from tfwatch.watch.runs.attempt import Attempt, FromIngest
from tfwatch.watch.runs.evidence import EvidenceSources
from tfwatch.watch.runs.record import record
from tfwatch.watch.views import Ingested
from tfwatch.watch.watcher import Watcher


def ingest(watcher: Watcher, submission: Submission) -> Ingested:
    name, capture = submission.workspace, submission.capture
    attempt = Attempt(
        workspace=name,
        at=(submission.at or capture.plan.timestamp or watcher.now()).astimezone(UTC),
        outcome=capture,
        origin=FromIngest(submission.labels),
        commit=capture.commit,
        after_apply=submission.after_apply,
        applied_commit=_applied_commit(watcher, submission) if submission.after_apply else None,
        partial=submission.partial,
        sources=EvidenceSources(history=submission.read_history),
        # Keyed, or it would confirm a guess at the one secret in an otherwise known plan.
        digest=watcher.fingerprinter(hashlib.sha256(submission.json).hexdigest()),
    )
    recorded = record(watcher, attempt)
    return Ingested(
        run=recorded.run, repeated=recorded.repeated, **dict(status(watcher, [recorded.run.workspace]))
    )


def _applied_commit(watcher: Watcher, submission: Submission) -> str | None:
    """The clone that holds the plan's source is of the watched repository, whatever the config says."""
    applied, planned = submission.applied, submission.capture.commit
    if applied.commit:
        return applied.commit
    if planned:
        return planned.id
    answers = {applied_commit(applied, each, watcher.home) for each in _places(watcher, submission.workspace)}
    return answers.pop() if len(answers) == 1 else None


def _places(watcher: Watcher, name: str) -> list[Place]:
    """Where the config may have this workspace's code. No repository is searched to find out."""
    if configured := watcher.settings.workspace(name):
        return [configured]
    with watcher.database.reading() as session:
        row = workspaces.named(session, name)
    if row is None or row.origin != WorkspaceOrigin.DISCOVERED:
        return []
    return [entry for entry in watcher.settings.discover if name.startswith(entry.prefix)]
