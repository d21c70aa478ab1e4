"""Whether this process can record runs. On a full disk it still reads as well as ever."""

import time
from datetime import timedelta

from tfwatch.storage import facts
from tfwatch.storage.database import Database, DatabaseAwayError, StorageError

PROBE_EVERY = timedelta(seconds=15)
# A lost run is queued again within two minutes, so a fault that lasts is seen again before this is up.
LOST_RUN_COUNTS_FOR = timedelta(minutes=5)


class RecordingHealth:
    """Both signs count: a probe may fit where a run does not, and the next run may be hours away."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._probe_at = 0.0
        self._probe_failed = False
        self._lost_run_until = 0.0

    @property
    def is_up(self) -> bool:
        return not self._probe_failed and time.monotonic() >= self._lost_run_until

    def run_recorded(self) -> None:
        self._lost_run_until = 0.0

    def run_lost(self, error: Exception) -> None:
        # The probe sees a server that is away, and sees at once when it is back.
        if isinstance(error, StorageError | OSError) and not isinstance(error, DatabaseAwayError):
            self._lost_run_until = time.monotonic() + LOST_RUN_COUNTS_FOR.total_seconds()

    def tick(self) -> None:
        """Try a write if it is time. One that fails raises, and is tried again at every tick."""
        if time.monotonic() < self._probe_at:
            return
        try:
            with self._database.writing() as session:
                facts.probe_write(session)
        except StorageError:
            self._probe_failed = True
            raise
        self._probe_failed, self._probe_at = False, time.monotonic() + PROBE_EVERY.total_seconds()
