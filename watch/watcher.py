"""What every use case needs: the settings, the home, the database and the time."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.storage.database import Database
from tfwatch.watch.keys import load_key


def _now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Watcher:
    """A reload makes a new one, so that work in progress keeps the settings that it began with."""

    config: Config
    home: Home
    database: Database
    now: Callable[[], datetime] = _now

    @classmethod
    def open(cls, config: Config, home: Home) -> "Watcher":
        url = config.settings.database
        return cls(config, home, Database.open(url.get_secret_value() if url else None, home))

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @cached_property
    def fingerprinter(self) -> Fingerprinter:
        return Fingerprinter(load_key(self.home, shared=self.settings.workers))
