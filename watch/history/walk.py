"""The revisions of a root module, newest first, made by undoing one commit after another."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tfwatch.engine.failures import FailureKind, RunFailed
from tfwatch.engine.git.history import Blob, GitHistory, LogEntry
from tfwatch.plans.history import Edit, Lacking
from tfwatch.plans.revisions.moves import Moves
from tfwatch.plans.revisions.revision import FILE, Layout, Part, Revision
from tfwatch.plans.snapshot import is_module_file
from tfwatch.plans.terragrunt.unit import UNIT_FILE
from tfwatch.watch.history.files import CommitFiles, Store

MAX_COMMITS = 250  # That touch the source.
MAX_DEPTH = 25_000  # Commits of any kind that are searched for them.


@dataclass
class Stage:
    """One revision, and the commit that made it of the next stage's."""

    revision: Revision
    moves: Moves
    edit: Edit | None = None  # None for the last, behind which nothing is known.
    changed: set[Part] = field(default_factory=set)
    skips: bool = False  # Commits with a syntax error lie between it and the next.


@dataclass(frozen=True)
class Walk:
    stages: list[Stage]
    end: Lacking  # Why nothing older is known, should a value need it.


class Walker:
    def __init__(self, git: GitHistory, store: Store, planned: Revision) -> None:
        self._git, self._store, self._planned = git, store, planned
        self._renames: dict[str, Mapping[str, str]] = {}

    def walk(self) -> Walk:
        """It holds only if nothing was added to the store's needs, in making it or in using it."""
        needs = self._store.needs
        entries, end = (
            self._git.log(needs.directories, needs.files, MAX_COMMITS, MAX_DEPTH),
            Lacking.WALK_LIMIT,
        )
        if entries and self._git.shallow and entries[-1].parent is None:
            entries, end = entries[:-1], Lacking.SHALLOW_CLONE  # It only seems to add every file.
        while lacking := self._read_texts(entries):
            entries, end = entries[: len(entries) // 4], lacking
        return Walk(list(self._stages(entries)), end)

    def _read_texts(self, entries: list[LogEntry]) -> Lacking | None:
        """Says why not, if there are too many commits to read: a partial clone lacks the older files."""
        texts = self._store.texts
        versions = (self._store.tip, *(entry.before for entry in entries))
        try:
            texts |= self._git.texts(
                {blob for each in versions for blob in self._wanted(each)} - texts.keys()
            )
        except RunFailed as failed:
            if not entries or failed.failure.kind is FailureKind.TIMEOUT:
                raise
            return Lacking.SHALLOW_CLONE if failed.failure.kind is FailureKind.SOURCE else Lacking.WALK_LIMIT
        return None

    def _wanted(self, blobs: Mapping[str, Blob | None]) -> Iterator[str]:
        needs = self._store.needs
        return (b.id for path, b in blobs.items() if b and (path in needs.texts or needs.is_source(path)))

    def _stages(self, entries: list[LogEntry]) -> Iterator[Stage]:
        needed = len(self._store.needs)
        undone: dict[str, Blob | None] = {}
        layout = self._planned.layout
        tip = self._planned.at(CommitFiles(self._store, {}), layout)
        stage = Stage(tip, Moves(tip.declared))
        for entry in entries:
            self._store.learn(entry.before)
            undone = undone | entry.before
            files = CommitFiles(self._store, undone)
            layout = self._layout_before(entry, layout, files)
            earlier = self._planned.at(files, layout)
            stage.edit = stage.edit or entry.edit
            stage.changed |= {(FILE, path) for path in entry.before}
            if earlier.unparsed_files - tip.unparsed_files:  # It could never be planned.
                stage.skips = True
                continue
            stage.changed |= stage.revision.differences(earlier)
            yield stage
            stage = Stage(earlier, Moves(earlier.declared, stage.moves))
            if len(self._store.needs) > needed and layout != tip.layout:
                break  # The log knows nothing of the old place yet.
        stage.edit = None
        yield stage

    def _layout_before(self, entry: LogEntry, layout: Layout, files: CommitFiles) -> Layout:
        """Follow the root module and its variable files to where they were before a commit moved them."""
        added = {path for path, blob in entry.before.items() if blob is None}
        own = [path for path in added if _directory(path) == layout.root and _makes_a_root(path)]
        root_is_new = own and not any(map(_makes_a_root, files.names(layout.root)))
        if entry.parent is None or not (root_is_new or added.intersection(layout.var_files)):
            return layout
        if entry.edit.id not in self._renames:
            self._renames[entry.edit.id] = self._git.renames(entry)
        renames = self._renames[entry.edit.id]
        places = Counter(_directory(renames[path]) for path in sorted(own) if path in renames)
        root = places.most_common(1)[0][0] if root_is_new and places else layout.root
        return Layout(root, tuple(renames.get(path, path) for path in layout.var_files))


def _directory(path: str) -> str:
    return posixpath.dirname(path) or "."


def _makes_a_root(path: str) -> bool:
    name = posixpath.basename(path)
    return is_module_file(name) or name == UNIT_FILE
