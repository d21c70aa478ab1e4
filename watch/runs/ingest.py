"""Record a plan that was made elsewhere."""

import hashlib
from datetime import UTC

from tfwatch.watch.queries.status import status
from tfwatch.watch.requests import Submission
from tfwatch.watch.runs.attempt import Attempt, FromIngest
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
        partial=submission.partial,
        # Keyed, or it would confirm a guess at the one secret in an otherwise known plan.
        digest=watcher.fingerprinter(hashlib.sha256(submission.json).hexdigest()),
    )
    recorded = record(watcher, attempt)
    return Ingested(run=recorded.run, repeated=recorded.repeated, **dict(status(watcher, [name])))
