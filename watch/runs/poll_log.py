"""What a poll writes. The cursor moves in the transaction that records a step, so none is taken twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

from tfwatch.alerts.transitions import announce
from tfwatch.diagnosis.model import REAL
from tfwatch.engine.failures import Failure
from tfwatch.storage import applied, findings, runs, workspaces
from tfwatch.storage.cursor import PollCursor
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.queries.runs import polled_run
from tfwatch.watch.runs.attempt import Attempt, FromPoll, OvertakenError
from tfwatch.watch.runs.lock import Lock, RenamedError
from tfwatch.watch.runs.record import record_locked
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher


class Polled(NamedTuple):
    run: RunView | None  # The latest, which may be no news. None if the workspace has had no plan.
    workspace: WorkspaceRow
    is_news: bool


class PollLog:
    def __init__(self, watcher: Watcher, workspace: PolledWorkspace, lock: Lock) -> None:
        self._watcher, self._workspace, self._lock = watcher, workspace, lock
        self._began, self._has_failed = watcher.now(), False
        self.cursor = lock.row.cursor  # As it is stored.
        self.last_success_at = lock.row.last_success_at

    def record(self, attempt: Attempt, cursor: PollCursor | None, url: str | None) -> None:
        origin = FromPoll(self.cursor, cursor, url)
        record_locked(self._watcher, replace(attempt, history=self._lock.row.id, origin=origin), self._lock)
        self.cursor = cursor

    def fail(self, failure: Failure) -> None:
        self._has_failed = True
        self.record(
            Attempt(workspace=self._workspace.name, at=self._began, outcome=failure), self.cursor, None
        )

    def resolve_applied(self, cursor: PollCursor) -> None:
        """The next plan may be weeks away, and until then what was applied must not look as if it waits."""
        with self._moving(cursor) as (session, row):
            real = [each.id for each in findings.open_in(session, [row.id]) if each.diagnosis.verdict in REAL]
            applied.resolve(session, row, real)

    def save(self, cursor: PollCursor) -> None:
        if cursor != self.cursor:
            with self._moving(cursor):
                pass

    def finish(self, job_stamp: str | None) -> Polled:
        """Receivers hear only of how things stand now, and nothing of what came and went on the way."""
        watcher, workspace = self._watcher, self._workspace
        with self._writing() as (session, row):
            row.polled_at = self._began
            if row.failure and not self._has_failed:
                _recover(session, row)
            if job_stamp:
                row.last_job = job_stamp
            if job_stamp and row.is_listed:
                row.next_run_at = workspace.schedule.next_after(watcher.now(), row.name)
            if row.is_listed:
                announce(session, row, watcher.settings, watcher.now())
            return Polled(polled_run(session, row), row, is_news=row.last_seq != self._lock.row.last_seq)

    @contextmanager
    def _moving(self, cursor: PollCursor) -> Iterator[tuple[Session, WorkspaceRow]]:
        with self._writing() as (session, row):
            if row.cursor != self.cursor:
                raise OvertakenError
            applied.move_cursor(session, row, cursor)
            yield session, row
        self.cursor = cursor

    @contextmanager
    def _writing(self) -> Iterator[tuple[Session, WorkspaceRow]]:
        with self._watcher.database.writing() as session:
            row = workspaces.lock_if_known(session, self._workspace.name)
            if row is None or row.id != self._lock.row.id:
                raise RenamedError(self._workspace.name)
            if self._lock.lease:
                self._lock.lease.confirm(session)
            yield session, row


def _recover(session: Session, row: WorkspaceRow) -> None:
    """The API answers again, and may have no new run. The workspace then stands as its last one left it."""
    last = runs.last_linked(session, row.id)
    if last and last.row.seq == row.last_seq:
        return
    run = last.row if last else None
    row.last_result, row.last_run_at = (run.result, run.at) if run else (None, None)
    row.failure, row.warnings = (run.failure, run.warnings or ()) if run else (None, ())
    row.failure_streak, row.failing_since = (1, run.at) if run and run.failure else (0, None)
