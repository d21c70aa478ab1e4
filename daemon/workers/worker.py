"""Wire a worker together, and take it apart again in the right order."""

import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import structlog
from fastapi import FastAPI

from tfwatch.daemon.backends import asking_backends
from tfwatch.daemon.http.probes import probes
from tfwatch.daemon.http.server import serving
from tfwatch.daemon.live import Live
from tfwatch.daemon.logs import configure_logs
from tfwatch.daemon.loops import repeating
from tfwatch.daemon.metrics.scrape import scrape_process
from tfwatch.daemon.signals import caught_signals, obey
from tfwatch.daemon.workers.queue import SharedQueue
from tfwatch.daemon.workers.slots import Slots
from tfwatch.storage.database import StorageError
from tfwatch.watch.watcher import Watcher

TICK_SECONDS = 1
SWEEP_EVERY = timedelta(hours=1)

log = structlog.get_logger()


def work_until_signalled(watcher: Watcher, labels: Mapping[str, str], listener: socket.socket | None) -> None:
    configure_logs()
    stop = threading.Event()
    with caught_signals() as caught, working(watcher, labels, listener, stop) as live:
        obey(caught, live, stop)
    log.info("stopped")


@contextmanager
def working(
    watcher: Watcher, labels: Mapping[str, str], listener: socket.socket | None, stop: threading.Event
) -> Iterator[Live]:
    live = Live(watcher, stop, labels)
    with watcher.database.writing() as session:
        watcher.adopt_key(session)
    live.clear_leftovers()
    slots = Slots(live, SharedQueue(watcher.database))
    with ExitStack() as stack:
        if listener:
            stack.enter_context(serving(_probes_only(live), listener))
        stack.callback(_hand_back, slots)
        # This loop outlasts `stop`, so that a worker that is draining never looks dead.
        stack.enter_context(
            repeating("taking jobs", slots.tick, TICK_SECONDS, threading.Event(), slots.pause)
        )
        stack.callback(slots.wait)
        stack.enter_context(repeating("upkeep", Chores(live).tick, TICK_SECONDS, stop))
        stack.enter_context(asking_backends(live, labels))
        stack.enter_context(repeating("write probe", live.recording.tick, TICK_SECONDS, stop))
        log.info("working", labels=dict(labels), config=watcher.config.file, database=str(watcher.database))
        yield live


class Chores:
    def __init__(self, live: Live) -> None:
        self._live = live
        self._count: int | None = None
        self._sweep_at = 0.0

    def tick(self) -> None:
        live = self._live
        live.refresh()
        if self._count != len(live.workspaces):
            self._count = len(live.workspaces)
            if self._count:
                log.info("taking jobs", workspaces=self._count)
            elif not live.estate.listed:  # Those come when their backends have answered.
                log.warning("no workspace is this worker's to plan; check --label and the config")
        if time.monotonic() >= self._sweep_at and not live.estate.problems:
            live.sweep()
            self._sweep_at = time.monotonic() + SWEEP_EVERY.total_seconds()


def _hand_back(slots: Slots) -> None:
    slots.wait()  # For a job that was taken just as the signal came.
    try:
        slots.tick()
    except StorageError as error:
        log.warning("jobs not handed back; `serve` will recover them", error=str(error))


def _probes_only(live: Live) -> FastAPI:
    """Findings are exported by `serve`, and a worker would only repeat them."""
    app = FastAPI(openapi_url=None)
    app.include_router(probes(live, scrape_process))
    return app
