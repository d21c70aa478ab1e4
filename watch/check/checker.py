"""Plan a root module, diagnose the plan, and judge each finding against a baseline."""

import os
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from msgspec import structs

from tfwatch.config.errors import UserError
from tfwatch.config.home import Home, slug
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.diagnosis.advice import advice
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.lookahead import Outlook, outlook
from tfwatch.diagnosis.masking import Mask
from tfwatch.diagnosis.model import Diagnosis, Key
from tfwatch.engine.git.local import at_commit, local_commit, repository_root
from tfwatch.engine.job import Copied
from tfwatch.engine.programs import is_root_module
from tfwatch.findings.traits import Trait, fails
from tfwatch.plans.capture import Capture
from tfwatch.plans.expressions import Line
from tfwatch.plans.links import Checkout
from tfwatch.plans.snapshot import Snapshot, join
from tfwatch.watch import phrases
from tfwatch.watch.check import baselines
from tfwatch.watch.check.baselines import Baseline, BaseRevision
from tfwatch.watch.check.guilty_lines import GuiltyLines
from tfwatch.watch.check.masking import masked
from tfwatch.watch.check.views import Checked, CheckedFinding
from tfwatch.watch.history.reader import read_history
from tfwatch.watch.keys import load_key
from tfwatch.watch.runs.plan_files import describes
from tfwatch.watch.views import Location
from tfwatch.watch.watcher import build_planner


@dataclass(frozen=True, kw_only=True)
class CheckRequest:
    target: Path | None = None
    source: Path | None = None
    workspace: str | None = None
    var_files: tuple[Path, ...] = ()
    backend_config: tuple[str, ...] = ()
    base: str | None = None
    fail_on: Collection[Trait] = ()
    is_for_comment: bool = False

    def added_to(self, workspace: Workspace) -> Workspace:
        """The request's files and settings come last, so they win."""
        backend = workspace.backend_config
        if self.backend_config:
            pairs = map("=".join, backend.items()) if isinstance(backend, dict) else backend
            backend = (*pairs, *self.backend_config)
        var_files = (*workspace.var_files, *self.var_files)
        return workspace.model_copy(update={"var_files": var_files, "backend_config": backend})


@dataclass(frozen=True)
class Checker:
    """Safe to share between threads. Setting `stop` interrupts its plans."""

    request: CheckRequest
    config: Config
    home: Home
    stop: threading.Event = field(default_factory=threading.Event)

    def check_directory(
        self, directory: Path, workspace: Workspace | None, against: BaseRevision | Baseline
    ) -> Checked:
        if directory.is_dir() and not is_root_module(directory):
            raise UserError(
                f"{directory.resolve()} has no Terraform files. Name a root module or a plan, or pass "
                "--changed --base REF to check every workspace that the branch affects."
            )
        planned = self._plan(workspace, directory, directory)
        capture = at_commit(planned, directory, local_commit(directory, self.home))
        ignored = _ignored_selection(workspace or self.config.settings.defaults)
        capture = replace(capture, warnings=(*capture.warnings, *ignored))
        earlier = against.workspace if isinstance(against, BaseRevision) else None
        # With no resource in the plan there is no finding, and so nothing to compare.
        plan_base = partial(self._plan, earlier, directory) if capture.plan.resources else None
        return self.check_plan(capture, directory, workspace, against, plan_base)

    def check_plan(
        self,
        capture: Capture,
        directory: Path | None,
        workspace: Workspace | None,
        against: BaseRevision | Baseline,
        plan_base: Callable[[Path], Capture] | None = None,
    ) -> Checked:
        if capture.plan.errored:
            raise UserError("The plan stopped on an error, so it is incomplete. Mend that, and plan again.")
        if directory is None or not (capture.snapshot and capture.snapshot.files):
            raise UserError(
                "A plan's JSON does not show what a value calls. Name its root module with --source."
            )
        if not describes(capture):
            raise UserError(
                f"{directory} declares none of the resources that change, so nothing can be proven. "
                "Name the plan's root module with --source, and run `init` there."
            )
        now, source = datetime.now(UTC), capture.snapshot
        path = _in_repository(directory)
        # Lines are named from the top even where git cannot name a commit.
        capture = replace(capture, checkout=capture.checkout or Checkout(path, "HEAD"))
        if isinstance(against, BaseRevision):
            against = baselines.of_revision(against, capture, plan_base, now)
        options = workspace or self.config.settings.defaults
        var_files = (*options.var_files, *self.request.var_files)
        found = _outlook(capture, directory, var_files, self.home, now)
        mask = Mask(cache(lambda: Fingerprinter(load_key(self.home, shared=False))))
        found, baseline = masked(found, against, mask)
        lines = GuiltyLines(source, baseline.source)
        findings = [
            _judged(key, diagnosis, baseline, self.request).model_copy(
                update={
                    "workspace": workspace.name if workspace else self.request.workspace,
                    "group": found.groups[key].id(workspace.name if workspace else path),
                    "annotated_at": _location(lines.of(key.address, diagnosis), source, path),
                }
            )
            for key, diagnosis in found.findings.items()
        ]
        return Checked(
            passed=not any(finding.fails or finding.untraced for finding in findings),
            partial=not capture.plan.complete,
            directory=path,
            baseline=baseline.name,
            counts=capture.plan.counts(),
            findings=sorted(findings, key=lambda finding: finding.order),
            warnings=[*capture.warnings, *found.warnings, *baseline.warnings],
        )

    def skipped(self, directory: Path) -> Checked:
        """Nothing of it would be applied, so it passes, as a plan that leaves everything out."""
        return Checked(
            passed=True,
            partial=True,
            skipped=True,
            directory=_in_repository(directory),
            baseline=None,
            counts={},
            findings=[],
            warnings=[f"{phrases.SKIPPED}."],
        )

    def _plan(self, known: Workspace | None, users: Path, directory: Path) -> Capture:
        """`directory` is the user's own, or its copy at another revision."""
        options = known or self.config.settings.defaults
        # Under a name of its own, so that a watched workspace's private data never sees another revision.
        name = slug(f"{directory.resolve()} {known.name if known else ''}")
        own = Workspace.model_construct(name=f"check-{name}", path=directory.resolve()).inherit(options)
        own = self.request.added_to(own)
        var_files = tuple(_following_the_revision(file, users) for file in own.var_files)
        planner = build_planner(self.config, self.home, self.stop)
        top, users_top = repository_root(directory), repository_root(users)
        copied = Copied(top, users_top) if top and users_top and top != users_top else None
        own = own.model_copy(update={"var_files": var_files})
        return planner.plan(own, own.path, needs_state=False, copied=copied)


def _in_repository(directory: Path) -> str:
    return directory.resolve().relative_to(repository_root(directory) or directory.resolve()).as_posix()


def _ignored_selection(options: Options) -> Iterator[str]:
    selected = os.environ.get("TF_WORKSPACE") or "default"
    if selected != "default" and not (options.terraform_workspace or options.env.get("TF_WORKSPACE")):
        yield f"Ignored TF_WORKSPACE: to plan {selected!r}, set `terraform_workspace` in the config."


def _following_the_revision(file: Path, directory: Path) -> Path:
    """By its absolute path, a file of the repository would give the baseline the branch's values."""
    top = repository_root(directory)
    is_inside = top and file.is_absolute() and file.is_relative_to(top)
    return Path(os.path.relpath(file, directory.resolve())) if is_inside else file


def _location(line: Line | None, source: Snapshot, directory: str) -> Location | None:
    if line is None:
        return None
    file, number = source.real_line(*line) or line
    return Location(file=line.file, line=number, path=join(directory, file))


def _outlook(
    capture: Capture,
    directory: Path,
    var_files: Sequence[Path],
    home: Home,
    now: datetime,
) -> Outlook:
    """The gate judges whatever would be applied, a destroy plan's deletes included."""
    plan = capture.plan
    whole = replace(capture, plan=replace(plan, resources=(*plan.resources, *plan.destroyed), destroyed=()))
    return outlook(
        whole,
        now,
        lambda wanted: read_history(whole, directory, wanted, home, var_files=var_files),
    )


def _judged(key: Key, diagnosis: Diagnosis, baseline: Baseline, request: CheckRequest) -> CheckedFinding:
    fail_on = {Trait.PHANTOM, *request.fail_on}
    if request.is_for_comment:  # A sign's own remedy may quote a number or a duration.
        diagnosis = structs.replace(diagnosis, remedy=None)
    is_old = baseline.has(key, diagnosis)
    failing = bool(baseline.added_to(key, diagnosis) & fail_on) if is_old else fails(diagnosis, fail_on)
    said = {
        name: getattr(diagnosis, name) for name in CheckedFinding.model_fields if hasattr(diagnosis, name)
    }
    return CheckedFinding(
        **key._asdict(), **said, advice=advice(diagnosis), new=failing or not is_old, fails=failing
    )
