"""Which workspaces a command means: by name, by glob, by directory, or by their row in the history."""

import shlex
import threading
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.fields import MAX_NAME_LENGTH, check_name
from tfwatch.config.home import Home, slug
from tfwatch.config.lists import in_a_line
from tfwatch.config.patterns import matches
from tfwatch.config.settings import Settings
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.engine.programs import is_root_module
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.discovery.resolve import resolve
from tfwatch.watch.errors import AmbiguousError, NotFoundError
from tfwatch.watch.lookup import suggest
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.backends import resolve_stored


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


def only_one(typed: str, found: list[Workspace]) -> Workspace:
    if len(found) > 1:
        names = in_a_line([each.name for each in found], 5)
        raise AmbiguousError(f"{typed} matches {names}. Name one workspace.")
    return found[0]


def unconfigured(target: str, defaults: Options, known: Sequence[WorkspaceRow]) -> Workspace:
    """A directory needs no config. It keeps the name that it was first given, wherever it is scanned from."""
    scanned = _scanned(known)
    by_name = {name: path for path, name in scanned.items() if path}
    directory = Path(target if Path(target).is_dir() else by_name.get(target, target)).resolve()
    if not directory.is_dir():
        if namesake := next((row for row in known if row.name == target), None):
            raise NotFoundError(not_planned_here(namesake))
        hint = suggest(target, [row.name for row in known if not row.retired])
        raise NotFoundError(f"{target} is neither a configured workspace nor a directory. {hint}".strip())
    if not is_root_module(directory):
        raise UserError(
            f"{directory} has no Terraform files. `tfwatch init DIR` finds the root modules below."
        )
    name = scanned.get(str(directory)) or _new_name(directory, {row.name for row in known})
    return Workspace(name=name, path=directory).inherit(defaults)


def not_planned_here(row: WorkspaceRow) -> str:
    """What to do about a workspace that the history has, and the config lacks."""
    name = shlex.quote(row.name)
    if row.origin == WorkspaceOrigin.PUSHED:
        return (
            f"tfwatch only receives plans of {row.name}, and cannot plan it. "
            f"Send one with `tfwatch ingest PLAN --workspace {name}`."
        )
    if row.origin == WorkspaceOrigin.DIRECTORY:
        return f"{row.name} is the folder {row.declared_in}. Scan it on a machine that has that folder."
    if not row.is_listed:
        return f"{row.name} is no longer watched. Put it back in {row.declared_in} to plan it."
    return f"{row.name} belongs to another config. Pass --config {shlex.quote(str(row.declared_in))}."


def scanned_as(watcher: Watcher, directory: Path) -> str | None:
    with watcher.database.reading() as session:
        return _scanned(workspaces.every(session)).get(str(directory.resolve()))


def local_estate(settings: Settings, home: Home) -> Sequence[Workspace]:
    """Less what is discovered in git, so that no repository is fetched."""
    local = settings.model_copy(
        update={"discover": tuple(each for each in settings.discover if not each.git)}
    )
    return resolve(local, Checkouts(home, threading.Event()), fresh_since=datetime.now(UTC)).workspaces


def configured_workspace(
    settings: Settings, home: Home, name: str | None, directory: Path | None
) -> Workspace | None:
    """By name, or else by its directory."""
    estate = local_estate(settings, home)
    if name is not None:
        return next((each for each in estate if each.name == name), None)
    found = [each for each in estate if directory and not each.git and each.path == directory.resolve()]
    if len(found) > 1:
        raise AmbiguousError(
            f"{directory} is planned as {', '.join(each.name for each in found)}. Choose one with -w."
        )
    return found[0] if found else None


def locate(
    watcher: Watcher, row: WorkspaceRow, source: Path | None, checkouts: Checkouts, since: datetime
) -> Workspace:
    """With `source`, a workspace keeps its settings and takes its code from there."""
    settings = watcher.settings
    problems: tuple[str, ...] = ()
    workspace = settings.workspace(row.name)
    if workspace is None and row.origin == WorkspaceOrigin.DISCOVERED:
        estate = resolve_stored(watcher, checkouts, fresh_since=since)
        workspace = next((each for each in estate.workspaces if each.name == row.name), None)
        problems = estate.problems
    if source:
        given = unconfigured(str(_folder(source)), settings.defaults, ())
        workspace = (workspace or given).model_copy(
            update={"name": row.name, "git": None, "path": given.path}
        )
    elif workspace is None and row.origin == WorkspaceOrigin.DIRECTORY and row.declared_in:
        workspace = unconfigured(str(_folder(Path(row.declared_in))), settings.defaults, [row])
    elif workspace is None:
        raise UserError("\n".join([_whereabouts(row), *problems]))
    roles.require_to_plan(watcher.config, [workspace])
    return workspace


def is_no_longer_found(watcher: Watcher, row: WorkspaceRow, checkouts: Checkouts) -> bool:
    """Whether this config discovered it once, and would not now. A daemon may take a minute to notice."""
    if row.origin != WorkspaceOrigin.DISCOVERED or row.declared_in != str(watcher.config.file):
        return False
    estate = resolve(watcher.settings, checkouts, fresh_since=ANY_TIME)
    return not estate.may_lack(row.name) and {row.name, row.former_name}.isdisjoint(
        each.name for each in estate.workspaces
    )


def _folder(path: Path) -> Path:
    if not path.is_dir():
        raise UserError(f"There is no folder at {path}. Give the root module's folder as --source.")
    return path


def _whereabouts(row: WorkspaceRow) -> str:
    if row.origin == WorkspaceOrigin.PUSHED:
        return (
            f"tfwatch only receives plans of {row.name}, and does not know where its code is. "
            "Pass --source DIR, on a machine that can plan it."
        )
    if row.origin == WorkspaceOrigin.HCP:
        return f"{row.name} is planned on HCP Terraform, and tfwatch only reads its runs."
    return f"This config has no workspace {row.name}. Pass --config {row.declared_in}, or --source DIR."


def _scanned(known: Sequence[WorkspaceRow]) -> dict[str | None, str]:
    return {row.declared_in: row.name for row in known if row.origin == WorkspaceOrigin.DIRECTORY}


def _new_name(directory: Path, taken: set[str]) -> str:
    here = Path.cwd()
    short = directory.relative_to(here).as_posix() if here in directory.parents else directory.name
    try:
        return check_name(str(directory)[-MAX_NAME_LENGTH:] if short in taken else short)
    except ValueError:
        return slug(str(directory))
