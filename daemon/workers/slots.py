"""Keep a worker's slots filled from the queue.

Procrastinate's own worker would not do: it exits when the database restarts, sends no heartbeat while it
drains, and cannot change its queues or its concurrency at a reload.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog

from tfwatch.daemon.admin.runner import TaskRunner
from tfwatch.daemon.live import Live
from tfwatch.daemon.workers.queue import Claim, SharedQueue

# For a job that ended with no run recorded, so that a lasting fault does not spin.
PAUSE_AFTER_FAULT = timedelta(seconds=30)

log = structlog.get_logger()


@dataclass
class Slot:
    thread: threading.Thread
    retry_at: datetime | None = None
    has_ended: bool = False


class Slots:
    """One thread calls `tick`, and whatever fails there is tried again at the next."""

    def __init__(self, live: Live, queue: SharedQueue) -> None:
        self._live, self._queue = live, queue
        self._stop = live.stop
        self._worker_id: int | None = None
        self._slots: dict[int, Slot] = {}
        self._tasks = TaskRunner(live)
        self._task_threads: list[threading.Thread] = []
        self._freed = threading.Event()

    def tick(self) -> None:
        self._worker_id = self._queue.report_in(self._worker_id)
        self._settle(self._worker_id)
        self._tasks.tick()
        self._task_threads = [thread for thread in self._task_threads if thread.is_alive()]
        if not self._stop.is_set():
            self._fill(self._worker_id)

    def pause(self, seconds: float) -> None:
        """Between ticks. A slot that comes free is filled at once."""
        self._freed.wait(seconds)
        self._freed.clear()

    def wait(self) -> None:
        """Until no job is running."""
        for slot in list(self._slots.values()):
            slot.thread.join()
        for thread in self._task_threads:
            thread.join()

    def _settle(self, worker_id: int) -> None:
        """The queue's list counts, since a job may have been taken just as the connection broke."""
        ended = {number: slot for number, slot in self._slots.items() if slot.has_ended}
        for claim in self._queue.claims(worker_id):
            slot = ended.get(claim.id)
            if slot or claim.id not in self._slots:
                pause = PAUSE_AFTER_FAULT if slot and not self._stop.is_set() else timedelta()
                not_before = self._live.watcher.now() + pause
                if self._queue.settle(claim, retry_at=slot.retry_at if slot else None, not_before=not_before):
                    log.info("job handed back", workspace=claim.job.workspace)
        self._slots = {number: slot for number, slot in self._slots.items() if number not in ended}

    def _fill(self, worker_id: int) -> None:
        watcher = self._live.watcher
        with watcher.database.writing() as session:
            watcher.adopt_key(session)  # After `db rekey`, nothing planned here could be recorded.
        while not self._stop.is_set() and self._in_use < watcher.settings.concurrency:
            if task := self._tasks.take():  # Someone is waiting for it, so it goes first.
                self._start_task(task)
            elif claim := self._queue.take(worker_id, self._live.workspaces):
                self._start(claim)
            else:
                return

    @property
    def _in_use(self) -> int:
        return len(self._slots) + len(self._task_threads)

    def _start_task(self, task: Callable[[], None]) -> None:
        thread = threading.Thread(target=task, name="task")
        thread.start()
        self._task_threads.append(thread)

    def _start(self, claim: Claim) -> None:
        def work() -> None:
            try:
                slot.retry_at = self._live.execute(claim.job)
            finally:
                slot.has_ended = True
                self._freed.set()

        slot = Slot(threading.Thread(target=work, name=f"run {claim.job.workspace}"))
        slot.thread.start()
        self._slots[claim.id] = slot
