"""Run until a signal says stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

import structlog

from tfwatch.config.waiting import next_in
from tfwatch.daemon.live import Live

log = structlog.get_logger()


@contextmanager
def caught_signals() -> Iterator[SimpleQueue[int]]:
    """A handler can interrupt the holder of any lock, and `SimpleQueue.put` is safe even then."""
    caught: SimpleQueue[int] = SimpleQueue()
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    earlier = {number: signal.signal(number, lambda number, _: caught.put(number)) for number in numbers}
    try:
        yield caught
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def obey(caught: SimpleQueue[int], live: Live, stop: threading.Event) -> None:
    """SIGHUP reloads the config. The others set `stop`, and return."""
    while (number := next_in(caught)) == signal.SIGHUP:
        live.reload_wanted = True
    log.info("stopping", signal=signal.Signals(number).name)
    stop.set()
