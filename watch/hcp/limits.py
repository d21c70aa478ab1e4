"""Stay within the API's rate limits, which count every request that is made with one user's tokens."""

import threading
import time
from collections import deque
from collections.abc import Callable
from functools import cache

from pydantic import SecretStr

REQUESTS = 30
# Requests that were sent a second apart may arrive closer together.
MARGIN = 1.1


class RateLimit:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds * MARGIN
        self._sent = deque[float](maxlen=REQUESTS)
        self.closed_until = 0.0

    def opens_at(self) -> float:
        is_full = len(self._sent) == REQUESTS
        return max(self.closed_until, self._sent[0] + self._seconds if is_full else 0.0)

    def count(self, now: float) -> None:
        self._sent.append(now)


class RateLimits:
    """30 requests a second, of which 30 a minute may be for a list of runs."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self._lock = threading.Lock()
        self._any, self._run_lists = RateLimit(1), RateLimit(60)

    def take(self, *, lists_runs: bool) -> float:
        """Zero if a request may go now, and is counted. Otherwise the seconds until it is worth asking."""
        limits = (self._any, self._run_lists) if lists_runs else (self._any,)
        with self._lock:
            now = self.clock()
            wait = max(limit.opens_at() for limit in limits) - now
            if wait > 0:
                return wait
            for limit in limits:
                limit.count(now)
            return 0

    def refused(self, seconds: float, *, lists_runs: bool) -> None:
        """After a 429: others use the same allowance, in other processes or with other tokens."""
        limit = self._run_lists if lists_runs else self._any
        with self._lock:
            limit.closed_until = max(limit.closed_until, self.clock() + seconds)


@cache
def limits_of(hostname: str, token: SecretStr) -> RateLimits:
    """Shared by every thread, and kept across reloads."""
    return RateLimits()
