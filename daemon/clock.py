"""A wall clock that notices when it jumps."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

JUMP = timedelta(seconds=10)
# More than any correction or any suspended laptop explains.
LEAP = timedelta(days=7)


class Clock:
    """Every reading is checked, so no schedule can rest on a wrong time that came and went unnoticed."""

    def __init__(self, now: Callable[[], datetime]) -> None:
        self._now = now
        self._first_zero = self._last_zero = _zero(now())
        self._jumped = False

    def now(self) -> datetime:
        now = self._now()
        before, self._last_zero = self._last_zero, _zero(now)
        if abs(self._last_zero - before) > JUMP:
            self._jumped = True
        return now

    def has_jumped(self) -> bool:
        """Since the last time that this was asked."""
        self.now()
        jumped, self._jumped = self._jumped, False
        return jumped

    def is_leap_ahead(self, now: datetime) -> bool:
        return _zero(now) - self._first_zero > LEAP


def _zero(now: datetime) -> datetime:
    """Constant, for as long as the wall clock keeps pace with the monotonic one."""
    return now - timedelta(seconds=time.monotonic())
