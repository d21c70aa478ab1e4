"""Check a directory, a saved plan or a plan's JSON."""

import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.home import Home, slug
from tfwatch.config.loader import Config
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.advice import advice
from tfwatch.diagnosis.fingerprints import Fingerprinter
from tfwatch.diagnosis.lookahead import Outlook, outlook
from tfwatch.diagnosis.masking import Mask
from tfwatch.diagnosis.model import Diagnosis, Key
from tfwatch.engine.git.local import at_commit, local_commit, repository_root
from tfwatch.engine.programs import is_root_module
from tfwatch.findings.severity import severity
from tfwatch.findings.traits import Trait, fails
from tfwatch.plans.capture import Capture
from tfwatch.watch.check import baselines
from tfwatch.watch.check.baselines import Baseline
from tfwatch.watch.check.masking import masked
from tfwatch.watch.check.views import Checked, CheckedFinding
from tfwatch.watch.history.reader import read_history
from tfwatch.watch.keys import load_key
from tfwatch.watch.runs.plan_files import describes, read_supplied, source_of
from tfwatch.watch.views import Status
from tfwatch.watch.watcher import build_planner
from tfwatch.watch.workspaces.select import configured_workspace

# From a workspace's name, or else its directory, to what the history says of it.
Recall = Callable[[str | None, Path | None], Status | None]


@dataclass(frozen=True, kw_only=True)
class CheckRequest:
    target: Path
    source: Path | None = None
    workspace: str | None = None
    var_files: tuple[Path, ...] = ()
    base: str | None = None
    fail_on: Collection[Trait] = ()


def check(request: CheckRequest, config: Config, home: Home, recall: Recall) -> Checked:
    now, is_directory = datetime.now(UTC), request.target.is_dir()
    directory = request.target if is_directory else source_of(request.target, request.source)
    with _leaving_no_home(home) as home:
        workspace = configured_workspace(config.settings, home, request.workspace, directory)
        roles.require_to_plan(config, [workspace] if workspace else [])
        name = workspace.name if workspace else request.workspace
        history = None if request.base else recall(name, directory)
        if request.workspace and not workspace and not history:
            raise UserError(
                f"Neither the config nor the history has a workspace {name}. Check -w, or drop it."
            )
        plan = partial(_plan, request, config, home, workspace) if is_directory else None
        if plan:
            capture = at_commit(plan(request.target), request.target, local_commit(request.target, home))
        else:
            capture, _ = read_supplied(request.target, directory, config, home, workspace)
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
        if request.base:
            baseline = baselines.of_revision(request.base, directory, capture, plan, home, now)
        else:
            baseline = baselines.of_history(history) if history else Baseline()
        var_files = (*(workspace or config.settings.defaults).var_files, *request.var_files)
        found = _outlook(capture, directory, var_files, home, now)
        mask = Mask(cache(lambda: Fingerprinter(load_key(home, shared=False))))
        found, baseline = masked(found, baseline, mask)
    findings = _judged(found.findings, baseline, {Trait.PHANTOM, *request.fail_on})
    return Checked(
        passed=not any(finding.fails or finding.untraced for finding in findings),
        partial=not capture.plan.complete,
        directory=directory.resolve()
        .relative_to(repository_root(directory) or directory.resolve())
        .as_posix(),
        baseline=baseline.name,
        counts=capture.plan.counts(),
        findings=findings,
        warnings=[*capture.warnings, *found.warnings, *baseline.warnings],
    )


def _outlook(
    capture: Capture, directory: Path, var_files: Sequence[Path], home: Home, now: datetime
) -> Outlook:
    """The gate judges whatever would be applied, a destroy plan's deletes included."""
    plan = capture.plan
    whole = replace(capture, plan=replace(plan, resources=(*plan.resources, *plan.destroyed), destroyed=()))
    return outlook(
        whole, now, lambda wanted: read_history(whole, directory, wanted, home, var_files=var_files)
    )


@contextmanager
def _leaving_no_home(home: Home) -> Iterator[Home]:
    """A home that exists has providers to share. Where there is none, a check makes none."""
    with tempfile.TemporaryDirectory(prefix="tfwatch-") as temporary:
        yield home if home.root.is_dir() else Home(Path(temporary))


def _plan(
    request: CheckRequest, config: Config, home: Home, known: Workspace | None, directory: Path
) -> Capture:
    if not is_root_module(directory):
        raise UserError(f"{directory.resolve()} has no Terraform files. Name a root module, or a plan.")
    options = known or config.settings.defaults
    # Under a name of its own, so that a watched workspace's private data never sees another revision.
    own = Workspace(name=f"check-{slug(str(directory.resolve()))}", path=directory).inherit(options)
    own = own.model_copy(update={"var_files": (*own.var_files, *request.var_files)})
    return build_planner(config, home).plan(own, own.path, needs_state=False)


def _judged(found: Mapping[Key, Diagnosis], baseline: Baseline, fail_on: set[Trait]) -> list[CheckedFinding]:
    findings = []
    for key, diagnosis in found.items():
        is_old = baseline.has(key, diagnosis)
        failing = bool(baseline.added_to(key, diagnosis) & fail_on) if is_old else fails(diagnosis, fail_on)
        said = {
            name: getattr(diagnosis, name) for name in CheckedFinding.model_fields if hasattr(diagnosis, name)
        }
        findings.append(
            CheckedFinding(
                **key._asdict(),
                **said,
                advice=advice(diagnosis),
                new=failing or not is_old,
                fails=failing,
            )
        )
    return sorted(findings, key=lambda f: (not f.fails, bool(f.root), severity(f, f.address)))
