"""Turn schedules into jobs. APScheduler keeps the time; the queue decides when a job really starts."""

import heapq
import sys
import threading
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import structlog
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from tfwatch.config.schedules import Schedule
from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.clock import Clock
from tfwatch.storage.database import StorageError
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.jobs import Job

log = structlog.get_logger()


class NextRun(NamedTuple):
    due: datetime  # Replicas agree on it, as they would not on the moment that their timers fire.
    workspace: str


def first_due(workspace: Workspace, row: WorkspaceRow, now: datetime) -> datetime:
    """After a start or a change of schedule. Only an overdue workspace is due at once."""
    last, promised = row.last_checked_at, row.next_run_at
    due = workspace.schedule.resume(last, now, workspace.name) if last else now
    # It stays as late as it was, or a daemon that keeps restarting would never look overdue.
    unkept = promised and promised <= now and (not last or last < promised)
    return promised if promised and unkept and due <= now else due


class Scheduler:
    """One timer is set, for the earliest run. So thousands that share a cron line are queued together."""

    def __init__(self, enqueue: Callable[..., None], now: Callable[[], datetime]) -> None:
        self._enqueue, self.clock = enqueue, Clock(now)
        self._lock = threading.Lock()
        self._schedules: dict[str, Schedule] = {}
        self._upcoming: list[NextRun] = []  # A heap, with one for each workspace.
        # By default a job is dropped if it is a second late, or if the one before it is still running.
        self._timer = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(1)},
            job_defaults={"misfire_grace_time": None, "max_instances": sys.maxsize},
        )
        self._timer.start()

    def is_scheduled(self, workspace: Workspace) -> bool:
        return self._schedules.get(workspace.name) == workspace.schedule

    def schedule(self, first_runs: Collection[tuple[Workspace, datetime]]) -> None:
        """Whatever is due already has been queued when this returns."""
        with self._lock:
            new = {workspace.name: workspace.schedule for workspace, _ in first_runs}
            self._schedules |= new
            others = [run for run in self._upcoming if run.workspace not in new]
            self._expect([*others, *(NextRun(due, workspace.name) for workspace, due in first_runs)])
        self._queue_due()

    def retry(self, name: str, at: datetime) -> None:
        self._timer.add_job(
            self._enqueue, "date", [Job(name, at)], run_date=at, id=f"retry {name}", replace_existing=True
        )

    def keep_only(self, names: Collection[str]) -> None:
        with self._lock:
            self._schedules = {name: each for name, each in self._schedules.items() if name in names}
            self._expect(run for run in self._upcoming if run.workspace in names)

    def close(self) -> None:
        # APScheduler waits for a running job while it holds the lock that setting another timer needs.
        self.keep_only(())
        self._timer.remove_all_jobs()
        self._timer.shutdown()

    def _expect(self, runs: Iterable[NextRun]) -> None:
        self._upcoming = list(runs)
        heapq.heapify(self._upcoming)

    def _queue_due(self) -> None:
        with self._lock:
            jobs = self._take_due()
            self._set_timer()
        try:
            if jobs:
                self._enqueue(*jobs)
        except StorageError as error:  # Upkeep queues them once the database is back.
            log.warning("run not queued", workspace=jobs[0].workspace, runs=len(jobs), error=str(error))

    def _take_due(self) -> list[Job]:
        now, jobs = self.clock.now(), []
        while self._upcoming and self._upcoming[0].due <= now:
            due, name = self._upcoming[0]
            jobs.append(Job(name, due))
            heapq.heapreplace(self._upcoming, NextRun(self._schedules[name].next_after(now, name), name))
        return jobs

    def _set_timer(self) -> None:
        if self._upcoming:
            # APScheduler reads this machine's clock, which need not be the one in use.
            at = datetime.now(UTC) + (self._upcoming[0].due - self.clock.now())
            self._timer.add_job(self._queue_due, "date", run_date=at, id="next run", replace_existing=True)
