"""A thread that repeats one step until tfwatch stops."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import structlog

from tfwatch.config.errors import Stopped, UserError

log = structlog.get_logger()


@contextmanager
def repeating(
    name: str,
    step: Callable[[], None],
    seconds: float,
    stop: threading.Event,
    pause: Callable[[float], object] | None = None,
) -> Iterator[None]:
    """It outlives any fault, and logs one that persists only once. Leaving the block sets `stop`.

    A `pause` of the caller's own may end before its seconds are up.
    """

    def loop() -> None:
        last_fault = None
        while not stop.is_set():
            try:
                step()
                last_fault = None
            except Stopped:
                return
            except Exception as error:
                if repr(error) != last_fault:
                    log.error(
                        f"{name} failed",
                        error=str(error),
                        exc_info=not isinstance(error, UserError | OSError),
                    )
                last_fault = repr(error)
            (pause or stop.wait)(seconds)

    thread = threading.Thread(target=loop, name=name)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
