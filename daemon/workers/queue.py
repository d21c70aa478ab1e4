"""tfwatch's jobs on Procrastinate's queue: at most one waiting and one running for each workspace.

Each workspace has a queue name of its own, so a worker takes exactly the jobs that it knows how to run.
"""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import msgspec
from procrastinate import jobs
from procrastinate.manager import JobManager

from tfwatch.config.home import slug
from tfwatch.daemon.queues import Backlog
from tfwatch.storage import leases, locks, queue, workspaces
from tfwatch.storage.database import Database, Session
from tfwatch.watch.runs.jobs import Job

# Procrastinate notifies a channel named after the queue, and PostgreSQL allows that name 63 bytes.
MAX_QUEUE_NAME = 63 - len("procrastinate_queue_v1#")
# In one transaction. Each takes a lock, and by default a server has room for 64 for each connection.
JOBS_AT_ONCE = 200
# How far down the queue a worker looks before it lists every workspace that it knows.
LOOK_AHEAD = 50


class Claim(NamedTuple):
    """A job that a worker has taken."""

    id: int
    job: Job

    @classmethod
    def of(cls, queued: jobs.Job) -> "Claim":
        assert queued.id is not None
        return cls(queued.id, msgspec.convert(queued.task_kwargs, Job))


@dataclass(frozen=True)
class SharedQueue:
    database: Database

    def put(self, *new: Job) -> None:
        if len(new) > 1:  # While no worker takes them, the same jobs are offered again every minute.
            with self.database.reading() as session:
                new = _wanted(session, new)
        for start in range(0, len(new), JOBS_AT_ONCE):
            with self.database.writing() as session:
                _put(session, new[start : start + JOBS_AT_ONCE])

    def backlog(self) -> Backlog:
        with self.database.reading() as session:
            return Backlog(*queue.backlog(session))

    def close(self) -> None:
        """Its jobs wait in the database for whoever runs next."""

    def report_in(self, worker_id: int | None) -> int:
        """A heartbeat. Returns the worker's id, which is a new one if it had been given up for dead."""
        with self.database.writing() as session:
            if worker_id is not None and queue.beat(session, worker_id):
                return worker_id
            return asyncio.run(queue.manager(session).register_worker())

    def take(self, worker_id: int, names: Collection[str]) -> Claim | None:
        """The first job that is due among these workspaces'."""
        with self.database.writing() as session:
            first = queue.first_in_line(session, LOOK_AHEAD)
            queued = _fetch(session, worker_id, [name for name in first if name in names])
            if not queued and len(first) == LOOK_AHEAD:
                queued = _fetch(session, worker_id, names)
        return Claim.of(queued) if queued else None

    def claims(self, worker_id: int) -> list[Claim]:
        with self.database.reading() as session:
            return list(map(Claim.of, queue.manager(session).list_jobs(worker_id=worker_id, status="doing")))

    def settle(self, claim: Claim, *, retry_at: datetime | None, not_before: datetime) -> bool:
        """Delete a job that has ended, however it did. True if no run has served it, and it waits again.

        Procrastinate's own retry would be refused whenever another job for the workspace is waiting.
        """
        job = claim.job
        with self.database.writing() as session:
            manager = queue.manager(session)
            locks.hold(session, f"queue:{job.workspace}")
            if not manager.list_jobs(id=claim.id):
                return False
            asyncio.run(manager.finish_job_by_id_async(claim.id, jobs.Status.SUCCEEDED, delete_job=True))
            row = workspaces.named(session, job.workspace)
            if row is None or not job.is_served(row, self.database.now()):
                _put(session, [job], not_before)
                return True
            if retry_at:
                _put(session, [Job(job.workspace, retry_at)])
            return False

    def abandoned(self) -> list[Claim]:
        """Strike off the workers that have fallen silent, and list the jobs that have no worker."""
        silence = leases.TERM.total_seconds()
        with self.database.writing() as session:
            manager = queue.manager(session)
            asyncio.run(manager.prune_stalled_workers(silence))
            return list(map(Claim.of, asyncio.run(manager.get_stalled_jobs(seconds_since_heartbeat=silence))))

    def drop_retired(self) -> None:
        """No worker would ever take their jobs."""
        with self.database.writing() as session:
            queue.drop_waiting_for_retired(session)


def _queue_name(workspace: str) -> str:
    """A slug that fits stays whole, since jobs may be waiting under it."""
    return slug(workspace)[-MAX_QUEUE_NAME:]


def _fetch(session: Session, worker_id: int, names: Collection[str]) -> jobs.Job | None:
    queues = list(map(_queue_name, names))
    return asyncio.run(queue.manager(session).fetch_job(queues, worker_id)) if queues else None


def _wanted(session: Session, new: Sequence[Job]) -> tuple[Job, ...]:
    """The requests, and the scheduled jobs of workspaces that have none."""
    present = queue.workspaces_in(session, [_queue_name(job.workspace) for job in new])
    return tuple(job for job in new if job.requested or job.workspace not in present)


def _put(session: Session, new: Sequence[Job], not_before: datetime | None = None) -> None:
    """At most one for each workspace. By default each may start when it is due."""
    manager = queue.manager(session)
    locks.hold(session, *(f"queue:{job.workspace}" for job in new))
    deferred = [
        _deferred(_absorb_waiting(manager, job) if job.requested else job, not_before or job.due)
        for job in _wanted(session, new)
    ]
    if deferred:
        manager.batch_defer_jobs(deferred)


def _absorb_waiting(manager: JobManager, request: Job) -> Job:
    for waiting in map(Claim.of, manager.list_jobs(queue=_queue_name(request.workspace), status="todo")):
        # A worker may have taken it this very moment, and then it keeps what it carries.
        if manager.cancel_job_by_id(waiting.id, delete_job=True) and waiting.job.requested:
            earlier, later = sorted((waiting.job, request), key=lambda each: each.due)
            request = later.joined(earlier)
    return request


def _deferred(job: Job, not_before: datetime) -> jobs.Job:
    return jobs.Job(
        task_name="plan",
        task_kwargs=msgspec.to_builtins(job),
        queue=_queue_name(job.workspace),
        lock=job.workspace,
        queueing_lock=job.workspace,
        priority=int(job.requested),  # Someone is waiting for it, so it goes first.
        scheduled_at=not_before,
    )
