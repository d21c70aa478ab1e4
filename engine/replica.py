"""A copy of a root module and of all that it may read, in which a plan can write what it likes.

Each file keeps its absolute path below the copy's folder, so that `../` leads where it did. A link is
pointed at the copy of its target, so that none leads back to the original.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.command import GitCommand
from tfwatch.engine.git.export import lend_history
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.inputs import text_of
from tfwatch.engine.job import Copied, EngineJob
from tfwatch.engine.programs import UNIT_FILES, is_terragrunt
from tfwatch.engine.terragrunt.stacks import STACK_FILE
from tfwatch.plans.snapshot import DOWNLOADS, read_directory

MAX_FILES = 100_000
MAX_BYTES = 1 << 30
LEFT_OUT = (".git", ".terraform", ".terragrunt-cache")
VERSION_FILES = (".terraform-version", ".opentofu-version", ".tool-versions", "mise.toml", ".mise.toml")
TERRAGRUNT_ROOTS = (*UNIT_FILES, STACK_FILE, "root.hcl")

# The part of a path that is written out, if it starts by going up.
_UPWARDS = re.compile(r'(?:^|"|\$\{path\.(?:module|root|cwd)\}/)(?:\./)?(\.\./[^"$%*\n\0]*)', re.MULTILINE)
_UPWARDS_IN_UNIT = re.compile(r'(?:"|\}/)(?:\./)?(\.\.(?:/[^"$%*?\n\0]*|(?=")))')
_CALL = re.compile(r'\bsource"?\s*[=:]\s*"\.\./')  # It starts at its own module, and not at the root.


class TooLargeError(UserError):
    def __init__(self) -> None:
        super().__init__(
            f"The workspace and the paths that it names hold more than {MAX_FILES:,} files or "
            f"{MAX_BYTES >> 30} GiB, too much to copy for a trial. Pass --source with a fresh clone."
        )


@dataclass(frozen=True)
class Replica:
    folder: Path
    home: Path  # tfwatch's own, which may lie within the repository.

    def of(self, original: Path) -> Path:
        return self.folder / original.relative_to(original.anchor)

    def fill(self, job: EngineJob, *, whole: bool = False) -> None:
        """A script may read anything in the repository. Of a huge one, only what is named gets copied."""
        named, top = list(_named(job)), job.directory
        if is_terragrunt(job.runner.program):
            named += _named_by_unit(job.directory)
            top = next((each for each in reversed(top.parents) if _configures_terragrunt(each)), top)
        if repository := repository_root(job.directory):
            with suppress(RunFailed):  # There is no git.
                lend_history(GitCommand(job.runner.home, job.runner.stop), repository, self.of(repository))
        try:
            self.add([*named, repository or top])
        except TooLargeError:
            if whole:
                raise
            self.add(named)

    def moved(self, job: EngineJob) -> EngineJob:
        """The same job, in the copy."""
        source = job.copied or Copied(Path(job.directory.anchor), Path(job.directory.anchor))
        return replace(
            job,
            runner=replace(job.runner, cwd=self.of(job.directory)),
            inputs=replace(job.inputs, var_files=tuple(map(self._var_file, job.inputs.var_files))),
            copied=Copied(self.of(source.top), source.original),
        )

    def _var_file(self, file: Path) -> Path:
        """A relative path leads to the copy by itself."""
        copy = self.of(file.resolve())
        return copy if file.is_absolute() and copy.is_file() else file

    def add(self, originals: Iterable[Path]) -> None:
        for original in self._listing(originals):
            copy = self.of(original)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(copy):
                continue
            if original.is_symlink():
                copy.symlink_to(self.of(_target(original)))
            elif original.is_dir():
                copy.mkdir()
            else:
                with suppress(PermissionError, FileNotFoundError):  # A plan could not read it either.
                    shutil.copy2(original, copy)

    def _listing(self, originals: Iterable[Path]) -> list[Path]:
        """Made before anything is copied, so that too much is refused at little cost."""
        found: set[Path] = set()
        size, queue = 0, [_first_link(Path(os.path.normpath(path))) for path in originals]
        while queue:
            if (path := queue.pop()) in found:
                continue
            with suppress(OSError):
                if path.is_symlink():
                    queue.append(_target(path))
                elif path.is_dir():
                    queue += (e for e in path.iterdir() if e.name not in LEFT_OUT and e != self.home)
                elif path.is_file():
                    size += path.stat().st_size
                else:
                    continue
                found.add(path)
            if len(found) > MAX_FILES or size > MAX_BYTES:
                raise TooLargeError
        return sorted(found)


def _named(job: EngineJob) -> Iterator[Path]:
    """The root module, its local modules, and the inputs, state and other files that they point to."""
    root, snapshot = job.directory, read_directory(job.directory)
    yield from (root / module for module in snapshot.modules.values() if not module.startswith(DOWNLOADS))
    inputs = (*job.inputs.var_files, *job.inputs.backend_files)
    yield from (root / file for file in inputs if not file.is_absolute())
    yield from (folder / name for folder in root.parents for name in VERSION_FILES)
    yield from (root / path for path in _UPWARDS.findall(job.inputs.text))
    for file, text in snapshot.files.items():
        for found in () if file.startswith(DOWNLOADS) else _UPWARDS.finditer(_CALL.sub("", text)):
            yield ((root / file).parent if "path.module" in found[0] else root) / found[1]


def _named_by_unit(directory: Path) -> set[Path]:
    """Terragrunt's files at and above the unit, and the sources, dependencies and files that they lead to."""
    found, queue = set[Path](), [directory]
    while queue:
        if (folder := queue.pop()) in found:
            continue
        found.add(folder)
        for file in (file for each in (folder, *folder.parents) for file in each.glob("*.hcl")):
            targets = set(_upwards(file, folder))
            queue += filter(_configures_terragrunt, targets)
            found |= {file, *filterfalse(_configures_terragrunt, targets)}
    return found


def _upwards(file: Path, unit: Path) -> Iterator[Path]:
    """In an included file, a path starts there or at the unit. The wrong guess may lead far too high."""
    for written in _UPWARDS_IN_UNIT.findall(text_of(file)):
        for start in (file.parent, unit):
            target = _target(start / written.partition("//")[0])
            if file.parent == unit or target not in file.parent.parents:
                yield target


def _configures_terragrunt(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in TERRAGRUNT_ROOTS)


def _target(link: Path) -> Path:
    return Path(os.path.realpath(link))  # `resolve` raises on a loop.


def _first_link(path: Path) -> Path:
    """A path that leads through a link is copied by copying the link."""
    return next((parent for parent in reversed(path.parents) if _target(parent) != parent), path)
