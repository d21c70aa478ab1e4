"""Where jobs wait to be run."""

import threading
from collections import OrderedDict, deque
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import NamedTuple, Protocol

from tfwatch.watch.runs.jobs import Job


class Backlog(NamedTuple):
    depth: int
    oldest_due: datetime | None


class Queue(Protocol):
    def put(self, *jobs: Job) -> None:
        """Never lets a workspace's scheduled jobs pile up."""

    def backlog(self) -> Backlog: ...

    def close(self) -> None: ...


class ThreadQueue:
    """First come, first served, so a workspace that always fails waits in line like any other."""

    def __init__(self, work: Callable[[Job], None], concurrency: Callable[[], int]) -> None:
        self._work, self._concurrency = work, concurrency
        self._changed = threading.Condition()
        self._waiting = OrderedDict[str, Job]()
        self._running: set[object] = set()  # The workspaces of jobs, and tasks.
        self._tasks = deque[Callable[[], None]]()
        self._closed = False

    def put(self, *jobs: Job) -> None:
        with self._changed:
            for job in jobs:
                name = job.workspace
                if job.requested:  # Someone is waiting for it, so it goes first.
                    self._waiting[name] = job.joined(self._waiting.get(name))
                    self._waiting.move_to_end(name, last=False)
                elif name not in self._running:
                    self._waiting.setdefault(name, job)
            self._start_what_fits()

    def put_task(self, task: Callable[[], None]) -> None:
        """It takes the next free slot, ahead of every job."""
        with self._changed:
            self._tasks.append(task)
            self._start_what_fits()

    def backlog(self) -> Backlog:
        with self._changed:
            return Backlog(len(self._waiting), min((job.due for job in self._waiting.values()), default=None))

    def close(self) -> None:
        """Start nothing more, and wait for what is running."""
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._running)

    def _start_what_fits(self) -> None:
        while not self._closed and len(self._running) < self._concurrency():
            if self._tasks:
                task = self._tasks.popleft()
                self._start(task, task, "task")
            elif name := next((name for name in self._waiting if name not in self._running), None):
                self._start(name, partial(self._work, self._waiting.pop(name)), f"run {name}")
            else:
                return

    def _start(self, key: object, work: Callable[[], None], name: str) -> None:
        threading.Thread(target=self._run, args=[key, work], name=name).start()
        self._running.add(key)

    def _run(self, key: object, work: Callable[[], None]) -> None:
        try:
            work()
        finally:
            with self._changed:
                self._running.remove(key)
                self._start_what_fits()
                self._changed.notify_all()
