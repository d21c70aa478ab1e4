"""Clear up after the workspaces that have gone."""

from tfwatch.config.workspaces import Place
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import facts, workspaces
from tfwatch.watch.discovery import listed
from tfwatch.watch.discovery.resolve import Estate
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces import sync


def sweep(watcher: Watcher, estate: Estate, checkouts: Checkouts) -> None:
    """Delete the private data of workspaces that are no longer watched, and providers that none uses."""
    if estate.problems:  # A search that went wrong proves nothing gone.
        return
    with watcher.database.reading() as session:
        watched = [row for row in workspaces.every(session) if not row.retired]
    build_planner(watcher.config, watcher.home).sweep({row.name for row in watched})
    # Another config that shares the home has repositories of its own.
    is_sole = sync.is_sole(watcher, watched)
    if watcher.settings.workers or is_sole:
        places: tuple[Place, ...] = (*estate.workspaces, *watcher.settings.discover)
        checkouts.sweep(place.git for place in places if place.git)
    if is_sole and not watcher.config.worker_labels:
        _sweep_workspace_lists(watcher, {root.key for root in estate.listed})


def _sweep_workspace_lists(watcher: Watcher, keys: set[str]) -> None:
    listed.sweep(watcher.home, keys)
    with watcher.database.reading() as session:
        gone = facts.workspace_lists(session).keys() - keys
    if gone:
        with watcher.database.writing() as session:
            facts.remove_workspace_lists(session, gone)
