"""A task's way through the database, where any replica or worker finds it and nobody can read it.

The request is encrypted with the fingerprint key, so access to the database alone cannot make one. The result
is encrypted to a key that only the caller holds.
"""

import hmac
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import msgspec
from cryptography.fernet import Fernet, InvalidToken

from tfwatch.storage import leases, tasks
from tfwatch.storage.tables import TaskRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.keys import load_key
from tfwatch.watch.remote.wire import TaskResult
from tfwatch.watch.sealing import seal
from tfwatch.watch.views import TaskState
from tfwatch.watch.watcher import Watcher

# A result lasts this long, and so does a task that nobody asks after.
KEEP = timedelta(minutes=2)
# No process takes a task of this kind. It waits for a run, which may be far back in the queue.
RUN_ERROR, WAIT_FOR_RUN = "run error", timedelta(hours=6)

GONE = "The daemon no longer has this task: it was cancelled, or nobody asked after it in time. Ask again."
LOST = "The process that took this task has fallen silent. Check that it is running, and ask again."


class Task(msgspec.Struct, frozen=True):
    id: str
    kind: str
    workspace: str
    public_key: str
    request: str  # JSON.


@dataclass(frozen=True)
class TaskStore:
    watcher: Watcher

    def add(self, kind: str, workspace: str, public_key: str, request: str) -> Task:
        now = self.watcher.now()
        task = Task(secrets.token_hex(16), kind, workspace, public_key, request)
        with self.watcher.database.writing() as session:
            session.add(self._row(task, now, now + KEEP))
        return task

    def await_errors(self, workspaces: Iterable[str], public_key: str, since: datetime) -> dict[str, str]:
        """For each workspace, a task whose result is the whole error of the run that was asked for."""
        new = [Task(secrets.token_hex(16), RUN_ERROR, name, public_key, "") for name in workspaces]
        with self.watcher.database.writing() as session:
            session.add_all(self._row(task, since, since + WAIT_FOR_RUN) for task in new)
        return {task.workspace: task.id for task in new}

    def report_error(self, workspace: str, asked_at: datetime, detail: str) -> None:
        """To those who asked for this run."""
        with self.watcher.database.reading() as session:
            rows = tasks.waiting(session, [RUN_ERROR], self.watcher.now(), workspace)
        for task in filter(None, (self.read(row) for row in rows if row.created_at <= asked_at)):
            self.finish(task, TaskResult(detail=detail))

    def find(self, task_id: str) -> Task | None:
        with self.watcher.database.reading() as session:
            row = tasks.find(session, task_id, self.watcher.now())
        return self.read(row) if row else None

    def poll(self, task_id: str) -> TaskState:
        now = self.watcher.now()
        with self.watcher.database.writing() as session:
            if not (row := tasks.find(session, task_id, now)):
                raise NotFoundError(GONE)
            if row.result is not None:
                return TaskState(id=task_id, state="done", result=row.result)
            if row.heartbeat_at and row.heartbeat_at < now - leases.TERM:
                raise NotFoundError(LOST)
            tasks.extend(session, task_id, now + KEEP)
            return TaskState(id=task_id, state="running" if row.heartbeat_at else "waiting")

    def read(self, row: TaskRow) -> Task | None:
        """None if no daemon with this key made the row."""
        try:
            task = msgspec.json.decode(self._cipher.decrypt(row.request), type=Task)
        except (InvalidToken, ValueError):
            return None
        return task if task.id == row.id else None

    def finish(self, task: Task, result: TaskResult) -> None:
        sealed, now = seal(msgspec.json.encode(result), task.public_key), self.watcher.now()
        with self.watcher.database.writing() as session:
            tasks.finish(session, task.id, sealed, now, until=now + KEEP)

    def remove(self, *task_ids: str) -> None:
        with self.watcher.database.writing() as session:
            tasks.remove(session, task_ids)

    def remove_expired(self) -> None:
        with self.watcher.database.reading() as session:
            expired = tasks.expired(session, self.watcher.now())
        if expired:
            self.remove(*expired)

    def _row(self, task: Task, now: datetime, expires_at: datetime) -> TaskRow:
        return TaskRow(
            id=task.id,
            kind=task.kind,
            workspace=task.workspace,
            request=self._cipher.encrypt(msgspec.json.encode(task)).decode(),
            created_at=now,
            expires_at=expires_at,
        )

    @cached_property
    def _cipher(self) -> Fernet:
        key = load_key(self.watcher.home, shared=self.watcher.settings.workers)
        return Fernet(urlsafe_b64encode(hmac.digest(key, b"tfwatch task", "sha256")))
