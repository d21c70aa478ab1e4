"""The other daemons on this home, whose workspaces are theirs to retire."""

import time
from contextlib import AbstractContextManager
from datetime import timedelta
from pathlib import Path

from tfwatch.config.errors import Stopped
from tfwatch.config.home import AT_ONCE, Home
from tfwatch.watch.watcher import Watcher

# A daemon that is away for less may only be restarting.
GONE_AFTER = timedelta(minutes=10)


def announced(watcher: Watcher) -> AbstractContextManager[None]:
    """Within the block, neighbours can tell that this config is being served."""
    return watcher.home.lock(_lock_name(str(watcher.config.file)), shared=True)


class Neighbours:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._away_since: dict[str, float] = {}

    def is_in_use(self, config_file: str) -> bool:
        try:
            with self._home.lock(_lock_name(config_file), AT_ONCE):
                away_since = self._away_since.setdefault(config_file, time.monotonic())
        except Stopped:
            self._away_since.pop(config_file, None)
            return True
        return Path(config_file).exists() and time.monotonic() - away_since < GONE_AFTER.total_seconds()


def _lock_name(config_file: str) -> str:
    return f"serve:{config_file}"
