"""The settings and the workspaces as they are now, in a process that outlives both."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

import structlog

from tfwatch.config import roles
from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.loader import Config, load_config
from tfwatch.config.schedules import Interval
from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.admin.store import TaskStore
from tfwatch.daemon.recording import RecordingHealth
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage.database import StorageError
from tfwatch.watch.discovery.resolve import Estate, resolve
from tfwatch.watch.hcp.estate import with_polled
from tfwatch.watch.runs.jobs import GoneError, Job, run_job
from tfwatch.watch.runs.lock import RenamedError
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces.rename import as_renamed
from tfwatch.watch.workspaces.sweep import sweep

REDISCOVER_EVERY = timedelta(minutes=1)
REDISCOVER_AT_MOST_EVERY = timedelta(seconds=10)
NEEDS_RESTART = ("database", "workers")

log = structlog.get_logger()


class Live:
    """One thread calls `refresh`; any thread may read, and run jobs."""

    def __init__(
        self, watcher: Watcher, stop: threading.Event, labels: Mapping[str, str] | None = None
    ) -> None:
        """A worker gives its `labels`, be they none, and sees only the workspaces that have them."""
        self._labels = labels
        self.watcher = replace(watcher, config=self._own_part(watcher.config))
        self.stop = stop
        self.recording = RecordingHealth(watcher.database)
        self._checkouts = Checkouts(watcher.home, stop)
        self.estate = Estate(())
        self.workspaces: dict[str, Workspace] = {}
        self.reload_succeeded = True
        self.reloaded_at = watcher.now()
        self.reload_wanted = False
        self._loaded = self._last_seen = self._signature()
        self._discovered_at = self._rediscover_at = 0.0
        self._named: set[str] = set()

    def refresh(self) -> bool:
        """Reload the config if it has changed, and look for workspaces if it is time. True if it looked."""
        # A file that is still being written changes between two looks.
        settled, self._last_seen = self._last_seen, self._signature()
        if self.reload_wanted or settled == self._last_seen != self._loaded:
            self.reload_wanted, self._loaded = False, self._last_seen
            self._reload()
        if time.monotonic() < self._rediscover_at:
            return False
        self._rediscover()
        return True

    def execute(self, job: Job) -> datetime | None:
        """Run a job and log the result. Returns when to try again, after a transient failure."""
        workspace = self.workspaces.get(job.workspace)
        # After a search that went wrong, it is the runs that show what is wrong.
        discovered = job.workspace not in self._named and not self.estate.problems
        try:
            done = workspace and run_job(
                self.watcher, workspace, job, self._checkouts, self.stop, discovered=discovered
            )
        except (GoneError, RenamedError):
            log.info("run dropped; its workspace has moved or gone", workspace=job.workspace)
            self.rediscover_soon()
        except Stopped:
            log.info("run interrupted", workspace=job.workspace)
        except (UserError, OSError) as error:
            self.recording.run_lost(error)
            log.error("run not recorded", workspace=job.workspace, error=str(error))
        except Exception:  # One workspace never stops the rest.
            log.exception("run not recorded", workspace=job.workspace)
        else:
            if done:
                self.recording.run_recorded()
                if done.run:
                    _log_run(done.run)
                if job.requested:
                    with suppress(StorageError):  # The caller makes do with the run's own error.
                        TaskStore(self.watcher).report_error(job.workspace, job.due, done.detail)
                return done.retry_at
        return None

    def rediscover_soon(self) -> None:
        self._rediscover_at = min(
            self._rediscover_at, self._discovered_at + REDISCOVER_AT_MOST_EVERY.total_seconds()
        )

    def clear_leftovers(self) -> None:
        """Of a process that was killed."""
        build_planner(self.watcher.config, self.watcher.home).clear_leftovers()

    def sweep(self) -> None:
        sweep(self.watcher, self.estate, self._checkouts)

    def _own_part(self, config: Config) -> Config:
        return roles.for_serving(config) if self._labels is None else roles.for_working(config, self._labels)

    def _signature(self) -> tuple[int, ...] | None:
        """Follows links, and so notices Kubernetes swapping one."""
        if file := self.watcher.config.file:
            with suppress(OSError):
                stat = file.stat()
                return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        return None

    def _reload(self) -> None:
        old = self.watcher
        try:
            config = load_config(old.config.file, check_paths=False)
            if config.is_blank:  # Most often a write that failed, or a template that came out empty.
                raise UserError(f"{config.file} is empty. To watch nothing, write {{}} in it.")
            for key in NEEDS_RESTART:
                if getattr(config.settings, key) != getattr(old.settings, key):
                    raise UserError(f"`{key}` has changed, and that takes a restart.")
            config = self._own_part(config)
        except UserError as error:
            self.reload_succeeded = False
            log.error("config not reloaded; the old one is still running", error=str(error))
            return
        self.watcher = replace(old, config=config)
        self._checkouts = Checkouts(old.home, self.stop)  # A fetch that failed may work now.
        self.reload_succeeded, self.reloaded_at, self._rediscover_at = True, old.now(), 0.0
        log.info("config reloaded")

    def _rediscover(self) -> None:
        settings = self.watcher.settings
        schedules = [each.schedule for each in settings.discover] + [each.schedule for each in settings.hcp]
        pause = min([REDISCOVER_EVERY, *(each.every for each in schedules if isinstance(each, Interval))])
        self._discovered_at = time.monotonic()
        self._rediscover_at = self._discovered_at + pause.total_seconds()
        estate = resolve(settings, self._checkouts, fresh_since=self.watcher.now() - pause)
        estate = with_polled(estate, settings, self.stop)
        with suppress(StorageError):  # The next look catches up.
            estate = as_renamed(self.watcher, estate)
        for problem in set(estate.problems) - set(self.estate.problems):
            log.error("discovery failed", error=problem)
        for warning in set(estate.warnings) - set(self.estate.warnings):
            log.warning("discovery", warning=warning)
        found = {each.name: each for each in estate.workspaces if roles.has_labels(each, self._labels or {})}
        if estate.problems:
            # A search that went wrong proves nothing gone, and their runs will show what is wrong.
            found = {name: each for name, each in self.workspaces.items() if name not in self._named} | found
        self._named = {workspace.name for workspace in self.watcher.settings.workspaces}
        self.estate, self.workspaces = replace(estate, workspaces=tuple(found.values())), found


def _log_run(run: RunView) -> None:
    facts = {"workspace", "seconds", "counts", "commit", "url", "error", "advice", "warnings"}
    said = {name: value for name, value in run.model_dump(include=facts).items() if value}
    (log.warning if run.state == "failed" else log.info)("run finished", run=run.id, result=run.state, **said)
