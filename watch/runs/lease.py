"""One run of a workspace at a time, among machines that share a database but not their file locks."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.stop import Stop
from tfwatch.storage import leases
from tfwatch.storage.database import Session, StorageError
from tfwatch.watch.watcher import Watcher

ASK_EVERY_SECONDS = 1
RENEW_EVERY_SECONDS = 3
# A plan is interrupted this long before its lease would lapse, because it may take that long to stop.
WIND_DOWN_SECONDS = 14


class LeaseLostError(UserError):
    def __init__(self, workspace: str) -> None:
        super().__init__(
            f"The database was out of reach for so long that another machine may be planning {workspace}. "
            "This plan was dropped; check the connection, and plan again."
        )


class Lease:
    def __init__(self, watcher: Watcher, workspace: str) -> None:
        self._database, self._workspace = watcher.database, workspace
        self._name = f"workspace:{workspace}"
        # The home holds it, and has a file lock for the rest. So a restart need not wait for its own lease.
        self._holder = f"{socket.gethostname()} {watcher.home.root} {watcher.home.folder().stat().st_ino}"
        self._safe_until = 0.0

    def take(self) -> bool:
        """False while another machine holds it."""
        return self._extend(leases.take)

    def keep_until(self, over: threading.Event) -> None:
        while not over.wait(RENEW_EVERY_SECONDS):
            with suppress(StorageError):
                self._extend(leases.renew)
        with suppress(StorageError), self._database.writing() as session:  # Failing that, it lapses.
            leases.give_up(session, self._name, self._holder)

    def is_lapsing(self) -> bool:
        """By the clock alone, since a thread that is waiting for the database could raise no alarm."""
        return time.monotonic() > self._safe_until

    def confirm(self, session: Session) -> None:
        """Refuse a run that another machine has taken over. None can, until this transaction ends."""
        if not leases.renew(session, self._name, self._holder):
            raise LeaseLostError(self._workspace)

    def _extend(self, claim: Callable[[Session, str, str], bool]) -> bool:
        asked = time.monotonic()
        with self._database.writing() as session:
            is_ours = claim(session, self._name, self._holder)
        self._safe_until = asked + leases.TERM.total_seconds() - WIND_DOWN_SECONDS if is_ours else 0.0
        return is_ours


@contextmanager
def leased(watcher: Watcher, workspace: str, shutdown: Stop) -> Iterator[Lease]:
    """Wait for the lease, and renew it for the length of the block."""
    lease = Lease(watcher, workspace)
    while not lease.take():
        if shutdown.wait(ASK_EVERY_SECONDS):
            raise Stopped
    over = threading.Event()
    keeper = threading.Thread(target=lease.keep_until, args=[over], name=f"lease {workspace}")
    keeper.start()
    try:
        yield lease
    except Stopped:
        if shutdown.is_set():
            raise
        raise LeaseLostError(workspace) from None
    finally:
        over.set()
        keeper.join()
