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
from tfwatch.plans.snapshot import DOWNLOADS, Snapshot, is_module_file, join
from tfwatch.plans.tracing.budget import ExhaustedError
from tfwatch.plans.tracing.flows import Flow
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
        # Terragrunt copies its source from elsewhere, and writes files beside it.
        self.is_generated = (store.top / root / "terragrunt.hcl").is_file()
        parser = Parser(tofu_files=plan.tofu_files)
        given_files = (store.real(str(store.top / root / file.expanduser())) for file in var_files)
        self.revision = Revision(
            PlannedFiles(store, {join(root, path): text for path, text in snapshot.files.items()}),
            Layout(root, tuple(filter(None, given_files))),
            dict(_fetched(snapshot, store, root, parser)),
            parser,
        )
        self._given = Given(plan, Instances(plan), Budget(), _is_fixed)
        self._outside = list(self._outside_variables(plan))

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
            return written is not None and gives(written, values[name]) is True

        declared = (names[-1] for names in self.revision.declared[""].module.blocks if names[0] == "variable")
        return (name for name in declared if name not in values or not is_explained(name))


def _fetched(snapshot: Snapshot, store: Store, root: str, parser: Parser) -> Iterator[tuple[str, Fetched]]:
    """The modules that were downloaded, or that lie in a submodule or beyond the repository."""
    directories: dict[str, dict[str, str]] = {}
    for path, text in snapshot.files.items():
        directory, name = posixpath.split(path)
        if is_module_file(name):
            directories.setdefault(directory, {})[name] = text
    for key, directory in snapshot.modules.items():
        if directory.startswith(DOWNLOADS) or repository_root(store.top / root / directory) != store.top:
            yield key, Fetched(directory, parser.directory(directories.get(directory, {})))


def _is_fixed(source: str, version: str) -> bool:
    """A range of versions or a branch brings new code without a commit."""
    is_registry = re.fullmatch(r"([\w.:-]+/)?[\w-]+/[\w-]+/[a-z0-9]+(//.*)?", source) is not None
    return not is_moving(source) and (not is_registry or _EXACT_VERSION.fullmatch(version) is not None)
