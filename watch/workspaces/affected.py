"""Which workspaces a change to some files can affect, from the text alone. In doubt, a workspace is."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path

from tfwatch.config.workspaces import Workspace
from tfwatch.engine.inputs import backend_entries, strings
from tfwatch.engine.programs import UNIT_FILES, is_root_module
from tfwatch.engine.terragrunt.stacks import stack_of, unit_at
from tfwatch.plans.named_paths import (
    COMPUTED,
    MODULE,
    PARENT,
    ROOT,
    NamedPaths,
    mentioned_in,
    named_by_template,
    named_paths,
)
from tfwatch.plans.snapshot import LOCK_FILE, MAX_MODULES, is_local, is_module_file, read_files
from tfwatch.plans.var_files import is_automatic

_ONLY_IF_NAMED = (".tfvars", ".tfvars.json", ".tfbackend", ".backend", ".md")
# A version manager looks for these in every folder above.
_VERSION_FILES = (".terraform-version", ".opentofu-version", ".terragrunt-version", ".tool-versions")

_named_paths = lru_cache(maxsize=4096)(named_paths)  # Many workspaces call one module.


def affected(workspaces: Iterable[Workspace], files: Iterable[Path]) -> list[Workspace]:
    """Each workspace's `path` is its folder on this machine. The files need not exist."""
    edited = list(map(_EditedFile.at, files))
    return [each for each in workspaces if edited and any(map(_Reach(each).has, edited))]


def is_affected(workspace: Workspace, directory: Path, files: Iterable[Path]) -> bool:
    return bool(affected([workspace.model_copy(update={"path": directory})], files))


def unreached(workspaces: Iterable[Workspace], files: Iterable[Path]) -> list[Path]:
    """The files that affect none of them."""
    left = list(map(_EditedFile.at, files))
    for workspace in workspaces:
        left = list(filterfalse(_Reach(workspace).has, left)) if left else []
    return [each.path for each in left]


@dataclass(frozen=True)
class _EditedFile:
    """What is the same for every workspace is worked out once."""

    path: Path
    spellings: frozenset[str]  # A link counts where it is, and as what it leads to.
    places: frozenset[Path]  # Those, and every folder above them.
    owners: frozenset[Path]  # The folders that read it unasked, if they are modules.
    is_automatic: bool  # Only a root module does.
    is_code: bool
    folder: Path | None  # If it is one, as a submodule is.

    @classmethod
    def at(cls, path: Path) -> "_EditedFile":
        both = {_real(path.parent) / path.name, _real(path)}
        return cls(
            path=path,
            spellings=frozenset(map(str, both)),
            places=frozenset(place for each in both for place in (each, *each.parents)),
            owners=frozenset(owner for each in both for owner in _owners(each)),
            is_automatic=_is_automatic(path.name),
            is_code=_is_code(path.name),
            folder=_real(path) if path.is_dir() else None,
        )


class _Reach:
    """What one workspace's plan may read."""

    def __init__(self, workspace: Workspace) -> None:
        self._root = _real(workspace.path)
        self._modules: set[Path] = set()
        self._paths: set[Path] = set()  # Files, or folders with all that is in them.
        self._patterns: set[re.Pattern[str]] = set()
        self._unplaced: set[re.Pattern[str]] = set()  # The ends of paths that may start anywhere.
        self._is_unknown = False
        self._seen: set[Path] = set()
        self._queue = [self._root]
        self._add_settings(workspace)
        self._add_stack()
        while self._queue and not self._is_unknown:
            self._add_module(self._queue.pop())

    def has(self, file: _EditedFile) -> bool:
        modules = {self._root} if file.is_automatic else self._modules
        if self._is_unknown or self._paths & file.places or modules & file.owners:
            return True
        patterns = self._patterns if file.is_code else self._patterns | self._unplaced
        if any(pattern.fullmatch(path) for pattern in patterns for path in file.spellings):
            return True
        return bool(file.folder) and any(file.folder in path.parents for path in self._modules | self._paths)

    def _add_settings(self, workspace: Workspace) -> None:
        backend_files = [entry for entry in backend_entries(workspace) if isinstance(entry, Path)]
        for file in (*workspace.var_files, *backend_files, *filter(None, [workspace.env_file])):
            self._add_path(str(file), self._root, is_read=True)
        for text in strings([workspace.vars, workspace.env]):
            for path in mentioned_in(text):
                self._add_path(path, self._root, is_read=False)
        self._paths |= {folder / name for folder in self._above() for name in _VERSION_FILES}

    def _add_stack(self) -> None:
        """A unit that a stack generates is made of the stack's files and of its template."""
        if (unit := unit_at(self._root)) is None:
            self._is_unknown |= stack_of(self._root) is not None
            return
        for file in unit.stack_files:
            self._paths.add(file)
            named = _read(file)
            for path in named.read if named else ():
                self._add_path(path, file.parent, is_read=True)
        if unit.template:
            self._paths.add(unit.template)
            for file in unit.template.glob("*"):
                if _is_code(file.name):
                    self._add_file(file, self._root)

    def _add_module(self, folder: Path) -> None:
        if folder in self._modules:
            return
        self._modules.add(folder)
        self._is_unknown |= len(self._modules) > MAX_MODULES
        for file in _matches(f"{folder}/{COMPUTED}"):
            if file.is_symlink():
                self._paths.add(_real(file))
            if _is_code(file.name) or (folder == self._root and is_automatic(file.name)):
                self._add_file(file, folder)

    def _add_file(self, file: Path, folder: Path) -> None:
        if file in self._seen or not os.path.isfile(file):  # noqa: PTH113 - Path raises on a long name
            return
        self._seen.add(file)
        named = _read(file)
        if named is None:
            self._is_unknown = True
            return
        for source in named.sources:
            self._add_source(source, folder, is_terragrunt=not is_module_file(file.name))
        for path in named.read | named.mentioned:
            self._add_path(path, folder, is_read=path in named.read)

    def _add_source(self, source: str, folder: Path, *, is_terragrunt: bool) -> None:
        source = source.partition("?")[0].removeprefix("file://")
        if source.startswith(COMPUTED):
            self._patterns.add(re.compile(r".*\.(tf|tofu)(\.json)?", re.DOTALL))
            self._unplaced.add(_pattern(COMPUTED))
        elif is_local(source) or source.startswith(("/", ROOT, PARENT) + (".",) * is_terragrunt):
            for start in {folder, self._root} if is_terragrunt else {folder}:
                for path in self._placed(source if source[0] != "." else f"{start}/{source}", folder):
                    self._queue += map(_real, _matches(path))
                    if COMPUTED in path:
                        self._patterns.add(_pattern(path))

    def _add_path(self, written: str, folder: Path, *, is_read: bool) -> None:
        if written.startswith(COMPUTED):
            self._unplaced.add(_pattern(COMPUTED + written.rpartition("../")[2]))
            return
        for path in self._placed(written, folder):
            if COMPUTED in path:
                self._patterns.add(_pattern(path))
            else:
                self._paths |= {Path(path), _real(path)}
            for file in _matches(path):
                if is_read or file.suffix == ".hcl":
                    self._paths.add(_real(file))
                    self._add_file(file, file.parent if file.suffix == ".hcl" else folder)

    def _placed(self, written: str, folder: Path) -> set[str]:
        """Every absolute path that it could be. A relative one starts at the root module, or at its file."""
        starts = {MODULE: [folder], ROOT: [self._root], PARENT: self._above()}.get(written[:1])
        rest = re.sub(f"[{MODULE}{ROOT}{PARENT}]", COMPUTED, f".{written[1:]}" if starts else written)
        rest = os.path.expanduser(rest) if rest.startswith("~/") else rest  # noqa: PTH111 - Path's can raise
        return {os.path.normpath(start / rest) for start in starts or (self._root, folder)}

    def _above(self) -> list[Path]:
        """The root module's folder and those above it, to the top of its repository."""
        folders = [self._root, *self._root.parents]
        tops = (number for number, folder in enumerate(folders, 1) if (folder / ".git").is_dir())
        return folders[: next(tops, None)]


def _owners(file: Path) -> Iterator[Path]:
    """A provider can read any file below a module, so all count but those that are known to be another's."""
    if _is_code(file.name) or _is_automatic(file.name):
        yield file.parent
    elif not file.name.endswith(_ONLY_IF_NAMED):
        for folder in (file, *file.parents):
            yield folder
            with suppress(OSError):
                if is_root_module(folder):
                    return


def _is_automatic(name: str) -> bool:
    return name == LOCK_FILE or is_automatic(name)


def _read(file: Path) -> NamedPaths | None:
    text = read_files({file.name: file}).get(file.name)
    if is_module_file(file.name) or file.name.endswith((".hcl", ".hcl.json", ".tfvars", ".tfvars.json")):
        return None if text is None else _named_paths(file.name, text)
    return named_by_template(text or "")


def _is_code(name: str) -> bool:
    return is_module_file(name) or name in UNIT_FILES


def _pattern(path: str) -> re.Pattern[str]:
    """A computed part may hold slashes. Only the two ends are compared, so that matching is quick."""
    head, *tails = re.split(f"{COMPUTED}+", path)
    return re.compile(f"{re.escape(head)}.*{re.escape(tails[-1]) if tails else ''}(/.*)?", re.DOTALL)


def _matches(path: str) -> Iterator[Path]:
    if COMPUTED not in path:
        return iter([Path(path)])
    return map(Path, glob.iglob(re.sub(f"{COMPUTED}+", "*", glob.escape(path))))  # noqa: PTH207


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))
