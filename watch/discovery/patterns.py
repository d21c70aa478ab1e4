"""`environments`: a workspace for each file that a pattern matches, with its options filled in."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from tfwatch.config import placeholders
from tfwatch.config.workspaces import Discovery, Workspace
from tfwatch.engine.inputs import backend_entries
from tfwatch.plans.var_files import is_automatic
from tfwatch.watch.discovery.environments import Environment, is_sample
from tfwatch.watch.discovery.folders import Folder

_ENV = "\0"  # Marks the place of {env} while the others are filled in. No file's name holds it.


def matches(entry: Discovery, folder: Folder) -> list[Environment]:
    """A file that the entry gives to every environment, such as common.tfvars, is not one itself."""
    if not entry.environments:
        return []
    shared = named_files(unmatched(entry, folder))
    return [
        Environment(name, match=match)
        for name, match in find(entry.environments, folder).items()
        if match not in shared and not (entry.git and _leaves_repository(entry.path / folder.path / match))
    ]


def find(pattern: str, folder: Folder) -> dict[str, Path]:
    """Each environment's name, and its match as a path from the root module."""
    marked = placeholders.fill(pattern, _of_folder(folder) | {"env": _ENV})
    found = {}
    for name in sorted(_names(folder.directory, marked)):
        match = Path(marked.replace(_ENV, name))
        is_loaded_anyway = len(match.parts) == 1 and is_automatic(match.name)
        if not (is_loaded_anyway or is_sample(name)) and _is_match(folder.directory / match):
            found[name] = match
    return found


def filled(entry: Discovery, folder: Folder, environment: Environment) -> Discovery:
    """With no match, what uses {env} or {match} is left out. A label can do with the environment's name."""
    if not entry.environments:
        return entry
    values = _of_folder(folder)
    if environment.match:
        values |= {"env": environment.name, "match": str(environment.match)}
    own = {option: _fill(getattr(entry, option), values) for option in placeholders.INPUTS}
    own["labels"] = _fill(entry.labels, values | ({"env": environment.name} if environment.name else {}))
    result = entry.model_copy(update=own)
    if environment.match:
        _check_files(entry, result)
    return result


def unmatched(entry: Discovery, folder: Folder) -> Discovery:
    return filled(entry, folder, Environment())


def doubt(entry: Discovery, folder: Folder, workspace: Workspace, matched: list[Environment]) -> str | None:
    """Why the pattern may not give this workspace what is meant."""
    if not entry.environments or folder.unit:
        return None
    if missing := missing_files(folder.directory, workspace):
        return f"there is no file {missing[0]}, so its plans will fail"
    is_configured = folder.code.backend_settings or folder.local_states or workspace.backend_config
    if not matched and folder.code.backends and entry.backend_config and not is_configured:
        return "`environments` matches nothing here, so its backend has no settings"
    return None


def named_files(options: Discovery | Workspace) -> list[Path]:
    return [*options.var_files, *(each for each in backend_entries(options) if isinstance(each, Path))]


def missing_files(directory: Path, workspace: Workspace) -> list[Path]:
    return [file for file in named_files(workspace) if not _exists(directory, file)]


def _of_folder(folder: Folder) -> dict[str, str]:
    return {"stack": folder.directory.name, "path": str(folder.path)}


def _fill(option: object, values: dict[str, str]) -> object:
    return placeholders.fill(placeholders.without(placeholders.KNOWN - values.keys(), option), values)


def _names(directory: Path, marked: str) -> Iterator[str]:
    """What {env} could be, going by the first name in the pattern that has it."""
    parts = PurePosixPath(marked).parts
    first = next(index for index, part in enumerate(parts) if _ENV in part)
    before, *rest = map(re.escape, parts[first].split(_ENV))
    name = re.compile(before + r"(?P<env>[^.].*)" + "(?P=env)".join(rest), re.DOTALL)
    with suppress(FileNotFoundError, NotADirectoryError):
        for entry in directory.joinpath(*parts[:first]).iterdir():
            if match := name.fullmatch(entry.name):
                yield match["env"]


def _is_match(path: Path) -> bool:
    """Any other error is raised: an environment that cannot be seen has not gone."""
    with suppress(FileNotFoundError, NotADirectoryError):
        return bool(path.lstat())
    return False


def _exists(directory: Path, file: Path) -> bool:
    return os.path.exists(directory / os.path.expanduser(file))  # noqa: PTH110, PTH111 - Path's raise


def _leaves_repository(path: Path) -> bool:
    return os.path.normpath(path).partition("/")[0] == ".."


def _check_files(written: Discovery, result: Discovery) -> None:
    """A name must not turn a file into a backend's setting, or into someone's home directory."""
    before, after = named_files(written), named_files(result)
    if len(before) != len(after):
        raise ValueError("the path of a backend file cannot hold '='")
    if any(
        str(new).startswith("~") > str(old).startswith("~") for old, new in zip(before, after, strict=True)
    ):
        raise ValueError("the path of a file cannot start with '~'")
