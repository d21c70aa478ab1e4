"""What every use case needs: the settings, the home, the database and the time."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.settings import Settings
from tfwatch.config.stop import Stop
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.masking import Mask
from tfwatch.storage import facts, locks, masking
from tfwatch.storage.database import Database, Session
from tfwatch.watch.keys import load_key
from tfwatch.watch.masking import mask_history, with_masked_rules

if TYPE_CHECKING:
    from tfwatch.engine.planner import Planner


def build_planner(config: Config, home: Home, stop: Stop | None = None) -> "Planner":
    """No plan sees a credential that the config gives only to another workspace, or to a receiver."""
    from tfwatch.engine.planner import Planner  # Queries start no engine.

    return Planner(home, stop or threading.Event(), hidden=config.credentials)


@dataclass(frozen=True)
class Watcher:
    """A reload makes a new one, so that work in progress keeps the settings that it began with."""

    config: Config
    home: Home
    database: Database
    now: Callable[[], datetime]  # Runs are ordered by their times, so every machine needs one clock.

    @classmethod
    def open(cls, config: Config, home: Home) -> "Watcher":
        url = config.settings.database
        database = Database.open(url.get_secret_value() if url else None, home)
        watcher = cls(config, home, database, database.now)
        mask_history(database, watcher.mask)
        return watcher

    def __post_init__(self) -> None:
        object.__setattr__(self, "config", with_masked_rules(self.config, self.mask))

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @cached_property
    def fingerprinter(self) -> Fingerprinter:
        return Fingerprinter(load_key(self.home, shared=self.settings.workers))

    @property
    def mask(self) -> Mask:
        return Mask(lambda: self.fingerprinter)

    def adopt_key(self, session: Session) -> bool:
        """True if the database knew another. Among workers that is refused, or two would keep swapping it."""
        key_id = self.fingerprinter.key_id
        if facts.key_id(session) == key_id:
            return False
        locks.hold(session, "key")
        changed = facts.key_id(session) not in (None, key_id)
        if changed and self.settings.workers:
            raise UserError(
                "This fingerprint key is not the one that the database knows. Give every process the "
                "same TFWATCH_KEY. To change the key, run `tfwatch db rekey` with the new one."
            )
        if not changed:
            masking.mark_masked(session)  # The history is new.
        facts.set_key_id(session, key_id)
        return changed
