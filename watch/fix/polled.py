"""`fix` for a workspace on HCP Terraform. A trial there would be a run, so it is planned here instead.

It gets the latest run's source and variables, and a copy of the state under the local backend.
"""

import re
import shutil
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from msgspec import structs

from tfwatch.config.errors import UserError
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Git, Workspace
from tfwatch.diagnosis.diagnose import Memory
from tfwatch.engine.failures import RunFailed
from tfwatch.engine.git.remote import Remote
from tfwatch.plans.capture import Commit
from tfwatch.plans.snapshot import is_module_file
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.discovery.resolve import Estate
from tfwatch.watch.fix.result import CheckedPatch
from tfwatch.watch.fix.scratch import Copier, ScratchCopy, Tell
from tfwatch.watch.hcp.estate import with_polled
from tfwatch.watch.hcp.latest import latest_run, plan_of
from tfwatch.watch.hcp.service import connected
from tfwatch.watch.hcp.source import BadSourceError, root_module, unpacked
from tfwatch.watch.hcp.steps import commit_of
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.watcher import Watcher

LOCAL_BACKEND = 'terraform {\n  backend "local" {}\n}\n'
TRIED_HERE = (
    "It was tried with this machine's engine and credentials, on a copy of the state, and not on HCP "
    "Terraform. Other workspaces there that share the code were not tried."
)
NEEDS = (
    "The trial runs on this machine, which needs an engine that can read the state, and credentials for the "
    "providers and for private modules. HCP Terraform gives out none of those."
)


@dataclass(frozen=True)
class DownloadCopier(Copier):
    name: str  # Of the workspace that was downloaded.
    root: Path  # Where the diff's paths start: the top of the repository, or else the root module.
    commit: Commit | None
    options: Mapping[str, object] = field(repr=False)

    @contextmanager
    def copy(self, workspace: Workspace, memory: Memory, root: Path | None = None) -> Iterator[ScratchCopy]:
        is_download = workspace.name == self.name
        if is_download:
            workspace, root = workspace.model_copy(update=self.options), self.root
        with super().copy(workspace, memory, root) as copy:
            if is_download:
                copy.commit = self.commit
            yield copy


def fix_polled(
    copier: Copier,
    row: WorkspaceRow,
    source: Path | None,
    tell: Tell,
    stop: Stop,
    attempt: Callable[[Copier, Path], CheckedPatch],
) -> CheckedPatch:
    """`attempt` is the search for a patch, given the root module to copy."""
    _refuse_source(row, source)
    watcher = copier.watcher
    workspace = _find(watcher, row, stop)
    tell("Downloading the latest run's source and the state, to plan them on this machine.")
    with connected(workspace, watcher.settings, stop) as service:
        run, directory = latest_run(service), service.summary().working_directory
        variables = plan_of(service, run).variables or {}
        if (names := service.variable_names(run)) is not None:  # A cure may edit what gives the others.
            variables = {name: value for name, value in variables.items() if name in names}
        archive, state = service.archive(run.version.id) if run.version else b"", service.state()
    options = {
        "vars": variables,
        "var_files": (),
        "backend_config": {},
        "terraform_workspace": workspace.hcp_name,
    }
    commit = commit_of(run.version)
    try:
        with unpacked(archive, watcher.home, watcher.settings.max_upload) as top:
            folder = root_module(top, directory).resolve()
            _use_local_state(folder, workspace.hcp_name, state)
            shared = {each.name: getattr(copier, each.name) for each in fields(copier)}
            patch = attempt(
                DownloadCopier(
                    **shared, name=row.name, root=top if commit else folder, commit=commit, options=options
                ),
                folder,
            )
    except BadSourceError as error:
        raise UserError(f"No patch can be tried on the latest run's source: {error}.") from None
    except RunFailed as failed:
        raise RunFailed(structs.replace(failed.failure, advice=NEEDS), failed.detail) from None
    tell(f"Warning: {TRIED_HERE}")
    return replace(
        patch, root=None, report=structs.replace(patch.report, warnings=(*patch.report.warnings, TRIED_HERE))
    )


def repository_of(watcher: Watcher, row: WorkspaceRow, source: Path | None) -> tuple[str, str]:
    """The address, less credentials, and the branch that the latest run's source came from."""
    _refuse_source(row, source)
    stop = threading.Event()
    with connected(_find(watcher, row, stop), watcher.settings, stop) as service:
        run = latest_run(service)
    try:
        git = Git(url=run.pushed.clone_url or "", ref=run.pushed.branch or "HEAD")
    except ValueError:
        raise UserError(
            f"The latest run of {row.name} came from no repository. Without --pr, `fix` prints the patch."
        ) from None
    return Remote.of(git).url, git.ref


def _refuse_source(row: WorkspaceRow, source: Path | None) -> None:
    if source:
        raise UserError(
            f"{row.name} is on HCP Terraform, and is tried with its latest run's source. Drop --source."
        )


def _find(watcher: Watcher, row: WorkspaceRow, stop: Stop) -> PolledWorkspace:
    estate = with_polled(Estate(()), watcher.settings, stop)
    for workspace in estate.workspaces:
        if isinstance(workspace, PolledWorkspace) and workspace.name in (row.name, row.former_name):
            return workspace
    missing = f"No `hcp` entry of this config finds {row.name}. Pass --config {row.declared_in}."
    raise UserError("\n".join(estate.problems) or missing)


def _use_local_state(folder: Path, name: str, state: bytes) -> None:
    """The last override file wins, and replaces any `cloud` or `backend` block."""
    last = max(file.name for file in folder.iterdir() if is_module_file(file.name))
    (folder / f"{last}_override.tf").write_text(LOCAL_BACKEND)
    states = folder / "terraform.tfstate.d"
    if states.is_symlink() or states.is_file():
        states.unlink()
    shutil.rmtree(states, ignore_errors=True)
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise BadSourceError("the workspace's name cannot name a folder")
    file = folder / "terraform.tfstate" if name == "default" else states / name / "terraform.tfstate"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)
    file.write_bytes(state)
