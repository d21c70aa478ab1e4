"""Hold a workspace against every other run of it, while it is planned and the plan is recorded."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.stop import Stop
from tfwatch.storage import findings, workspaces
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.lease import Lease, leased
from tfwatch.watch.watcher import Watcher


class RenamedError(UserError):
    def __init__(self, workspace: str) -> None:
        super().__init__(f"{workspace} was renamed while it waited to be planned. Scan again.")


@dataclass(frozen=True)
class Lock:
    row: WorkspaceRow  # As the last run left it.
    has_findings: bool
    lease: Lease | None
    shutdown: Stop

    @property
    def stop(self) -> Stop:
        """When to give up planning: at a shutdown, or before the lease can lapse."""
        return _ShutdownOrLapse(self.shutdown, self.lease) if self.lease else self.shutdown


@contextmanager
def locked(watcher: Watcher, workspace: str, shutdown: Stop) -> Iterator[Lock]:
    database = watcher.database
    with ExitStack() as stack:
        stack.enter_context(watcher.home.lock(f"workspace:{workspace}", shutdown))
        # Whoever shares a SQLite file shares the machine too, and the file lock is enough.
        lease = None if database.file else stack.enter_context(leased(watcher, workspace, shutdown))
        if shutdown.is_set():
            raise Stopped
        database.synchronise()
        with database.reading() as session:
            if not (row := workspaces.named(session, workspace)):
                raise RenamedError(workspace)
            has_findings = findings.any_open(session, row.id)
        yield Lock(row, has_findings, lease, shutdown)


@dataclass(frozen=True)
class _ShutdownOrLapse:
    shutdown: Stop
    lease: Lease

    def is_set(self) -> bool:
        return self.shutdown.is_set() or self.lease.is_lapsing()

    def wait(self, timeout: float) -> bool:
        return self.shutdown.wait(timeout) or self.lease.is_lapsing()
