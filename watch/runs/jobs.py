"""One queued run of one workspace. The daemon's own threads and separate workers both end here."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from msgspec import structs

from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Failure
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.requests import UNKNOWN_COMMIT, Applied
from tfwatch.watch.runs.applied import applied_commit
from tfwatch.watch.runs.attempt import FromJob, planned
from tfwatch.watch.runs.lock import locked
from tfwatch.watch.runs.record import record_locked
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.backends import was_deleted
from tfwatch.watch.workspaces.removed import went_with_its_files

RETRY_DELAYS = tuple(timedelta(seconds=seconds) for seconds in (10, 40, 160, 640))
# A fetch this recent is fresh enough for a scheduled run, so that one serves many workspaces.
FETCH_SERVES = timedelta(minutes=1)
# Machines that follow the database's clock still differ by the time that it takes to ask.
CLOCKS_DIFFER = timedelta(seconds=5)


@dataclass(frozen=True)
class Job:
    workspace: str
    due: datetime
    after_apply: bool = False
    requested: bool = False  # By a person or a pipeline, and not by the schedule.
    applied: Applied = UNKNOWN_COMMIT

    def joined(self, earlier: "Job | None") -> "Job":
        """One run serves both. It sees what the last apply left, so only that apply's commit holds."""
        if self.after_apply or not (earlier and earlier.after_apply):
            return self
        return replace(self, after_apply=True, applied=earlier.applied)

    @property
    def stamp(self) -> str:
        """Left on the workspace by the run that serves the job."""
        return f"job {self.due.timestamp()} {self.requested} {self.after_apply}"

    def is_served(self, row: WorkspaceRow, now: datetime) -> bool:
        """A request wants a run of its own. Any run since it fell due will do for a scheduled job."""
        if self.requested:
            return row.last_job == self.stamp
        last = row.last_checked_at
        return last is not None and self.due <= last <= now + CLOCKS_DIFFER


class GoneError(Exception):
    """A discovered workspace is no longer where it was found. It has been moved or removed."""


@dataclass(frozen=True)
class Done:
    run: RunView | None  # None if a poll found nothing new.
    retry_at: datetime | None
    detail: str = field(default="", repr=False)  # The rest of a failure, which is never logged.


def run_job(
    watcher: Watcher,
    workspace: Workspace,
    job: Job,
    checkouts: Checkouts,
    stop: Stop,
    *,
    discovered: bool = False,
) -> Done | None:
    """None if another run has served the job since it fell due: a `scan`, or another replica's.

    If the workspace was `discovered`, its folder's absence is for the next search to report.
    """
    with locked(watcher, workspace.name, stop) as lock:
        now = watcher.now()
        if job.is_served(lock.row, now):
            with watcher.database.writing() as session:
                row = workspaces.lock(session, workspace.name, lock.row.origin)
                row.next_run_at = workspace.schedule.next_after(now, workspace.name)
            return None
        if isinstance(workspace, PolledWorkspace):
            from tfwatch.watch.runs.polling import poll  # Only now is httpx worth its import.

            polled = poll(watcher, workspace, lock, job.stamp)
            if not (polled.is_news and polled.run):
                return Done(None, None)
            # Only a failure to read is worth another try, and that has no link.
            return Done(polled.run, None if polled.run.url else _retry_at(polled.workspace, watcher.now()))
        commit = applied_commit(job.applied, workspace, watcher.home) if job.after_apply else None
        fresh_since = job.due if job.requested else now - _max_fetch_age(lock.row, now)
        with planned(
            watcher,
            workspace,
            lock,
            checkouts,
            fresh_since=fresh_since,
            after_apply=job.after_apply,
            applied_commit=commit,
        ) as attempt:
            failure = attempt.outcome if discovered and isinstance(attempt.outcome, Failure) else None
            if failure and (
                attempt.gone
                or was_deleted(watcher, workspace, failure, checkouts, stop)
                or went_with_its_files(watcher, workspace, failure, checkouts)
            ):
                if not job.requested:
                    raise GoneError
                # Someone is waiting for a run. A transient failure answers them, and alerts nobody.
                attempt = replace(attempt, outcome=structs.replace(failure, transient=True))
            origin = FromJob(job.stamp, workspace.schedule)
            recorded = record_locked(watcher, replace(attempt, origin=origin), lock)
        return Done(recorded.run, _retry_at(recorded.workspace, watcher.now()), attempt.detail)


def _max_fetch_age(row: WorkspaceRow, now: datetime) -> timedelta:
    """However short the schedule, a run never makes do with the fetch of the one before it."""
    return min(FETCH_SERVES, abs(now - row.last_run_at) / 2) if row.last_run_at else FETCH_SERVES


def _retry_at(row: WorkspaceRow, now: datetime) -> datetime | None:
    """After a transient failure, unless the schedule comes round sooner."""
    if not (row.failure and row.failure.transient) or row.failure_streak > len(RETRY_DELAYS):
        return None
    retry = now + RETRY_DELAYS[row.failure_streak - 1]
    return retry if row.next_run_at and retry < row.next_run_at else None
