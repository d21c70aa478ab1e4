"""Clear up after the workspaces that have gone."""

from tfwatch.config.workspaces import Place
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import workspaces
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
    if watcher.settings.workers or sync.is_sole(watcher, watched):
        places: tuple[Place, ...] = (*estate.workspaces, *watcher.settings.discover)
        checkouts.sweep(place.git for place in places if place.git)
