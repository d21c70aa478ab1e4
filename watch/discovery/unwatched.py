"""What looks deployed, and is not planned. For `init` and `doctor`, which say it once for a whole estate."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from tfwatch.config.lists import in_a_line
from tfwatch.config.workspaces import Discovery, Git, Place, Workspace
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.watch.discovery import globs
from tfwatch.watch.discovery.folders import Folder, walk
from tfwatch.watch.discovery.hosted import is_fetched
from tfwatch.watch.discovery.patterns import named_files
from tfwatch.watch.discovery.side_files import SideFile, repository_of, side_files
from tfwatch.watch.phrases import count

MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Oversight:
    detail: str
    remedy: str


@dataclass
class _Unwatched:
    var_files: list[str] = field(default_factory=list)
    backend_files: list[str] = field(default_factory=list)
    only_default: list[str] = field(default_factory=list)


def unwatched(
    entries: Sequence[Discovery], workspaces: Sequence[Workspace], checkouts: Checkouts
) -> Iterator[Oversight]:
    """A repository that has never been fetched is passed over."""
    found = _Unwatched()
    for source, own in _by_source(entries, workspaces).items():
        if isinstance(source, Git) and not is_fetched(source, checkouts.home):
            continue
        place = Place(git=source) if isinstance(source, Git) else Place(path=source)
        with suppress(RunFailed), checkouts.browse(place, fresh_since=ANY_TIME) as top:
            searches = [entry for entry in entries if entry.git == own[0].git]
            _Source(top, searches, own, checkouts.home.root.resolve()).add_to(found)
    for kind, files in (("var file", found.var_files), ("backend file", found.backend_files)):
        if files:
            yield Oversight(
                f"no workspace uses {count(len(files), kind)}: {in_a_line(files, MAX_EXAMPLES)}",
                "Match them with `environments`, or name them in `var_files` or `backend_config`.",
            )
    if names := found.only_default:
        yield Oversight(
            f"only the default is planned of {count(len(names), 'root module')} whose code uses Terraform "
            f"workspaces: {in_a_line(names, MAX_EXAMPLES)}",
            "Find them with a `discover` entry that has `terraform_workspaces: true`.",
        )


def _by_source(
    entries: Sequence[Discovery], workspaces: Sequence[Workspace]
) -> dict[Git | Path, list[Workspace]]:
    searched = [entry.path for entry in entries if not entry.git]
    sources = defaultdict(list)
    for workspace in workspaces:
        top = min(filter(workspace.path.is_relative_to, searched), default=workspace.path)
        if workspace.git or os.path.isdir(top):  # noqa: PTH112 - Path's raises
            sources[workspace.git or repository_of(top)].append(workspace)
    return sources


class _Source:
    """One repository or folder. A place in git starts at `top`, and any other is absolute."""

    def __init__(self, top: Path, entries: list[Discovery], workspaces: list[Workspace], home: Path) -> None:
        self._top, self._entries = top, entries
        self._folders, _ = walk(top, skip=home)
        self._planned: defaultdict[Path, list[Workspace]] = defaultdict(list)
        for workspace in workspaces:
            self._planned[top / workspace.path].append(workspace)
        self._unplanned_names = {each.directory.name for each in self._folders if each.code.declares}
        self._unplanned_names -= {name for each in self._planned for name in each.parts}

    def add_to(self, found: _Unwatched) -> None:
        used = {os.path.realpath(file) for file in self._used_files()}
        for file in side_files(self._folders):
            if os.path.realpath(file.path) not in used and not self._is_left_out(file):
                files = found.backend_files if file.is_backend else found.var_files
                files.append(self._shown(file))
        found.only_default += (
            self._planned[each.directory][0].name for each in self._folders if self._lacks_workspaces(each)
        )

    def _used_files(self) -> Iterator[Path]:
        for directory, workspaces in self._planned.items():
            yield from directory.glob("*.auto.tfvars*")  # It may be a link to a shared file.
            yield from directory.glob("terraform.tfvars*")
            yield from (directory / file for workspace in workspaces for file in named_files(workspace))

    def _is_left_out(self, file: SideFile) -> bool:
        """On purpose: with its root module, or by `exclude`."""
        if file.root not in self._planned and (file.root or file.names & self._unplanned_names):
            return True
        searches = list(self._searches_of(file.path))
        is_excluded = any(
            globs.covers(pattern, path) for entry, path in searches for pattern in entry.exclude
        )
        if is_excluded and not any(
            globs.selects(entry.include, entry.exclude, path) for entry, path in searches
        ):
            return True
        environments = [
            each.rpartition(":")[2] for entry in self._entries for each in entry.exclude if ":" in each
        ]
        return any(fnmatchcase(name, pattern) for name in file.names for pattern in environments)

    def _lacks_workspaces(self, folder: Folder) -> bool:
        workspaces = self._planned.get(folder.directory)
        if not workspaces or folder.unit or folder.code.selects_by_tags or not folder.code.uses_workspaces:
            return False
        is_chosen = any(each.terraform_workspace or "TF_WORKSPACE" in each.env for each in workspaces)
        is_asked = any(
            entry.terraform_workspaces and globs.selects(entry.include, entry.exclude, path)
            for entry, path in self._searches_of(folder.directory)
        )
        may_have_more = folder.code.remote or set(folder.local_states) - {"default"}
        return bool(may_have_more) and not (is_chosen or is_asked)

    def _searches_of(self, path: Path) -> Iterator[tuple[Discovery, PurePosixPath]]:
        for entry in self._entries:
            if path.is_relative_to(start := self._top / entry.path):
                yield entry, PurePosixPath(path.relative_to(start))

    def _shown(self, file: SideFile) -> str:
        start = self._top.parent if file.root == self._top else self._top
        return file.path.relative_to(start).as_posix()
