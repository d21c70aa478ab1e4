"""One workspace, held against every other run of it while it is planned and the plan is recorded."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.capture import Capture
from tfwatch.storage import findings, workspaces
from tfwatch.storage.database import DatabaseAwayError
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.runs.lease import Lease
from tfwatch.watch.runs.record import Attempt, record
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher, build_planner

# How long a finished plan waits for a database that is away.
DATABASE_WAIT_SECONDS = 120


@dataclass(frozen=True)
class Held:
    watcher: Watcher
    workspace: Workspace
    row: WorkspaceRow  # As the last run left it.
    has_findings: bool
    stop: threading.Event
    turn: Lease | None

    def attempt(self, checkouts: Checkouts, fresh_since: datetime, after_apply: bool) -> Attempt:
        watcher, workspace = self.watcher, self.workspace
        planner = build_planner(watcher.config, watcher.home, self.turn or self.stop)
        at, started = watcher.now(), time.monotonic()
        outcome: Capture | Failure
        commit, detail = None, ""
        try:
            with checkouts.open(workspace, fresh_since=fresh_since) as tree:
                commit = tree.commit
                capture = planner.plan(
                    workspace, tree.directory, needs_state=self.has_findings, extra_env=tree.env
                )
                outcome = replace(capture, commit=commit)
        except RunFailed as error:
            outcome, detail = error.failure, error.detail
        except (UserError, OSError) as error:
            advice = "Check the disk and the permissions of tfwatch's home, or run `tfwatch doctor`."
            outcome = Failure(FailureKind.OTHER, str(error), advice, transient=True)
        return Attempt(
            workspace=workspace.name,
            at=at,
            outcome=outcome,
            commit=commit,
            seconds=time.monotonic() - started,
            after_apply=after_apply,
            detail=detail,
        )

    def record(self, attempt: Attempt, amend: Callable[[WorkspaceRow], None] | None = None) -> RunView:
        """It waits out a restart of the database."""

        def finish(row: WorkspaceRow) -> None:
            if self.turn:
                self.turn.confirm(row)
            if amend:
                amend(row)

        # A commit can succeed and its answer be lost. The digest makes the next try find that run.
        attempt = replace(attempt, digest=attempt.digest or uuid.uuid4().hex)
        deadline = time.monotonic() + DATABASE_WAIT_SECONDS
        while True:
            try:
                return record(self.watcher, attempt, finish)
            except DatabaseAwayError:
                if time.monotonic() > deadline or self.stop.wait(1):
                    raise


@contextmanager
def hold(watcher: Watcher, workspace: Workspace, stop: threading.Event) -> Iterator[Held]:
    database = watcher.database
    # Whoever shares a SQLite file shares the machine too, and the file lock is enough.
    turn = None if database.file else Lease(watcher, workspace.name, stop)
    with watcher.home.lock(f"workspace:{workspace.name}", stop), turn.taken() if turn else nullcontext():
        if stop.is_set():
            raise Stopped
        database.synchronise()
        with database.reading() as session:
            (row,) = workspaces.every(session, only=[workspace.name])
            has_findings = findings.any_open(session, row.id)
        yield Held(watcher, workspace, row, has_findings, stop, turn)
