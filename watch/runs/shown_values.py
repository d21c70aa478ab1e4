"""The `values` setting for a plan that was made elsewhere, of which only the workspace's name is known."""

from tfwatch.config.workspaces import Values
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.select import configured_workspace


def values_for(watcher: Watcher, row: WorkspaceRow) -> Values:
    """No repository is searched for it, so where entries that may have found it disagree, they are hidden."""
    settings, names = watcher.settings, [name for name in (row.name, row.former_name) if name]
    for name in names:
        if named := settings.workspace(name):
            return named.values
    entries = [entry for entry in settings.discover if any(name.startswith(entry.prefix) for name in names)]
    possible = {entry.values for entry in entries if entry.git}
    if row.origin != WorkspaceOrigin.DISCOVERED or not possible:
        possible.add(settings.defaults.values)
    answer: Values = "unmarked" if possible == {"unmarked"} else "hidden"
    if any(entry.values != answer for entry in entries if not entry.git):
        for name in names:
            if found := configured_workspace(settings, watcher.home, name, None):
                return found.values
        if row.origin == WorkspaceOrigin.DISCOVERED:  # Its folder cannot be read just now.
            return "hidden"
    return answer
