"""Wait in the main thread without missing a signal."""

from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

T = TypeVar("T")

WAKE_EVERY_SECONDS = 0.5


def next_in(queue: SimpleQueue[T]) -> T:
    """Only the main thread runs handlers, and a signal that reaches another thread does not wake it."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=WAKE_EVERY_SECONDS)
