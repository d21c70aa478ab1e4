"""Slow work that many requests may ask for at once."""

import asyncio
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class SharedWork(Generic[T]):
    """Runs in one thread at a time. All who ask meanwhile share the next run, and hold no thread.

    They do not join the run in progress, which may have begun before something that they have just written.
    """

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._running = asyncio.Lock()
        self._next: asyncio.Task[T] | None = None

    async def result(self) -> T:
        self._next = self._next or asyncio.create_task(self._run())
        return await asyncio.shield(self._next)

    async def _run(self) -> T:
        async with self._running:
            self._next = None
            return await asyncio.to_thread(self._work)
