"""A repository's files as a commit has them, and as they were when the plan was made."""

import hashlib
import os
import posixpath
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tfwatch.engine.git.history import Blob
from tfwatch.plans.snapshot import LOCK_FILE, is_module_file, read_files

_EDITED = "edited"


@dataclass
class Needs:
    """All that has been asked for, so that git can be asked about just that."""

    directories: set[str] = field(default_factory=set)
    files: set[str] = field(default_factory=set)  # Others than the directories' source files.
    texts: set[str] = field(default_factory=set)  # Those of them whose content is read.

    def __len__(self) -> int:
        return len(self.directories) + len(self.files) + len(self.texts)

    def is_source(self, path: str) -> bool:
        directory, name = _split(path)
        is_source = is_module_file(name) or name == LOCK_FILE or name.endswith((".tfvars", ".tfvars.json"))
        return is_source and directory in self.directories

    def add(self, path: str, *, text: bool) -> None:
        if not self.is_source(path):
            self.files.add(path)
            self.texts |= {path} if text else set()


class Store:
    """What all revisions share."""

    def __init__(self, top: Path, tip: Mapping[str, Blob]) -> None:
        self.top, self.tip = top, tip
        self.needs = Needs()
        self.texts: dict[str, str] = {}  # By blob.
        self.names: dict[str, set[str]] = defaultdict(set)  # All that any revision has, by directory.
        self.real = cache(self._real)
        self.learn(tip)

    def learn(self, paths: Mapping[str, object]) -> None:
        for directory, name in map(_split, paths):
            self.names[directory].add(name)

    def _real(self, path: str) -> str | None:
        """Where a path leads, if that is in the repository. Links are taken to have led there always."""
        try:
            return Path(os.path.realpath(self.top / path)).relative_to(self.top).as_posix()
        except ValueError:
            return None


@dataclass(frozen=True)
class CommitFiles:
    store: Store
    changed: Mapping[str, Blob | None]  # Where it differs from the tip.

    def names(self, directory: str) -> list[str]:
        if (real := self.store.real(directory)) is None:
            return []
        self.store.needs.directories.add(real)
        return [name for name in self.store.names[real] if self._at(_join(real, name))]

    def text(self, path: str) -> str | None:
        blob = self._find(path, text=True)
        return self.store.texts.get(blob.id) if blob else None

    def version(self, path: str) -> str | None:
        blob = self._find(path, text=False)
        return blob.id if blob else None

    def real(self, path: str) -> str | None:
        return self.store.real(path)

    def _find(self, path: str, *, text: bool) -> Blob | None:
        directory, name = _split(path)
        if (real := self.store.real(directory)) is None:
            return None
        found: str | None = _join(real, name)
        for _ in range(2):  # The path, then where it leads.
            if found is None or "\0" in found:
                break
            self.store.needs.add(found, text=text)
            if not (blob := self._at(found)) or not blob.is_link:
                return blob
            found = self.store.real(found)
        return None

    def _at(self, path: str) -> Blob | None:
        return self.changed[path] if path in self.changed else self.store.tip.get(path)


class PlannedFiles:
    """The plan's source, and beside it what is on the disk of the files that git tracks."""

    def __init__(self, store: Store, source: Mapping[str, str]) -> None:
        self._top, self._source = store.top, source
        self._tip = CommitFiles(store, {})
        self._names = defaultdict(list)
        for directory, name in map(_split, source):
            self._names[directory].append(name)
        self._versions = cache(self._version)

    def names(self, directory: str) -> list[str]:
        others = (name for name in self._tip.names(directory) if not is_module_file(name))
        return list({*self._names[directory], *others})

    def text(self, path: str) -> str | None:
        self._tip.text(path)  # Every commit will be asked for it too.
        return self._source[path] if path in self._source else read_files({path: self._top / path}).get(path)

    def real(self, path: str) -> str | None:
        return self._tip.real(path)

    def version(self, path: str) -> str | None:
        return self._versions(path)

    def _version(self, path: str) -> str | None:
        if (committed := self._tip.version(path)) is None:
            return None
        try:
            content = (self._top / path).read_bytes()
        except OSError:
            return _EDITED
        algorithm = "sha1" if len(committed) == 40 else "sha256"
        for each in (content, content.replace(b"\r\n", b"\n")):  # Git may have converted the line endings.
            stored = b"blob %d\0%b" % (len(each), each)
            if hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest() == committed:
                return committed
        return _EDITED


def _split(path: str) -> tuple[str, str]:
    directory, name = posixpath.split(path)
    return directory or ".", name


def _join(directory: str, name: str) -> str:
    return name if directory == "." else f"{directory}/{name}"
