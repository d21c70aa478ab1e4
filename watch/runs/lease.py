"""One run of a workspace at a time, among machines that share a database but not their file locks."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tfwatch.config.errors import Stopped, UserError
from tfwatch.storage import leases
from tfwatch.storage.database import StorageError
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.watcher import Watcher

ASK_EVERY_SECONDS = 1
RENEW_EVERY_SECONDS = 3
# A plan is interrupted this long before its turn would lapse, because it may take that long to stop.
WIND_DOWN_SECONDS = 14


class LeaseLostError(UserError):
    def __init__(self, workspace: str) -> None:
        super().__init__(
            f"The database was out of reach for so long that another machine may be planning {workspace}. "
            "This plan was dropped; check the connection, and plan again."
        )


class Lease(threading.Event):
    """It stands in for a plan's `stop`, and reads as set too once the turn is about to lapse.

    That takes no thread's help, since one that is waiting for the database could give none.
    """

    def __init__(self, watcher: Watcher, workspace: str, stop: threading.Event) -> None:
        super().__init__()
        self._database, self._workspace, self._stop = watcher.database, workspace, stop
        self._name = f"workspace:{workspace}"
        # The home holds it, and has a file lock for the rest. So a restart need not wait for its own turn.
        self._holder = f"{socket.gethostname()} {watcher.home.root} {watcher.home.folder().stat().st_ino}"
        self._safe_until = 0.0

    def is_set(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._safe_until

    def wait(self, timeout: float | None = None) -> bool:
        return self._stop.wait(timeout) or self.is_set()

    @contextmanager
    def taken(self) -> Iterator[None]:
        while not self._extend(afresh=True):
            if self._stop.wait(ASK_EVERY_SECONDS):
                raise Stopped
        over = threading.Event()
        keeper = threading.Thread(target=self._keep, args=[over], name=f"turn {self._workspace}")
        keeper.start()
        try:
            yield
        except Stopped:
            if self._stop.is_set():
                raise
            raise LeaseLostError(self._workspace) from None
        finally:
            over.set()
            keeper.join()

    def confirm(self, row: WorkspaceRow) -> None:
        """Call while recording: it refuses a run that another machine has taken over."""
        if not leases.renew_beside(row, self._name, self._holder):
            raise LeaseLostError(self._workspace)

    def _keep(self, over: threading.Event) -> None:
        while not over.wait(RENEW_EVERY_SECONDS):
            with suppress(StorageError):
                self._extend(afresh=False)
        with suppress(StorageError), self._database.writing() as session:  # Failing that, it lapses.
            leases.give_up(session, self._name, self._holder)

    def _extend(self, *, afresh: bool) -> bool:
        asked = time.monotonic()
        with self._database.writing() as session:
            held = (leases.take if afresh else leases.renew)(session, self._name, self._holder)
        self._safe_until = asked + leases.TERM.total_seconds() - WIND_DOWN_SECONDS if held else 0.0
        return held
