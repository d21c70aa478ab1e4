"""One queued run of one workspace. The daemon's own threads and separate workers both end here."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tfwatch.config.workspaces import Workspace
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.lock import hold
from tfwatch.watch.runs.scan import Scanner
from tfwatch.watch.views import RunView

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

    def joined(self, earlier: "Job | None") -> "Job":
        """One run serves both, and must not lose the news of an apply."""
        return replace(self, after_apply=self.after_apply or bool(earlier and earlier.after_apply))

    @property
    def stamp(self) -> str:
        """Left on the workspace by the run that serves the job."""
        return f"job {self.due.timestamp()} {self.requested} {self.after_apply}"

    def is_served(self, row: WorkspaceRow, now: datetime) -> bool:
        """A request wants a run of its own. Any run since it fell due will do for a scheduled job."""
        if self.requested:
            return row.last_job == self.stamp
        return row.last_run_at is not None and self.due <= row.last_run_at <= now + CLOCKS_DIFFER


@dataclass(frozen=True)
class Done:
    run: RunView
    retry_at: datetime | None


def run_job(scanner: Scanner, workspace: Workspace, job: Job) -> Done | None:
    """None if another run has served the job since it fell due: a `scan`, or another replica's."""
    watcher = scanner.watcher
    retry_at = None

    def reschedule(row: WorkspaceRow) -> None:
        nonlocal retry_at
        now, row.last_job = watcher.now(), job.stamp
        row.next_run_at = workspace.schedule.next_after(now, workspace.name)
        if row.failure and row.failure.transient and row.failure_streak <= len(RETRY_DELAYS):
            retry = now + RETRY_DELAYS[row.failure_streak - 1]
            retry_at = retry if retry < row.next_run_at else None

    with hold(watcher, workspace, scanner.stop) as held:
        row = held.row
        now, last = watcher.now(), row.last_run_at
        if job.is_served(row, now):
            with watcher.database.writing() as session:
                reschedule(workspaces.lock(session, row.name, row.origin))
            return None
        leeway = min(FETCH_SERVES, abs(now - last) / 2) if last else FETCH_SERVES
        attempt = held.attempt(scanner.checkouts, job.due if job.requested else now - leeway, job.after_apply)
        return Done(held.record(attempt, reschedule), retry_at)
