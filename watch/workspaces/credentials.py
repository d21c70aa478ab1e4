"""The credentials that a config names, for a command that must work even where the config does not load."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import BaseModel, ValidationError

from tfwatch.config.document import MAX_BYTES, KeyPath, UnreadableError, read_document
from tfwatch.config.fields import Texts
from tfwatch.config.home import Home
from tfwatch.config.loader import CREDENTIAL_KEYS
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.identity import repository_id
from tfwatch.engine.git.local import repository_ids
from tfwatch.watch.discovery.globs import selects


class _Search(BaseModel):
    """A `discover` entry as it is written, as far as it says which workspaces are its own."""

    git: dict[str, Any] | None = None
    path: Path = Path()
    prefix: str = ""
    include: Texts = ()
    exclude: Texts = ()

    def could_name(self, workspace: str, directory: Path) -> bool:
        """A name is the prefix, the folder and the environment. The top folder takes its own name."""
        if not workspace.startswith(self.prefix):
            return False
        folder = PurePosixPath(workspace.removeprefix(self.prefix).partition(":")[0])
        is_top = str(folder) == (self.path.name or PurePosixPath(self.url).name.removesuffix(".git"))
        if not (is_top or directory.as_posix().endswith(f"/{folder}")):
            return False
        return selects(self.include, self.exclude, folder)

    def holds(self, directory: Path, config_folder: Path, home: Home) -> bool:
        if not self.git:
            return directory.is_relative_to((config_folder / self.path.expanduser()).resolve())
        is_below_path = not self.path.name or f"/{self.path}/" in f"{directory}/"
        with suppress(RunFailed):
            return is_below_path and repository_id(self.url) in repository_ids(directory, home)
        return False

    @property
    def url(self) -> str:
        return str((self.git or {}).get("url", ""))


def credentials_of_others(file: Path, workspace: str, directory: Path, home: Home) -> frozenset[str]:
    """The variables that the config gives to receivers and other workspaces, and not also to this one.

    `directory` is where the workspace was planned, which tells whose it is if it was discovered.
    """
    try:
        with file.open("rb") as stream:
            document = read_document(stream.read(MAX_BYTES + 1), {})
    except (OSError, UnreadableError):
        return frozenset()
    named = [key for key, entry in _entries(document.data, "workspaces") if entry.get("name") == workspace]
    entries = named or _discovered_by(document.data, file.parent, workspace, directory.resolve(), home)
    references = [(path, name) for path, name in document.references if CREDENTIAL_KEYS.intersection(path)]
    own = {
        name
        for path, name in references
        if (path[0] == "defaults" or path[:2] in entries) and "git" not in path
    }
    return frozenset(name for _, name in references) - own


def _discovered_by(
    data: object, config_folder: Path, workspace: str, directory: Path, home: Home
) -> list[KeyPath]:
    """No repository is searched. A pipeline's clone need not be where the config says, so the name leads."""
    searches = {}
    for key, entry in _entries(data, "discover"):
        with suppress(ValidationError):
            if (search := _Search.model_validate(entry)).could_name(workspace, directory):
                searches[key] = search
    if len(searches) == 1:
        return list(searches)
    return [key for key, search in searches.items() if search.holds(directory, config_folder, home)]


def _entries(data: object, section: str) -> Iterator[tuple[KeyPath, dict[str, object]]]:
    entries = data.get(section) if isinstance(data, dict) else None
    for index, entry in enumerate(entries if isinstance(entries, list) else []):
        if isinstance(entry, dict):
            yield (section, index), entry
