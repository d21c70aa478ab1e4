"""Which workspaces a `scan` means."""

from collections.abc import Sequence
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.config.fields import MAX_NAME_LENGTH, check_name
from tfwatch.config.home import slug
from tfwatch.config.patterns import matches
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.engine.programs import is_root_module
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import suggest
from tfwatch.watch.watcher import Watcher


def configured(target: str, estate: Sequence[Workspace]) -> list[Workspace]:
    """By name, else by a glob over names, else by the directory that they are in."""
    directory = Path(target).resolve()
    return (
        [each for each in estate if each.name == target]
        or [each for each in estate if matches(target, each.name)]
        or [each for each in estate if not each.git and each.path == directory]
        or [
            each
            for each in estate
            if not each.git and directory in each.path.parents and not is_root_module(directory)
        ]
    )


def unconfigured(target: str, defaults: Options, known: Sequence[WorkspaceRow]) -> Workspace:
    """A directory needs no config. It keeps the name that it was first given, wherever it is scanned from."""
    scanned = _scanned(known)
    by_name = {name: path for path, name in scanned.items() if path}
    directory = Path(target if Path(target).is_dir() else by_name.get(target, target)).resolve()
    if not directory.is_dir():
        hint = suggest(target, [row.name for row in known if not row.retired])
        raise NotFoundError(f"{target} is neither a configured workspace nor a directory. {hint}".strip())
    if not is_root_module(directory):
        raise UserError(
            f"{directory} has no Terraform files. `tfwatch init DIR` finds the root modules below."
        )
    name = scanned.get(str(directory)) or _new_name(directory, {row.name for row in known})
    return Workspace(name=name, path=directory).inherit(defaults)


def scanned_as(watcher: Watcher, directory: Path) -> str | None:
    with watcher.database.reading() as session:
        return _scanned(workspaces.every(session)).get(str(directory.resolve()))


def _scanned(known: Sequence[WorkspaceRow]) -> dict[str | None, str]:
    return {row.declared_in: row.name for row in known if row.origin == WorkspaceOrigin.DIRECTORY}


def _new_name(directory: Path, taken: set[str]) -> str:
    here = Path.cwd()
    short = directory.relative_to(here).as_posix() if here in directory.parents else directory.name
    try:
        return check_name(str(directory)[-MAX_NAME_LENGTH:] if short in taken else short)
    except ValueError:
        return slug(str(directory))
