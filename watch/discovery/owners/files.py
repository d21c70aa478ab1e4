"""Find the CODEOWNERS file that covers a root module, and label its workspaces."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tfwatch.config.lists import in_a_line
from tfwatch.config.workspaces import Discovery
from tfwatch.engine.git.local import repository_root, site_of
from tfwatch.engine.programs import UNIT_FILES
from tfwatch.plans.links import Forge
from tfwatch.watch.discovery.folders import Folder
from tfwatch.watch.discovery.owners.dialects import CodeOwners, guess_dialect, parse

LABEL = "owner"
MAX_BYTES = 3_000_000  # As on GitHub.
# Where each forge looks, in its order.
PLACES = {
    Forge.GITHUB: (".github", ".", "docs"),
    Forge.GITLAB: (".", "docs", ".gitlab"),
    Forge.GITEA: (".", "docs", ".gitea", ".forgejo"),
}


@dataclass(frozen=True)
class OwnersFile:
    top: Path  # Where its patterns start.
    path: Path  # From there.
    dialect: Forge | None  # None if only its text can tell.


def find_owners_file(directory: Path) -> OwnersFile | None:
    """That of the folder's repository. Outside one, as in a mounted copy, the nearest above it."""
    directory = directory.resolve()
    repository = repository_root(directory)
    for top in [repository] if repository else [directory, *directory.parents]:
        site = site_of(top) if repository else None
        host = site.forge if site and site.forge in PLACES else None
        # A mirror has the file where the original's forge wants it.
        for place in dict.fromkeys(place for each in [host, *PLACES] if each for place in PLACES[each]):
            if os.path.isfile(top / place / "CODEOWNERS"):  # noqa: PTH113 - Path's raises
                readers = [dialect for dialect in PLACES if place in PLACES[dialect]]
                return OwnersFile(top, Path(place, "CODEOWNERS"), readers[0] if len(readers) == 1 else host)
    return None


@dataclass
class Labeller:
    """For one search. It reads each file once."""

    problems: list[str] = field(default_factory=list)
    _skipped: list[str] = field(default_factory=list)
    _unowned: list[str] = field(default_factory=list)
    _read: dict[OwnersFile, CodeOwners] = field(default_factory=dict)

    def labelled(self, entry: Discovery, folder: Folder, name: str) -> Discovery:
        """The entry, as it applies to this root module."""
        if not entry.owners or LABEL in entry.labels:
            return entry
        if file := find_owners_file(folder.directory):
            if file not in self._read:
                self._read[file] = self._parse(file)
            path = folder.directory.resolve().relative_to(file.top)
            for main in _main_files(folder):
                if owner := self._read[file].owner((path / main).as_posix()):
                    return entry.model_copy(update={"labels": entry.labels | {LABEL: owner}})
        self._unowned.append(name)
        return entry

    @property
    def warnings(self) -> list[str]:
        if not self._unowned:
            return self._skipped
        why = "no CODEOWNERS rule gives one" if self._read else "no CODEOWNERS file was found"
        return [*self._skipped, f"no `{LABEL}` label for {in_a_line(self._unowned, 3)}: {why}"]

    def _parse(self, file: OwnersFile) -> CodeOwners:
        try:
            text = _text(file.top / file.path)
        except ValueError as error:
            self.problems.append(f"cannot read {file.path}: {error}; mend that, or turn `owners` off")
            return CodeOwners()
        dialect = file.dialect or guess_dialect(text)
        owners = parse(text, dialect)
        if owners.skipped:
            lines = in_a_line([f"{file.path}:{number}" for number in owners.skipped], 3)
            self._skipped.append(f"skipped {lines}: not valid in the {dialect} dialect")
        return owners


def _text(file: Path) -> str:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB")
    if b"\0" in data:
        raise ValueError("it is not UTF-8 text")
    return data.decode("utf-8-sig", errors="replace")


def _main_files(folder: Folder) -> list[str]:
    """Rules are about files. A main.tf need not exist to stand for the folder, and is better than the first
    file, which is often a backend.tf that a platform team owns everywhere.
    """
    units = [name for name in UNIT_FILES if name in folder.files]
    has_main = "main.tf" in folder.files
    return units[:1] or ["main.tf", *([] if has_main else folder.module_files[:1])]
