"""Plan workspaces, and record what comes of it."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from tfwatch.config.errors import Stopped, UserError
from tfwatch.config.workspaces import Place, Workspace
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.planner import Planner
from tfwatch.plans.capture import Capture
from tfwatch.storage import findings, locks, workspaces
from tfwatch.storage.database import DatabaseAwayError
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch import duties, roster, targets
from tfwatch.watch.estate.resolve import Estate, resolve
from tfwatch.watch.recording import Attempt, record
from tfwatch.watch.service import Progress
from tfwatch.watch.turns import Turn
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher

# How long a finished plan waits for a database that is away.
PATIENCE_SECONDS = 120


class Scanner:
    """Thread-safe. Setting `stop` interrupts every plan in progress, and none of those is recorded."""

    def __init__(self, watcher: Watcher, stop: threading.Event) -> None:
        if watcher.settings.workers:  # Runs are ordered by their times, so every machine needs one clock.
            watcher = replace(watcher, now=watcher.database.now)
        self.watcher, self.stop = watcher, stop
        self._turns: dict[str, Turn] = {}
        self.planner = Planner(watcher.home, stop, hidden=watcher.config.credentials)
        self.checkouts = Checkouts(watcher.home, stop)

    def estate(self, fresh_since: datetime) -> Estate:
        return resolve(self.watcher.settings, self.checkouts, fresh_since=fresh_since)

    def scan(self, names: Sequence[str], after_apply: bool, progress: Progress) -> list[str]:
        """Plan these workspaces or directories, or all that are configured. Returns their names."""
        began = self.watcher.now()
        self.planner.clear_leftovers()
        estate = self.estate(began)
        chosen = self._choose(names, estate)
        duties.require_to_plan(self.watcher.config, chosen)
        progress.began(len(chosen), estate.warnings, estate.problems)

        def run(workspace: Workspace) -> tuple[RunView, str]:
            with self.exclusively(workspace) as row:
                attempt = self.attempt(workspace, row, began, after_apply)
                return self.record(attempt), attempt.detail

        with ThreadPoolExecutor(self.watcher.settings.concurrency) as pool:
            try:
                for future in as_completed([pool.submit(run, workspace) for workspace in chosen]):
                    progress.finished(*future.result())
            except BaseException:
                self.stop.set()
                raise
        if not names and not estate.problems:
            self.sweep(estate)
        return [workspace.name for workspace in chosen]

    @contextmanager
    def exclusively(self, workspace: Workspace) -> Iterator[WorkspaceRow]:
        """Keep every other run of the workspace waiting. Yields the workspace as the last one left it."""
        with self.watcher.home.lock(f"workspace:{workspace.name}", self.stop), self._turn(workspace.name):
            if self.stop.is_set():
                raise Stopped
            with self.watcher.database.reading() as session:
                (row,) = workspaces.every(session, only=[workspace.name])
            yield row

    def attempt(
        self, workspace: Workspace, row: WorkspaceRow, fresh_since: datetime, after_apply: bool
    ) -> Attempt:
        with self.watcher.database.reading() as session:
            needs_state = findings.any_open(session, row.id)
        at, started = self.watcher.now(), time.monotonic()
        outcome: Capture | Failure
        commit, detail = None, ""
        turn = self._turns.get(workspace.name)
        planner = Planner(self.watcher.home, turn, self.watcher.config.credentials) if turn else self.planner
        try:
            with self.checkouts.open(workspace, fresh_since=fresh_since) as tree:
                commit = tree.commit
                outcome = planner.plan(workspace, tree.directory, needs_state=needs_state, extra_env=tree.env)
                outcome = replace(outcome, commit=commit)
        except RunFailed as error:
            outcome, detail = error.failure, error.detail
        except (UserError, OSError) as error:
            advice = "Check the disk and the permissions of tfwatch's home, or run `tfwatch doctor`."
            outcome = Failure(FailureKind.OTHER, str(error), advice, passing=True)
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
        """Call while the workspace is held `exclusively`. It waits out a restart of the database."""

        def finish(row: WorkspaceRow) -> None:
            if turn := self._turns.get(row.name):
                turn.confirm(row)
            if amend:
                amend(row)

        # A commit can succeed and its answer be lost. The digest makes the next try find that run.
        attempt = replace(attempt, digest=attempt.digest or uuid.uuid4().hex)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return record(self.watcher, attempt, finish)
            except DatabaseAwayError:
                if time.monotonic() > deadline or self.stop.wait(1):
                    raise

    def sweep(self, estate: Estate) -> None:
        """Delete the private data of workspaces that are no longer watched, and providers that none uses."""
        with self.watcher.database.reading() as session:
            watched = [row for row in workspaces.every(session) if not row.retired]
        self.planner.sweep({row.name for row in watched})
        # Another config that shares the home has repositories of its own.
        if self.watcher.settings.workers or roster.is_sole(self.watcher, watched):
            places: tuple[Place, ...] = (*estate.workspaces, *self.watcher.settings.discover)
            self.checkouts.sweep(place.git for place in places if place.git)

    @contextmanager
    def _turn(self, name: str) -> Iterator[None]:
        """Whoever shares a SQLite file shares the machine too."""
        if self.watcher.database.file:
            yield
            return
        turn = self._turns[name] = Turn(self.watcher, name, self.stop)
        try:
            with turn.taken():
                self.watcher.database.synchronise()
                yield
        finally:
            del self._turns[name]

    def _choose(self, names: Sequence[str], estate: Estate) -> list[Workspace]:
        chosen: dict[str, Workspace] = {} if names else {each.name: each for each in estate.workspaces}
        with self.watcher.database.writing() as session:
            locks.hold(session, "roster")
            if self.watcher.config.file:
                roster.enrol_estate(self.watcher, session, estate, sole=False)
            for name in names:
                found = targets.configured(name, estate.workspaces)
                if not found:
                    found = [
                        targets.unconfigured(name, self.watcher.settings.defaults, workspaces.every(session))
                    ]
                    roster.enrol_directory(session, found[0])
                chosen |= {each.name: each for each in found}
        if not chosen:
            nothing = f"{self.watcher.config.file} has no workspace to plan. List some under `workspaces`."
            raise UserError("\n".join(estate.problems) or nothing)
        return list(chosen.values())
