"""Wire the daemon together, and take it apart again in the right order."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

import structlog

from tfwatch.daemon.admin.runner import TaskRunner
from tfwatch.daemon.alarm import CHECK_EVERY, Alarm
from tfwatch.daemon.backends import asking_backends
from tfwatch.daemon.delivery import delivering
from tfwatch.daemon.http.app import create_app
from tfwatch.daemon.http.server import serving
from tfwatch.daemon.live import Live
from tfwatch.daemon.logs import configure_logs
from tfwatch.daemon.loops import repeating
from tfwatch.daemon.neighbours import announced
from tfwatch.daemon.queues import Queue, ThreadQueue
from tfwatch.daemon.scheduler import Scheduler
from tfwatch.daemon.signals import caught_signals, obey
from tfwatch.daemon.upkeep import Upkeep
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.watcher import Watcher

TICK_SECONDS = 1
LEAD_TICK_SECONDS = 5

log = structlog.get_logger()


def serve_until_signalled(watcher: Watcher, listener: socket.socket) -> None:
    configure_logs()
    stop = threading.Event()
    with caught_signals() as caught, running(watcher, listener, stop) as live:
        obey(caught, live, stop)
    log.info("stopped")


@contextmanager
def running(watcher: Watcher, listener: socket.socket, stop: threading.Event) -> Iterator[Live]:
    live = Live(watcher, stop)
    tasks = TaskRunner(live)

    def work(job: Job) -> None:
        if retry_at := live.execute(job):
            scheduler.retry(job.workspace, retry_at)

    def concurrency() -> int:
        """Or a shutdown would start each waiting job, only to interrupt it."""
        return 0 if stop.is_set() else live.watcher.settings.concurrency

    def tend_tasks() -> None:
        tasks.tick()
        while isinstance(queue, ThreadQueue) and (task := tasks.take()):
            queue.put_task(task)

    with ExitStack() as stack:
        stack.enter_context(announced(watcher))
        if watcher.settings.workers:
            queue, leads = stack.enter_context(_among_replicas(live.watcher))
        else:
            queue, leads = ThreadQueue(work, concurrency), lambda: True
        stack.callback(queue.close)
        scheduler = stack.enter_context(closing(Scheduler(queue.put, live.watcher.now)))
        upkeep = Upkeep(live, scheduler, queue, leads)
        upkeep.start()
        stack.enter_context(serving(create_app(live, queue, listener), listener))
        stack.enter_context(repeating("upkeep", upkeep.tick, TICK_SECONDS, stop))
        stack.enter_context(repeating("tasks", tend_tasks, TICK_SECONDS, stop))
        stack.enter_context(asking_backends(live, None if watcher.settings.workers else {}))
        stack.enter_context(delivering(live, stop))
        stack.enter_context(repeating("write probe", live.recording.tick, TICK_SECONDS, stop))
        stack.enter_context(repeating("alarm", Alarm(live).check, CHECK_EVERY.total_seconds(), stop))
        host, port, *_ = listener.getsockname()
        log.info("serving", host=host, port=port, config=watcher.config.file, database=str(watcher.database))
        yield live


@contextmanager
def _among_replicas(watcher: Watcher) -> Iterator[tuple[Queue, Callable[[], bool]]]:
    """The queue that they share, and whether this one leads."""
    # Procrastinate comes with the `postgres` extra.
    from tfwatch.daemon.workers.leader import Leader
    from tfwatch.daemon.workers.queue import SharedQueue

    queue = SharedQueue(watcher.database)
    with (
        closing(Leader(queue)) as lead,
        repeating("leading", lead.tick, LEAD_TICK_SECONDS, threading.Event()),
    ):
        yield queue, lambda: lead.is_ours
