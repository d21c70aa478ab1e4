"""Which config a workspace belongs to, for a command that is run outside that config's folder."""

from collections.abc import Sequence
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.loader import load_config
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.errors import AmbiguousError
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import select


def config_of(watcher: Watcher, targets: Sequence[str]) -> Path | None:
    """The config that has all these names or folders, among those that the history knows.

    Planned without it, such a folder would lack its settings, and get a second history.
    """
    with watcher.database.reading() as session:
        known = [row for row in workspaces.every(session) if row.is_listed and row.is_configured]
    files = {target: _config_of(watcher, target, known) for target in targets}
    if len(set(files.values())) > 1:
        target, file = next((target, file) for target, file in files.items() if file)
        raise AmbiguousError(f"{target} belongs to {file}, and not all the others do. Scan it by itself.")
    return files.popitem()[1]


def _config_of(watcher: Watcher, target: str, known: Sequence[WorkspaceRow]) -> Path | None:
    by_name = next(iter(_files([row for row in known if row.name == target])), None)
    if not Path(target).is_dir():
        return by_name
    if select.scanned_as(watcher, Path(target)):
        return None
    by_folder = next((file for file in _files(known) if _plans(watcher, file, Path(target))), None)
    if by_name and not by_folder:
        raise AmbiguousError(
            f"{target} is a folder here, and a workspace of {by_name}, which plans it from elsewhere. "
            f"Pass that file as --config, or write ./{target} to give the folder a history of its own."
        )
    return by_folder


def _files(rows: Sequence[WorkspaceRow]) -> list[Path]:
    """Another machine's are not here."""
    files = {Path(row.declared_in) for row in rows if row.declared_in}
    return sorted(file for file in files if file.is_file())


def _plans(watcher: Watcher, file: Path, directory: Path) -> bool:
    try:
        settings = load_config(file, check_paths=False, needs=()).settings
    except UserError:  # Another project's broken config must not stop this scan.
        return False
    estate = select.local_estate(settings, watcher.home)
    return any(not each.git and each.path == directory.resolve() for each in estate)
