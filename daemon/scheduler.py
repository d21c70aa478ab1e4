"""Turn schedules into jobs. APScheduler keeps the time; the queue decides when a job really starts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import structlog
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from tfwatch.config.schedules import Schedule
from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.clock import Clock
from tfwatch.storage.database import StorageError
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.jobs import Job

log = structlog.get_logger()


@dataclass
class ScheduleTrigger(BaseTrigger):  # type: ignore[misc]  # APScheduler has no types.
    name: str
    schedule: Schedule
    due: datetime  # Replicas agree on it, as they would not on the moment that their timers fire.
    skew: timedelta = timedelta()  # From this machine's clock, which APScheduler reads, to the one in use.

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        if previous_fire_time is None:
            return self.due - self.skew
        return self.schedule.next_after(max(previous_fire_time, now) + self.skew, self.name) - self.skew

    def take(self, now: datetime) -> Job:
        """The job for the slot that has come. The next slot becomes the one that is due."""
        due, self.due = self.due, self.schedule.next_after(max(self.due, now), self.name)
        return Job(self.name, due)


def first_due(workspace: Workspace, row: WorkspaceRow, now: datetime) -> datetime:
    """After a start or a change of schedule. Only an overdue workspace is due at once."""
    last, promised = row.last_run_at, row.next_run_at
    due = workspace.schedule.resume(last, now, workspace.name) if last else now
    # It stays as late as it was, or a daemon that keeps restarting would never look overdue.
    unkept = promised and promised <= now and (not last or last < promised)
    return promised if promised and unkept and due <= now else due


class Scheduler:
    def __init__(self, enqueue: Callable[..., None], now: Callable[[], datetime]) -> None:
        self._enqueue, self.clock = enqueue, Clock(now)
        self._slots: dict[str, ScheduleTrigger] = {}
        # By default a job that is a second late is dropped.
        self._timer = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(1)},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        self._timer.start()

    def is_scheduled(self, workspace: Workspace) -> bool:
        slots = self._slots.get(workspace.name)
        return slots is not None and slots.schedule == workspace.schedule

    def schedule(self, first_runs: Iterable[tuple[Workspace, datetime]]) -> None:
        """Those that are due already, as all are at a first start, are queued together."""
        now = self.clock.now()
        skew = now - datetime.now(UTC)
        overdue = []
        for workspace, due in first_runs:
            name = workspace.name
            slots = self._slots[name] = ScheduleTrigger(name, workspace.schedule, due, skew)
            if due <= now:
                overdue.append(slots.take(now))
            self._timer.add_job(self._fire, slots, [slots], id=f"plan {name}", replace_existing=True)
        if overdue:
            self._enqueue(*overdue)

    def retry(self, name: str, at: datetime) -> None:
        self._timer.add_job(
            self._enqueue, "date", [Job(name, at)], run_date=at, id=f"retry {name}", replace_existing=True
        )

    def keep_only(self, workspaces: Mapping[str, Workspace]) -> None:
        for name in self._slots.keys() - workspaces.keys():
            del self._slots[name]
            self._timer.remove_job(f"plan {name}")

    def close(self) -> None:
        self._timer.shutdown()

    def _fire(self, slots: ScheduleTrigger) -> None:
        try:
            self._enqueue(slots.take(self.clock.now()))
        except StorageError as error:  # Upkeep queues it once the database is back.
            log.warning("run not queued", workspace=slots.name, error=str(error))
