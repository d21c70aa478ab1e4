"""The revision that a plan was made from, and what reached it from outside the repository."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfwatch.engine.git.local import repository_root
from tfwatch.engine.modules import is_moving
from tfwatch.plans.model import Change, Plan
from tfwatch.plans.revisions.asked import OUTSIDE, UNREADABLE, Input, digest, folds, gives, inputs
from tfwatch.plans.revisions.declarations import Parser
from tfwatch.plans.revisions.moves import Moves
from tfwatch.plans.revisions.naming import named
from tfwatch.plans.revisions.resolver import Budget, Given
from tfwatch.plans.revisions.revision import Fetched, Layout, Revision
from tfwatch.plans.revisions.tracer import Reply, RevisionTracer
from tfwatch.plans.revisions.unit import UnitRevision, WorkingCopy
from tfwatch.plans.snapshot import DOWNLOADS, Snapshot, is_module_file, join
from tfwatch.plans.tracing.budget import ExhaustedError
from tfwatch.plans.tracing.flows import Flow, certain_members
from tfwatch.plans.tracing.instances import Instances
from tfwatch.plans.values import ValuePath
from tfwatch.watch.history.files import PlannedFiles, Store

_EXACT_VERSION = re.compile(r"\s*=?\s*v?\d+\.\d+\.\d+[\w.+-]*\s*")


class Subject(NamedTuple):
    """A value, and what the plan's own source asks of it."""

    change: Change
    path: ValuePath
    answer: Reply | None  # None if that was too costly to work out.
    inputs: frozenset[Input]


class Planned:
    def __init__(
        self, plan: Plan, snapshot: Snapshot, store: Store, root: str, var_files: Sequence[Path]
    ) -> None:
        self.plan = plan
        self._unit = snapshot.unit
        parser = Parser(tofu_files=plan.tofu_files)
        given_files = (store.real(str(store.top / root / file.expanduser())) for file in var_files)
        layout = Layout(root, tuple(filter(None, given_files)))
        self.revision = _revision(snapshot, store, layout, parser)
        generated = _in_the_root(snapshot, self._unit.generated if self._unit else ())
        self._generated = {("", *names) for names in parser.directory(generated).texts}
        real_files = map(snapshot.real_file, self._unit.files if self._unit else ())
        self._is_tracked = all(file and join(root, file) in store.tip for file in real_files)
        self._given = Given(plan, Instances(plan), Budget(), _is_fixed)
        self._outside = list(self._outside_variables(plan))

    def is_generated(self, subject: Subject) -> bool:
        """Whether it may rest on what Terragrunt wrote, which no commit holds."""
        return not self._is_tracked or bool(subject.answer and subject.answer.reads & self._generated)

    def given(self, *, outside_values: bool) -> Given:
        """With `outside_values`, variables from outside are taken always to have been what they are now."""
        values = (self.plan.variables or {}) if outside_values else {}
        variables = {
            name: Flow(values[name]) if name in values else named("var", name, reads=OUTSIDE)
            for name in self._outside
        }
        return replace(self._given, variables=variables, budget=Budget())

    def subjects(self, values: Iterable[tuple[Change, ValuePath]]) -> Iterator[Subject]:
        filled, left_open = self.given(outside_values=True), self.given(outside_values=False)
        with_values, without = self._tracer(filled), self._tracer(left_open)
        for change, path in values:
            filled.budget.renew()
            left_open.budget.renew()
            try:
                answer = with_values.value(change, path)
                unfilled = without.value(change, path)
                yield Subject(change, path, answer, inputs([unfilled.asked, *unfilled.versions]))
            except ExhaustedError:
                yield Subject(change, path, None, frozenset([UNREADABLE]))

    def _tracer(self, given: Given) -> RevisionTracer:
        return RevisionTracer(self.revision, Moves(self.revision.declared), given)

    def _is_an_input(self, name: str) -> bool:
        """Then the files account for it, even where its value cannot be worked out from them."""
        if not (isinstance(self.revision, UnitRevision) and self._unit and self._is_tracked):
            return False
        return self._unit.surely_sets(name) and name in certain_members(self.revision.reader.inputs)

    def _outside_variables(self, plan: Plan) -> Iterator[str]:
        """Both sides are converted to the declared type, which the plan's own record of them is not."""
        values = plan.variables or {}
        from_files = self._tracer(self._given)
        from_plan = self._tracer(replace(self._given, variables={n: Flow(v) for n, v in values.items()}))

        def is_explained(name: str) -> bool:
            converted = from_files.variable(name)
            if folds(converted):
                return digest(converted) == digest(from_plan.variable(name))
            written = from_files.written_variable(name)  # The conversion is more than the tracer does.
            agrees = written is not None and gives(written, values[name])
            return agrees is True or (agrees is None and self._is_an_input(name))

        declared = (names[-1] for names in self.revision.declared[""].module.blocks if names[0] == "variable")
        return (name for name in declared if name not in values or not is_explained(name))


def _revision(snapshot: Snapshot, store: Store, layout: Layout, parser: Parser) -> Revision:
    if (unit := snapshot.unit) is None:
        files = PlannedFiles(store, {join(layout.root, path): text for path, text in snapshot.files.items()})
        return Revision(
            files, layout, dict(_fetched(snapshot, store, store.top / layout.root, parser)), parser
        )
    texts = snapshot.files | unit.files
    real = {join(layout.root, path): texts[file] for file in texts if (path := snapshot.real_file(file))}
    files = PlannedFiles(store, real)
    module = store.top / join(layout.root, unit.as_written(unit.module)) if unit.module else None
    module = module if module and repository_root(module) == store.top else None
    downloaded = () if module else snapshot.files.keys() - {*unit.own, *unit.generated}
    copy = WorkingCopy(unit, _in_the_root(snapshot, downloaded), _in_the_root(snapshot, unit.generated))
    return UnitRevision(files, layout, dict(_fetched(snapshot, store, module, parser)), parser, copy)


def _in_the_root(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, str]:
    return {path: snapshot.files[path] for path in paths if "/" not in path and is_module_file(path)}


def _fetched(
    snapshot: Snapshot, store: Store, root: Path | None, parser: Parser
) -> Iterator[tuple[str, Fetched]]:
    """The modules that were downloaded, or that lie in a submodule or beyond the repository.

    `root` is the root module's folder. With none, it is such a module itself, and so are all that it calls.
    """
    directories: dict[str, dict[str, str]] = {}
    for path, text in snapshot.files.items():
        directory, name = posixpath.split(path)
        if is_module_file(name):
            directories.setdefault(directory, {})[name] = text
    for key, directory in snapshot.modules.items():
        is_ours = (
            root and not directory.startswith(DOWNLOADS) and repository_root(root / directory) == store.top
        )
        if key and not is_ours:
            yield key, Fetched(directory, parser.directory(directories.get(directory, {})))


def _is_fixed(source: str, version: str) -> bool:
    """A range of versions or a branch brings new code without a commit."""
    is_registry = re.fullmatch(r"([\w.:-]+/)?[\w-]+/[\w-]+/[a-z0-9]+(//.*)?", source) is not None
    return not is_moving(source) and (not is_registry or _EXACT_VERSION.fullmatch(version) is not None)
