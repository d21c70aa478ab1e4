"""A scratch copy of one workspace, planned as it is and then with each patch that is tried."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.diagnose import Memory
from tfwatch.diagnosis.plan_masks import PlanMasks
from tfwatch.diagnosis.preview import Preview
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.engine.git.local import repository_root
from tfwatch.engine.planner import Planner
from tfwatch.engine.terragrunt.stacks import GENERATED
from tfwatch.engine.trial.planning import Trial, trial
from tfwatch.plans.capture import Commit
from tfwatch.plans.editing import Editor
from tfwatch.plans.feeds import Assignment, Feeds
from tfwatch.plans.nodes import as_text, members, name_of
from tfwatch.plans.snapshot import is_module_file
from tfwatch.plans.source import Source
from tfwatch.watch.watcher import Watcher

Tell = Callable[[str], None]


class FileEdit(NamedTuple):
    path: str  # As the diff names it.
    old: bytes
    new: bytes


@dataclass(frozen=True)
class Copier:
    """What the trials of one `fix` share."""

    watcher: Watcher
    planner: Planner
    checkouts: Checkouts
    began: datetime

    @contextmanager
    def copy(self, workspace: Workspace, memory: Memory, root: Path | None = None) -> Iterator["ScratchCopy"]:
        """Do not nest two: they may need the same locks."""
        with (
            self.checkouts.open(workspace, fresh_since=self.began) as tree,
            self.planner.job(workspace, tree.directory, tree.env) as job,
            trial(job) as tried,
        ):
            root = root or repository_root(job.directory) or job.directory
            yield ScratchCopy(self, tried, job.directory, root, tree.commit, memory)


class ScratchCopy:
    def __init__(
        self, copier: Copier, tried: Trial, directory: Path, root: Path, commit: Commit | None, memory: Memory
    ) -> None:
        """`directory` is the user's root module, and `root` is where a diff's paths start."""
        self.trial, self.directory, self.root, self.commit = tried, directory, root, commit
        watcher = copier.watcher
        baseline = tried.plan()  # A copy has paths of its own, so only its own plans can be compared.
        self.masks = PlanMasks(baseline.plan, memory, watcher.mask)
        self._judge = partial(
            Preview,
            memory=self.masks.memory,
            at=copier.began,
            fingerprinter=watcher.fingerprinter,
            recurrence=watcher.settings.recurrence,
        )
        self.before = self._judge(baseline)
        self._files: dict[str, Editor | None] = {}

    def file(self, name: str) -> Editor | None:
        """By its path from the root module. None if it is not the user's to patch."""
        if name not in self._files:
            path = self._in_diff(name)
            source = self.read(path) if path else None
            self._files[name] = Editor(path, source) if path and source is not None else None
        return self._files[name]

    def read(self, path: str) -> bytes | None:
        return self.trial.read(self._place(path))

    def edit(self, path: str, change: Callable[[bytes], bytes]) -> FileEdit:
        """A longer line can move what is aligned with it, so a file that passed `fmt` is formatted again."""
        old = self.read(path) or b""
        keeps_format = self.trial.formatted(path, old) == old
        return FileEdit(path, old, self.trial.formatted(path, change(old)) if keeps_format else change(old))

    def plan_with(self, edits: Sequence[FileEdit]) -> Preview:
        try:
            for path, _, new in edits:
                self.trial.write(self._place(path), new)
            capture = self.trial.plan()
        finally:
            for path, old, _ in edits:
                self.trial.write(self._place(path), old)
        if capture.serial != self.before.context.capture.serial:
            raise UserError("The state was written during the trial. Try again once that apply is over.")
        return self._judge(capture)

    @cached_property
    def source(self) -> Source:
        """Unlike a capture's, its spans fit the files even where those are not UTF-8."""
        context = self.before.context
        snapshot = context.tracer.source.snapshot
        mangled = (name for name, text in snapshot.files.items() if "\ufffd" in text and is_module_file(name))
        exact = {name: as_text(file.source) for name in mangled if (file := self.file(name))}
        return Source(replace(snapshot, files=snapshot.files | exact), tofu_files=context.plan.tofu_files)

    @cached_property
    def feeds(self) -> Feeds:
        assigned = {}
        for name, source in self.trial.var_files():
            for entry in members(Editor(name, source).root):
                assigned[name_of(entry)] = Assignment(name, entry.byte_range, name_of(entry))
        return Feeds(self.source, assigned)

    def _in_diff(self, name: str) -> str | None:
        snapshot = self.before.context.tracer.source.snapshot
        is_a_var_file = name not in snapshot.files and not (snapshot.unit and name in snapshot.unit.files)
        if (real := name if is_a_var_file else snapshot.real_file(name)) is None:
            return None
        file = (self.directory / real).resolve()
        # What a stack has generated is made anew for each plan.
        return None if GENERATED in file.parts else os.path.relpath(file, self.root)

    def _place(self, path: str) -> Path:
        return Path(os.path.normpath(self.root / path))
