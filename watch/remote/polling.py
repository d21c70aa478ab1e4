"""Ask a daemon again and again, and outlast its restart."""

import time
from collections.abc import Callable
from typing import TypeVar

from tfwatch.config.errors import UserError

T = TypeVar("T")

MIN_PAUSE_SECONDS, MAX_PAUSE_SECONDS = 0.2, 3.0
OUTAGE_SECONDS = 120


def persist(attempt: Callable[[], T], transient: type[UserError]) -> tuple[T, bool]:
    """The answer, and whether it took more than one try."""
    began, failed = time.monotonic(), False
    while True:
        try:
            return attempt(), failed
        except transient:
            if time.monotonic() - began > OUTAGE_SECONDS:
                raise
        failed = True
        pause(began)


def pause(since: float) -> None:
    time.sleep(min(MIN_PAUSE_SECONDS + (time.monotonic() - since) / 10, MAX_PAUSE_SECONDS))
