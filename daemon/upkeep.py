"""The daemon's own chores: follow the config, keep the schedule true, and prune."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import cache

import structlog

from tfwatch.daemon.live import Live
from tfwatch.daemon.neighbours import Neighbours
from tfwatch.daemon.queues import Queue
from tfwatch.daemon.scheduler import Scheduler, first_due
from tfwatch.storage import next_runs, retention, workspaces
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.workspaces.sync import enrol_estate

PRUNE_EVERY = timedelta(hours=1)
# A run this late was lost, as when the database was away at the time, and is queued again.
LOST_AFTER = timedelta(seconds=30)

log = structlog.get_logger()


class Upkeep:
    def __init__(
        self, live: Live, scheduler: Scheduler, queue: Queue, leads: Callable[[], bool] = lambda: True
    ) -> None:
        """Every replica schedules, but only the one that `leads` lists the workspaces and prunes."""
        self._live, self._scheduler, self._queue = live, scheduler, queue
        self._leads, self._leading = leads, leads()
        self._clock = scheduler.clock
        self._neighbours = Neighbours(live.watcher.home)
        self._in_step = False
        self._prune_at = 0.0

    def start(self) -> None:
        """Adopt the fingerprint key, and clear up after a daemon that was killed."""
        watcher = self._live.watcher
        with watcher.database.writing() as session:
            if watcher.adopt_key(session):
                log.warning("the fingerprint key has changed; earlier values cannot be compared")
        self._live.clear_leftovers()

    def tick(self) -> None:
        """Whatever fails here is tried again at the next tick."""
        if self._clock.has_jumped():
            log.warning("the clock has jumped; every workspace is scheduled afresh")
            self._scheduler.keep_only(())
            self._in_step = False
        if self._leading != self._leads():
            self._leading, self._in_step, self._prune_at = not self._leading, False, 0.0
        if self._live.refresh() or not self._in_step:
            self._in_step = False
            self._follow_estate()
            self._in_step = True
        if time.monotonic() >= self._prune_at:
            self._prune()

    def _follow_estate(self) -> None:
        watcher, estate, known = self._live.watcher, self._live.estate, self._live.workspaces
        watcher.database.synchronise()
        now = self._clock.now()
        new, lost, promised = [], [], {}
        with watcher.database.writing() as session:
            if self._leading:
                workspaces.lock_list(session)
                in_use = cache(self._neighbours.is_in_use)
                rows = enrol_estate(watcher, session, estate, sole=True, in_use=in_use)
            else:
                rows = [row for row in workspaces.every(session) if row.name in known and not row.retired]
            for row in rows:
                workspace = known[row.name]
                if not self._scheduler.is_scheduled(workspace) or row.next_run_at is None:
                    new.append((workspace, due := first_due(workspace, row, now)))
                    if due != row.next_run_at:
                        promised[row.id] = due
                elif row.next_run_at < now - LOST_AFTER:
                    lost.append(Job(workspace.name, row.next_run_at))
            if self._leading:
                next_runs.promise(session, promised)
        self._scheduler.keep_only({row.name for row in rows})
        self._scheduler.schedule(new)
        if lost:
            self._queue.put(*lost)
        if new:
            log.info("scheduled", new=len(new), workspaces=len(rows))

    def _prune(self) -> None:
        watcher = self._live.watcher
        keep = watcher.settings.retention
        self._prune_at = time.monotonic() + min(PRUNE_EVERY, keep).total_seconds()
        self._live.sweep()
        if not self._leading:
            return
        now = self._clock.now()
        if self._clock.is_leap_ahead(now):
            log.warning("not pruning, because the clock has leapt ahead; restart if it is right")
            return
        pruned = retention.prune(watcher.database, now - keep)
        if any(pruned):
            log.info("pruned", **pruned._asdict())
