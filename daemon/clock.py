"""Notice when the wall clock jumps."""

import time
from collections.abc import Callable
from datetime import datetime, timedelta

JUMP = timedelta(seconds=10)
# More than any correction or any suspended laptop explains.
LEAP = timedelta(days=7)


class Clock:
    def __init__(self, now: Callable[[], datetime]) -> None:
        self._now = now
        self._at_start = self._at_last_look = self._zero()

    def has_jumped(self) -> bool:
        """Since the last time that this was asked."""
        before, self._at_last_look = self._at_last_look, self._zero()
        return abs(self._at_last_look - before) > JUMP

    def has_leapt_ahead(self) -> bool:
        return self._zero() - self._at_start > LEAP

    def _zero(self) -> datetime:
        """Constant, for as long as the wall clock keeps pace with the monotonic one."""
        return self._now() - timedelta(seconds=time.monotonic())
