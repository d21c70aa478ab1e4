"""Ask a daemon for what only an admin may see. The answer is encrypted to a key that is made for it."""

import time
from contextlib import suppress
from datetime import timedelta

import msgspec

from tfwatch.config.durations import brief
from tfwatch.config.errors import UserError
from tfwatch.watch.errors import NotReadyError, TaskFailedError
from tfwatch.watch.remote.connection import Connection, OutageError
from tfwatch.watch.remote.polling import pause, persist
from tfwatch.watch.remote.wire import ADMIN_ROUTES, KEY_HEADER, TaskResult
from tfwatch.watch.requests import Asked
from tfwatch.watch.sealing import Recipient
from tfwatch.watch.views import Queued, RunView, TaskState

WAIT_FOR_WORKER = timedelta(minutes=15)
# An error is handed over just after its run is recorded.
WAIT_FOR_ERROR = timedelta(seconds=10)


def run_task(daemon: Connection, kind: str, request: Asked) -> bytes:
    recipient = Recipient()
    header = {KEY_HEADER: recipient.public_key}
    task, _ = persist(
        lambda: daemon.post(TaskState, f"{ADMIN_ROUTES}/{kind}", request, header), NotReadyError
    )
    result = _collect(daemon, task.id, recipient, WAIT_FOR_WORKER)
    if result.error:
        raise TaskFailedError(result.error, result.detail)
    return result.body


class WholeErrors:
    """Of a scan's failed runs. The daemon offers them only to an admin."""

    def __init__(self, daemon: Connection) -> None:
        self._daemon, self._recipient = daemon, Recipient()
        self._tasks: dict[str, str] = {}
        self.header = {KEY_HEADER: self._recipient.public_key} if daemon.as_admin else {}

    def expect(self, queued: Queued) -> None:
        self._tasks = queued.error_tasks

    def of(self, run: RunView) -> str:
        if not (run.state == "failed" and run.workspace in self._tasks):
            return ""
        try:
            return _collect(self._daemon, self._tasks[run.workspace], self._recipient, WAIT_FOR_ERROR).detail
        except UserError:
            return "The rest of the error did not arrive. Scan again."


def _collect(daemon: Connection, task_id: str, recipient: Recipient, max_wait: timedelta) -> TaskResult:
    """`max_wait` is for a process to take the task. From then on, the workspace's timeout holds."""
    path, began = f"{ADMIN_ROUTES}/tasks/{task_id}", time.monotonic()
    try:
        while True:
            task, _ = persist(lambda: daemon.get(TaskState, path), OutageError)
            if task.result is not None:
                return msgspec.json.decode(recipient.open(task.result), type=TaskResult)
            if task.state == "waiting" and time.monotonic() - began > max_wait.total_seconds():
                raise UserError(
                    f"No worker took this in {brief(max_wait)}. "
                    "Check that one is running for the workspace, and that it is as new as the daemon."
                )
            pause(began)
    finally:
        with suppress(UserError):  # Failing that, it expires.
            daemon.ask(TaskState, "DELETE", path)
