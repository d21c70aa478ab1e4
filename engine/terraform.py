"""Plan a root module with Terraform or OpenTofu. Once it is set up, a clean workspace costs one process."""

import re
from dataclasses import replace

from tfwatch.engine import commands, state
from tfwatch.engine.capturing import show
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.job import Job
from tfwatch.engine.output import read_output
from tfwatch.engine.runner import Refused
from tfwatch.engine.setup import Setup, initialise, resume, runner_for, state_file
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.plans.saved import read_saved
from tfwatch.plans.snapshot import LOCK_FILE, Snapshot, read_directory
from tfwatch.plans.summary import summary_warning

NO_CHANGES, CHANGES = 0, 2
_WANTS_INIT = re.compile(
    r"Inconsistent dependency lock file|Required plugins are not installed|Module not installed"
    r"|Module source has changed|initialization required|Failed to load plugin schemas"
    r"|(terraform|tofu)\s+init\b|flag provided but not defined",
    re.IGNORECASE,
)


def plan(job: Job, *, needs_state: bool) -> Capture:
    job = replace(job, runner=job.runner.with_env(TF_DATA_DIR=str(job.data_dir)))
    setup = resume(job)
    # With no provider, module or backend there is nothing to set up, and the engine is quick to say if not.
    if setup or not job.terraform_workspace:
        try:
            return _plan(job, setup or Setup(), needs_state=needs_state)
        except Refused as refused:
            if setup and not _WANTS_INIT.search(refused.detail):
                raise
    return _plan(job, initialise(job), needs_state=needs_state)


def _plan(job: Job, setup: Setup, *, needs_state: bool) -> Capture:
    runner, var_files, local = runner_for(job, setup), job.inputs.var_files, state_file(job)
    if job.terraform_workspace:
        state.require_workspace(job.terraform_workspace, local, runner, setup.release, var_files)
    job.plan_file.unlink(missing_ok=True)  # A failed attempt can leave part of one.
    with state.watching(local):
        args = commands.plan(setup.release, var_files, job.plan_file)
        finished = runner.run(args, accept=(NO_CHANGES, CHANGES))
    if not job.plan_file.exists():  # A crash exits with 2 as well.
        raise runner.failure("plan", finished, FailureKind.ENGINE)
    output = read_output(finished)
    release = output.release or setup.release
    saved = read_saved(job.plan_file, job.directory)
    if saved and finished.code == NO_CHANGES and not needs_state and release.streams_json:
        result = Plan.clean(release.version, saved.variables)
    else:
        result = show(runner, release, var_files, job.plan_file)
    serial = saved.serial if saved else state.pull_serial(runner, release, var_files)
    state.require_whole(local, serial)
    snapshot = (saved and saved.snapshot) or read_directory(job.directory, job.data_dir)
    if setup.lock is not None:
        snapshot = Snapshot(snapshot.files | {LOCK_FILE: setup.lock}, snapshot.modules)
    warning = summary_warning(result, output.totals)
    return Capture(result, snapshot, serial, warnings=(warning,) if warning else ())
