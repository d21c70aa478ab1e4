"""Plan workspaces without disturbing them. The rest of tfwatch comes in here."""

import os
import shutil
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from tfwatch.config.errors import Stopped
from tfwatch.config.home import AT_ONCE, Home, slug
from tfwatch.config.lists import in_a_line
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Options, Workspace
from tfwatch.engine import environment, terraform
from tfwatch.engine.classify import USE_HCP
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.inputs import write_inputs
from tfwatch.engine.job import Copied, EngineJob
from tfwatch.engine.known_values import known_values
from tfwatch.engine.programs import choose_program, is_terragrunt
from tfwatch.engine.providers.store import sweep_providers
from tfwatch.engine.runner import Runner
from tfwatch.engine.saved_plan import capture_saved
from tfwatch.engine.scratch import clear_abandoned, scratch
from tfwatch.engine.state import missing_workspace
from tfwatch.engine.terragrunt import unit
from tfwatch.engine.terragrunt.stacks import stack_of
from tfwatch.engine.workspace_list import list_workspaces
from tfwatch.plans.addresses import without_keys
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan

MAX_LISTING_TIME = timedelta(minutes=2)


class Planner:
    """Safe to share between threads, and to use beside other processes with the same home."""

    def __init__(self, home: Home, stop: Stop, hidden: Collection[str]) -> None:
        """`hidden` names environment variables that a plan sees only if its workspace passes them on."""
        self._home = home
        self._stop = stop
        self._hidden = frozenset(hidden)

    def plan(
        self,
        workspace: Workspace,
        directory: Path,
        *,
        needs_state: bool,
        extra_env: Mapping[str, str] = {},
        targets: Sequence[str] = (),
        copied: Copied | None = None,
    ) -> Capture:
        """Raises `RunFailed` or `Stopped`. Without `needs_state`, a clean plan lists no resources."""
        with self.job(workspace, directory, extra_env) as whole:
            job = replace(whole, targets=targets, copied=copied)
            if is_terragrunt(job.runner.program):
                capture = unit.plan(job)
            else:
                capture = terraform.plan(job, needs_state=needs_state)
            if capture.plan.errored:
                advice = "Run the plan by hand to see why."
                raise RunFailed(Failure(FailureKind.OTHER, "The engine marked its plan as failed", advice))
            warnings = (*_warnings(workspace, job), *_own_paths(capture.plan, self._home))
            if capture.remote:  # Only an engine that ignores `hcp.LOCAL_ONLY` gets this far.
                warnings += (
                    f"The engine planned remotely, and left a run that someone could apply. {USE_HCP}",
                )
            return replace(capture, warnings=(*capture.warnings, *warnings))

    @contextmanager
    def job(
        self, workspace: Workspace, directory: Path, extra_env: Mapping[str, str] = {}
    ) -> Iterator[EngineJob]:
        """Lock the workspace's directory and its private data. The timeout starts then."""
        home, directory, name = self._home, directory.resolve(), slug(workspace.name)
        with (
            _as_failure(),
            home.lock(f"directory:{directory}", self._stop),
            home.lock(f"data:{name}", self._stop),
            scratch(home) as folder,
        ):
            own = {**extra_env, **environment.own_variables(workspace)}
            kept = home.folder("workspaces", name)
            runner = self._runner(workspace, directory, own, kept)
            selected = workspace.terraform_workspace or own.get("TF_WORKSPACE")
            if selected and selected != "default":
                runner = runner.with_env(TF_WORKSPACE=_checked(selected))
            inputs = write_inputs(workspace, directory, folder)
            yield EngineJob(runner, inputs, runner.env.get("TF_WORKSPACE"), kept, folder)

    def list_workspaces(self, workspace: Workspace, directory: Path) -> list[str]:
        """The Terraform workspaces on its backend. It keeps no data, and waits for no plan."""
        options = workspace.model_copy(update={"timeout": min(workspace.timeout, MAX_LISTING_TIME)})
        with _as_failure(), scratch(self._home) as folder:
            runner = self._runner(options, directory.resolve(), environment.own_variables(workspace))
            inputs = write_inputs(workspace, runner.cwd, folder)
            return list_workspaces(EngineJob(runner, inputs, None, kept=folder, scratch=folder))

    def read_saved(self, file: Path, directory: Path, workspace: Workspace | None) -> tuple[Capture, bytes]:
        """A plan file made elsewhere, and its JSON, read in the directory that its maker initialised."""
        options, directory = workspace or Options(), directory.resolve()
        with _as_failure(), scratch(self._home) as folder:
            runner = self._runner(options, directory, environment.own_variables(options))
            return capture_saved(runner, write_inputs(options, directory, folder).var_files, file.absolute())

    def clear_leftovers(self) -> None:
        """Remove the plan files and processes of a tfwatch that was killed, and none of a living one."""
        clear_abandoned(self._home)
        for copy in self._home.folder("workspaces").glob(f"*/{unit.WORKING_COPY}"):
            with suppress(Stopped), self._home.lock(f"data:{copy.parent.name}", AT_ONCE):
                shutil.rmtree(copy, ignore_errors=True)

    def sweep(self, keep: Collection[str]) -> None:
        """Remove the data of every workspace that is neither named nor running, and unused providers."""
        home, wanted = self._home, set(map(slug, keep))
        workspaces = home.folder("workspaces")
        for folder in workspaces.iterdir():
            if folder.name not in wanted:
                with (
                    suppress(Stopped, FileNotFoundError),
                    home.lock(f"data:{folder.name}", AT_ONCE),
                    scratch(home) as bin_,
                ):
                    folder.rename(bin_ / folder.name)
        sweep_providers(home, workspaces.glob("*/data"))

    def _runner(
        self, options: Options, directory: Path, own: Mapping[str, str], kept: Path | None = None
    ) -> Runner:
        if not (directory.is_dir() or stack_of(directory)):
            advice = "Check the workspace's `path`."
            raise RunFailed(Failure(FailureKind.SOURCE, f"There is no folder at {directory}", advice))
        env = environment.for_engine(own, self._hidden)
        return Runner(
            program=choose_program(options.engine, directory, env),
            home=self._home,
            cwd=directory,
            env=env,
            deadline=time.monotonic() + options.timeout.total_seconds(),
            stop=self._stop,
            secrets=lambda: known_values(options, directory, own, env, kept),
        )


@contextmanager
def _as_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Check the free space and permissions of tfwatch's home, and of the workspace's folder."
        failure = Failure(FailureKind.OTHER, f"Cannot use a file: {error.strerror}", advice, transient=True)
        raise RunFailed(failure, str(error)) from None


def _checked(terraform_workspace: str) -> str:
    """The name becomes part of a path."""
    if "/" in terraform_workspace or terraform_workspace in (".", ".."):
        raise missing_workspace(terraform_workspace)
    return terraform_workspace


def _warnings(workspace: Workspace, job: EngineJob) -> Iterator[str]:
    own = environment.own_variables(workspace)
    if ignored := sorted(name for name in own if name.startswith("TF_CLI_ARGS")):
        yield f"Ignored {', '.join(ignored)}: tfwatch chooses the engine's arguments itself."
    if workspace.backend_config and is_terragrunt(job.runner.program):
        yield "Ignored `backend_config`: a Terragrunt unit sets its own backend."
    selection = job.directory / ".terraform" / "environment"
    if not (workspace.terraform_workspace or job.terraform_workspace) and selection.is_file():
        selected = selection.read_text(errors="replace").strip()
        if selected != "default":
            yield f"Planned the default Terraform workspace, not {selected!r}: set `terraform_workspace`."


def _own_paths(plan: Plan, home: Home) -> Iterator[str]:
    """Where the user would plan is not known, so such a change can only be pointed out."""
    roots = {home.root, home.root.resolve()}
    folders = [os.fsencode(f"{root / name}/") for root in roots for name in ("git", "workspaces")]
    blocks = {
        without_keys(change.address)
        for change in plan.changes
        if change.action != "create" and any(folder in bytes(change.body.after) for folder in folders)
    }
    if blocks:
        yield (
            f"A path in tfwatch's home is planned for {in_a_line(sorted(blocks), 3)}, as from abspath() or "
            "path.cwd. Your own plan may not show that change."
        )
