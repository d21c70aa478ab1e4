"""The var and backend files of a repository that count only if a workspace is given them."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from tfwatch.engine.git.local import repository_root
from tfwatch.engine.inputs import text_of
from tfwatch.plans.var_files import is_automatic
from tfwatch.watch.discovery.environments import NOT_DEPLOYED, VALUES, is_backend_file, is_sample
from tfwatch.watch.discovery.folders import Folder
from tfwatch.watch.discovery.roots import FOR_SHOW, find_roots

USUAL_NAME = re.compile(
    r"(dev|test|stag|stg|prod|prd|qa|uat|integration|sandbox|live)[a-z0-9]*", re.IGNORECASE
)
# Every backend is told where a state is by one of these.
STATE_SETTING = re.compile(
    r"^[ \t\ufeff]*(address|bucket|conn_str|container_name|key|organization|path|prefix"
    r"|schema_name|secret_suffix|storage_account_name|workspace_key_prefix|workspaces)[ \t]*[={]",
    re.MULTILINE,
)


@dataclass(frozen=True)
class SideFile:
    path: Path
    is_backend: bool
    root: Path | None  # The root module that it lies in, if any.
    names: frozenset[str]  # Of its folders in the repository, and those in its own name.


def repository_of(folder: Path) -> Path:
    """The top of the clone that holds it, or else itself. A home directory is too much to search."""
    top = repository_root(folder)
    return top if top and str(top) != os.environ.get("HOME") else folder


def side_files(folders: list[Folder]) -> list[SideFile]:
    """Not those of examples and shared modules, nor those that Terragrunt may choose by itself."""
    roots = {folder.directory for folder in find_roots(folders).found}
    units = [folder.directory for folder in folders if folder.unit]
    above_units = {parent for unit in units for parent in unit.parents}

    def below(folder: Folder, root: Path | None, is_wanted: bool) -> Iterator[SideFile]:
        if folder.directory in roots:
            root, is_wanted = folder.directory, not folder.unit
        elif folder.code.declares or folder.path.name.lower() in FOR_SHOW | NOT_DEPLOYED:
            root, is_wanted = None, False
        if is_wanted and (root or folder.directory not in above_units):
            yield from _in_folder(folder, root)
        for child in folder.children:
            yield from below(child, root, is_wanted)

    return list(below(folders[0], None, True))


def _in_folder(folder: Folder, root: Path | None) -> Iterator[SideFile]:
    for name in folder.files:
        path = folder.directory / name
        is_backend = _is_backend_file(path, path.relative_to(root) if root else folder.path / name)
        is_loaded_anyway = folder.directory == root and is_automatic(name)
        if (is_backend or name.endswith(VALUES)) and not (is_loaded_anyway or is_sample(name)):
            yield SideFile(path, is_backend, root, frozenset([*folder.path.parts, *_names_in(name)]))


def _names_in(file: str) -> Iterator[str]:
    """Of app-prod.eu.tfvars: app-prod.eu, app-prod, eu, app and prod."""
    words = file.split(".")[:-1]
    yield from (".".join(words[:count]) for count in range(1, len(words) + 1))
    for word in words:
        yield word
        for separator in "-_":
            for first, _, last in (word.partition(separator), word.rpartition(separator)):
                if last and (USUAL_NAME.fullmatch(first) or USUAL_NAME.fullmatch(last)):
                    yield from (first, last)


def _is_backend_file(file: Path, own_path: PurePath) -> bool:
    """Stacks, their var files and a web server's settings may all be called "backend"."""
    if not is_backend_file(own_path):
        return False
    return file.suffix in (".tfbackend", ".backend") or bool(STATE_SETTING.search(text_of(file)))
