"""Plan a root module with Terraform or OpenTofu. Once it is set up, a clean workspace costs one process."""

from dataclasses import replace

from msgspec import structs

from tfwatch.engine import state
from tfwatch.engine.capturing import capture, run_plan
from tfwatch.engine.hcp import HCP_BACKENDS, LOCAL_ONLY
from tfwatch.engine.job import EngineJob
from tfwatch.engine.module_paths import ModulePaths
from tfwatch.engine.runner import Refused
from tfwatch.engine.second_plan import corrected
from tfwatch.engine.setup import Setup, initialise, is_blank, resume, runner_for, state_file
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import LOCK_FILE

_WANTS_INIT = (
    r"Inconsistent dependency lock file|Required plugins are not installed|Module not installed"
    r"|Module source has changed|initialization required|Failed to load plugin schemas"
    r"|(terraform|tofu)\s+init\b|flag provided but not defined"
)


def plan(job: EngineJob, *, needs_state: bool) -> Capture:
    job = replace(job, runner=job.runner.with_env(TF_DATA_DIR=str(job.data_dir)))
    setup = resume(job)
    # With no provider, module or backend there is nothing to set up, and the engine is quick to say if not.
    if setup or (is_blank(job) and not job.terraform_workspace):
        try:
            return _plan(job, setup or Setup(), needs_state=needs_state)
        except Refused as refused:
            if setup and not refused.says(_WANTS_INIT):
                raise
    return _plan(job, initialise(job), needs_state=needs_state)


def _plan(job: EngineJob, setup: Setup, *, needs_state: bool) -> Capture:
    paths = ModulePaths(job)
    if not paths.exposed:
        return _plan_once(job, setup, needs_state=needs_state)
    if paths.users_copies_will_do():
        return _plan_once(paths.with_users_copies(), setup, needs_state=needs_state)
    try:
        first = _plan_once(job, setup, needs_state=needs_state)
    except Refused as refused:
        # As from "${path.cwd}/${path.module}", which cannot take an absolute path.
        may_be_the_path = refused.says(paths.own.pattern) and not refused.failure.transient
        if may_be_the_path and (second := _plan_in_stand_in(paths, setup)):
            return second
        raise
    if first.remote or not (first.plan.has_state and first.plan.has_changes):
        return first
    second = _plan_in_stand_in(paths, setup)
    if second is None or second.serial != first.serial:
        return first
    return replace(first, plan=corrected(first.plan, second.plan, paths.as_users))


def _plan_in_stand_in(paths: ModulePaths, setup: Setup) -> Capture | None:
    """A failure that may pass fails the run, or a finding would come and go with it."""
    with paths.in_stand_in() as job:
        try:
            return _plan_once(job, setup, needs_state=True)
        except Refused as refused:
            if refused.failure.transient:
                raise
            return None


def _plan_once(job: EngineJob, setup: Setup, *, needs_state: bool) -> Capture:
    runner, var_files, local = runner_for(job, setup), job.inputs.var_files, state_file(job)
    if job.terraform_workspace:
        state.require_workspace(job.terraform_workspace, local, runner, setup.release, var_files)
    if setup.backend_type in HCP_BACKENDS:
        runner = runner.with_env(TF_CLI_ARGS_plan=LOCAL_ONLY)
    version = state.version_of(local)
    with state.watching(local):
        finished = run_plan(runner, setup.release, var_files, job.plan_file, job.targets)
    result = capture(
        runner,
        setup.release,
        var_files,
        job.plan_file,
        finished,
        root=job.directory,
        local=local,
        needs_state=needs_state,
    )
    if local and not result.plan.has_state and state.version_of(local) != version:
        raise state.unsteady(local)  # An encrypted plan has no serial of its own to give that away.
    if setup.lock is None or not result.snapshot:
        return result
    # The provider versions are those that were used, whatever the user's lock file says.
    files = result.snapshot.files | {LOCK_FILE: setup.lock}
    return replace(result, snapshot=structs.replace(result.snapshot, files=files))
