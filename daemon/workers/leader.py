"""One replica of `serve` leads: it alone writes the list of workspaces, prunes and recovers jobs.

Replicas disagree while a new config rolls out, and one would retire a workspace that another brings back.
"""

import uuid
from contextlib import suppress

import structlog

from tfwatch.daemon.workers.queue import SharedQueue
from tfwatch.storage import leases
from tfwatch.storage.database import StorageError

LEAD = "lead"

log = structlog.get_logger()


class Leader:
    def __init__(self, queue: SharedQueue) -> None:
        self.is_ours = False
        self._queue, self._holder = queue, uuid.uuid4().hex
        self._in_touch = False

    def tick(self) -> None:
        was_in_touch, self._in_touch = self._in_touch, False
        with self._queue.database.writing() as session:
            ours = leases.take(session, LEAD, self._holder)
        if ours != self.is_ours:
            log.info("leading" if ours else "no longer leading")
        self.is_ours = ours
        # After an outage every worker looks dead, until it has had a moment to report in.
        if ours and was_in_touch:
            self._recover()
        self._in_touch = True

    def close(self) -> None:
        with suppress(StorageError), self._queue.database.writing() as session:  # Failing that, it lapses.
            leases.give_up(session, LEAD, self._holder)

    def _recover(self) -> None:
        for claim in self._queue.abandoned():
            if self._queue.settle(claim, retry_at=None, not_before=claim.job.due):
                log.warning("job recovered from a silent worker", workspace=claim.job.workspace)
        self._queue.drop_retired()
