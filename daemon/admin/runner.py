"""Take admins' tasks for this process's workspaces, and run them. Nothing of a result reaches the log."""

import threading
import time
import traceback
from collections.abc import Callable
from functools import partial

import structlog

from tfwatch.config.errors import Stopped, UserError
from tfwatch.daemon.admin.kinds import KINDS
from tfwatch.daemon.admin.store import Task, TaskStore
from tfwatch.daemon.live import Live
from tfwatch.engine.failures import RunFailed
from tfwatch.storage import tasks
from tfwatch.storage.database import StorageError
from tfwatch.watch.remote.wire import TaskResult
from tfwatch.watch.runs.lock import locked

MAX_RESULT_BYTES = 32 << 20
SWEEP_EVERY_SECONDS = 20  # An expired task is never served, so only its removal waits.

INTERRUPTED = "The daemon, or its worker, was stopped before it had finished. Ask again."
FAULT = "tfwatch met a fault of its own. The log of the daemon or its worker says where; please report it."
TOO_LARGE = f"The answer is larger than {MAX_RESULT_BYTES >> 20} MB. Ask about one resource."

log = structlog.get_logger()


class TaskRunner:
    """One thread calls `tick` and `take`. The work that it takes may run in any."""

    def __init__(self, live: Live) -> None:
        self._live = live
        self._kinds = {kind.name: kind for kind in KINDS}
        self._cancelled: dict[str, threading.Event] = {}  # For each task that has been taken.
        self._sweep_at = 0.0

    def tick(self) -> None:
        """Show that the tasks taken are still in hand, and stop those that nobody is waiting for."""
        watcher, taken = self._live.watcher, self._cancelled.copy()
        if taken:
            with watcher.database.writing() as session:
                wanted = tasks.beat(session, list(taken), watcher.now())
            for task_id in taken.keys() - wanted:
                taken[task_id].set()
        if time.monotonic() >= self._sweep_at:
            self._sweep_at = time.monotonic() + SWEEP_EVERY_SECONDS
            TaskStore(watcher).remove_expired()

    def take(self) -> Callable[[], None] | None:
        watcher = self._live.watcher
        with watcher.database.reading() as session:
            rows = tasks.waiting(session, list(self._kinds), watcher.now())
        own = (TaskStore(watcher).read(row) for row in rows if row.workspace in self._live.workspaces)
        for task in filter(None, own):
            with watcher.database.writing() as session:
                is_ours = tasks.take(session, task.id, watcher.now())
            if is_ours:
                self._cancelled[task.id] = threading.Event()
                return partial(self._run, task)
        return None

    def _run(self, task: Task) -> None:
        try:
            result = self._result(task)
            TaskStore(self._live.watcher).finish(task, result)
            log.info("task finished", kind=task.kind, workspace=task.workspace, failed=bool(result.error))
        except StorageError as error:
            log.error("task not answered", kind=task.kind, workspace=task.workspace, error=str(error))
        finally:
            del self._cancelled[task.id]

    def _result(self, task: Task) -> TaskResult:
        watcher, kind = self._live.watcher, self._kinds[task.kind]
        stop = _ShutdownOrCancel(self._live.stop, self._cancelled[task.id])
        if not (workspace := self._live.workspaces.get(task.workspace)):
            return TaskResult(error=f"{task.workspace} has just left the daemon's config.")
        try:
            with locked(watcher, task.workspace, stop) as lock:
                body = kind.run(watcher, workspace, kind.request.model_validate_json(task.request), lock.stop)
        except Stopped:
            return TaskResult(error=INTERRUPTED)
        except RunFailed as error:
            return TaskResult(error=str(error), detail=error.detail)
        except (UserError, OSError) as error:
            return TaskResult(error=str(error))
        except Exception as error:  # Its message may quote a value, so only its place is logged.
            place = "".join(traceback.format_tb(error.__traceback__))
            log.error("task failed", kind=task.kind, error=type(error).__name__, traceback=place)
            return TaskResult(error=FAULT)
        return TaskResult(body) if len(body) <= MAX_RESULT_BYTES else TaskResult(error=TOO_LARGE)


class _ShutdownOrCancel:
    def __init__(self, shutdown: threading.Event, cancelled: threading.Event) -> None:
        self._shutdown, self._cancelled = shutdown, cancelled

    def is_set(self) -> bool:
        return self._shutdown.is_set() or self._cancelled.is_set()

    def wait(self, timeout: float) -> bool:
        return self._shutdown.wait(timeout) or self._cancelled.is_set()
