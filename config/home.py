"""The directory that holds the database, the fingerprint key and every workspace's private data."""

import fcntl
import hashlib
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.stop import Stop

LOCK_POLL_SECONDS = 0.05
# As the `stop` of a lock, it means: try once, and do not wait.
AT_ONCE = threading.Event()
AT_ONCE.set()


def slug(name: str) -> str:
    """A stable file name for any text: readable at the front, unique at the back."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", name)[-40:].strip("-")
    digest = hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
    return f"{readable}-{digest}".lstrip("-")


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def at(cls, root: Path | None) -> "Home":
        import platformdirs

        return cls((root or platformdirs.user_data_path("tfwatch")).expanduser().absolute())

    @property
    def database(self) -> Path:
        return self.root / "tfwatch.db"

    def folder(self, *parts: str) -> Path:
        """A folder below the home, created if need be and private at every level."""
        path = self.root
        try:
            for part in ("", *parts):
                path /= part
                path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(
                f"Cannot create {path}: {error.strerror}. Point --home at a folder that you can write to."
            ) from None
        return path

    @contextmanager
    def lock(self, name: str, stop: Stop | None = None, *, shared: bool = False) -> Iterator[None]:
        """Hold a lock against every thread and process that uses this home. It dies with its holder.

        Waiting ends with `Stopped` once `stop` is set.
        """
        stop = stop or threading.Event()
        path = self.folder("locks") / slug(name)
        while True:
            with path.open("a") as file:
                if _take(file.fileno(), shared):
                    yield
                    return
            if stop.wait(LOCK_POLL_SECONDS):
                raise Stopped

    def remove_lock(self, name: str) -> None:
        """Only for its sole holder, as the last thing that it does under the lock."""
        (self.folder("locks") / slug(name)).unlink(missing_ok=True)


def _take(descriptor: int, shared: bool) -> bool:
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return os.fstat(descriptor).st_nlink > 0  # Its last holder may have removed it since it was opened.
