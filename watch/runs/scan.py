"""Find the workspaces, plan those that are asked for, and clear up after those that have gone."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from datetime import datetime

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Place, Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import locks, workspaces
from tfwatch.watch.discovery.resolve import Estate, resolve
from tfwatch.watch.runs.lock import hold
from tfwatch.watch.service import Progress
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces import select, sync


class Scanner:
    """Thread-safe. Setting `stop` interrupts every plan in progress, and none of those is recorded."""

    def __init__(self, watcher: Watcher, stop: threading.Event) -> None:
        self.watcher, self.stop = watcher, stop
        self.planner = build_planner(watcher.config, watcher.home, stop)
        self.checkouts = Checkouts(watcher.home, stop)

    def estate(self, fresh_since: datetime) -> Estate:
        return resolve(self.watcher.settings, self.checkouts, fresh_since=fresh_since)

    def scan(self, names: Sequence[str], after_apply: bool, progress: Progress) -> list[str]:
        """Plan these workspaces or directories, or all that are configured. Returns their names."""
        began = self.watcher.now()
        self.planner.clear_leftovers()
        estate = self.estate(began)
        chosen = self._choose(names, estate)
        roles.require_to_plan(self.watcher.config, chosen)
        progress.began(len(chosen), estate.warnings, estate.problems)

        def run(workspace: Workspace) -> tuple[RunView, str]:
            with hold(self.watcher, workspace, self.stop) as held:
                attempt = held.attempt(self.checkouts, began, after_apply)
                return held.record(attempt), attempt.detail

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

    def sweep(self, estate: Estate) -> None:
        """Delete the private data of workspaces that are no longer watched, and providers that none uses."""
        with self.watcher.database.reading() as session:
            watched = [row for row in workspaces.every(session) if not row.retired]
        self.planner.sweep({row.name for row in watched})
        # Another config that shares the home has repositories of its own.
        if self.watcher.settings.workers or sync.is_sole(self.watcher, watched):
            places: tuple[Place, ...] = (*estate.workspaces, *self.watcher.settings.discover)
            self.checkouts.sweep(place.git for place in places if place.git)

    def _choose(self, names: Sequence[str], estate: Estate) -> list[Workspace]:
        chosen: dict[str, Workspace] = {} if names else {each.name: each for each in estate.workspaces}
        with self.watcher.database.writing() as session:
            locks.hold(session, "roster")
            if self.watcher.config.file:
                sync.enrol_estate(self.watcher, session, estate, sole=False)
            for name in names:
                found = select.configured(name, estate.workspaces)
                if not found:
                    known = workspaces.every(session)
                    found = [select.unconfigured(name, self.watcher.settings.defaults, known)]
                    sync.enrol_directory(session, found[0])
                chosen |= {each.name: each for each in found}
        if not chosen:
            nothing = f"{self.watcher.config.file} has no workspace to plan. List some under `workspaces`."
            raise UserError("\n".join(estate.problems) or nothing)
        return list(chosen.values())
