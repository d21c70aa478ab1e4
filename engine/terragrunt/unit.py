"""Plan a Terragrunt unit.

Terragrunt's working copy holds generated files and state, so it is made afresh for each run and removed.
Its path stays the same, or `abspath(path.module)` would differ in every plan.
"""

import os
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from msgspec import structs

from tfwatch.engine.backend import RECORD, local_state
from tfwatch.engine.capturing import NoPlan, capture, run_plan
from tfwatch.engine.failures import EXCLUDED, Failure, FailureKind, RunFailed, Skipped
from tfwatch.engine.job import EngineJob
from tfwatch.engine.programs import engine_under_terragrunt
from tfwatch.engine.providers.lockfile import read_lock
from tfwatch.engine.providers.store import copy_links, no_sweep, shared_providers
from tfwatch.engine.runner import Runner
from tfwatch.engine.shadow import shadow
from tfwatch.engine.terragrunt.caches import users_caches
from tfwatch.engine.terragrunt.generating import generated
from tfwatch.engine.terragrunt.includes import Invocation, with_unit
from tfwatch.engine.terragrunt.stacks import stack_of
from tfwatch.engine.terragrunt.wrapper import Wrapper
from tfwatch.plans.capture import Capture
from tfwatch.plans.snapshot import has_module_files

WORKING_COPY = "terragrunt"
SETTINGS = {
    "TG_ALL": "false",
    "TG_BACKEND_BOOTSTRAP": "false",
    "TG_DISABLE_BUCKET_UPDATE": "true",
    "TG_GRAPH": "false",
    "TG_LOG_CUSTOM_FORMAT": "%level(case=capitalize): %msg",  # Its errors then read like the engine's.
    "TG_LOG_DISABLE": "false",
    "TG_LOG_LEVEL": "warn",
    "TG_NO_AUTO_INIT": "false",
    "TG_NO_AUTO_PROVIDER_CACHE_DIR": "true",
    "TG_NO_AUTO_RETRY": "true",
    "TG_NO_COLOR": "true",
    "TG_NON_INTERACTIVE": "true",
    "TG_TF_FORWARD_STDOUT": "true",
}
_MOCKED = re.compile(r"Config (.+?) is a dependency of .* mock outputs provided")


def plan(job: EngineJob) -> Capture:
    copy = job.kept / WORKING_COPY
    shutil.rmtree(copy, ignore_errors=True)
    try:
        if stack_of(job.directory):
            job = generated(replace(job, runner=job.runner.with_env(**SETTINGS)), copy.resolve() / "stack")
        # Below a shadow of the unit, version managers find their files as they do from the usual cache.
        downloads = shadow(job.directory, copy.resolve()) / ".tfwatch-cache"
        with no_sweep(job.runner):
            return _plan(job, downloads)
    finally:
        shutil.rmtree(copy, ignore_errors=True)


def _plan(job: EngineJob, downloads: Path) -> Capture:
    engine = replace(job.runner, program=engine_under_terragrunt(job.directory, job.runner.env))
    release = engine.release()
    wrapper = Wrapper(job.scratch / "wrapper")
    caches, copy = users_caches(job.directory, job.copied), job.copied.top if job.copied else None
    wrapper.install(engine.program, downloads, caches, copy, skip_lock=release.init_can_skip_lock)
    prefix = ("run", f"--download-dir={downloads}", f"--tf-path={wrapper.path}", "--")
    terragrunt = replace(job.runner.with_env(**SETTINGS), prefix=prefix)
    var_files = [job.directory / file for file in job.inputs.var_files]
    own_lock = read_lock(job.directory)

    def data_dirs() -> list[Path]:
        return list(downloads.rglob(".terraform"))

    if not job.data_dir.exists():  # The first run takes the download lock, which a plan must not hold.
        with shared_providers(terragrunt, own_lock, data_dirs) as (runner, lock):
            wrapper.swap_lock(own_lock, lock)
            runner.run(["init", "-input=false"])
        copy_links(data_dirs(), job.data_dir)
    with shared_providers(terragrunt, own_lock, data_dirs, wait=False) as (runner, lock):
        wrapper.swap_lock(own_lock, lock)
        try:
            finished = run_plan(runner, release, var_files, job.plan_file, job.targets)
        except NoPlan:
            if not wrapper.has_planned and _is_excluded(runner):
                raise Skipped(EXCLUDED) from None
            raise
    copy_links(data_dirs(), job.data_dir)
    _refuse_mocks(finished.stderr)
    working_dir = wrapper.working_dir
    local = local_state(working_dir / ".terraform" / RECORD, working_dir, job.terraform_workspace)
    # Only Terragrunt knows the inputs that decrypt a plan. Any other is read without it, at less cost.
    reader = replace(engine, cwd=working_dir) if zipfile.is_zipfile(job.plan_file) else terragrunt
    # `extra_arguments` may have narrowed the plan, and only its JSON says what it did cover.
    result = capture(
        reader, release, var_files, job.plan_file, finished, root=working_dir, local=local, needs_state=True
    )
    result = result if has_module_files(job.directory) else _of_source(result, working_dir, downloads)
    return with_unit(result, job.directory, Invocation(working_dir, terragrunt.env, var_files))


def _of_source(result: Capture, working_dir: Path, downloads: Path) -> Capture:
    """Terragrunt works in HASH(unit)/HASH(source less its query)/SUBDIR, so units that share one show it."""
    if not (result.snapshot and working_dir.is_relative_to(downloads)):
        return result
    _, *source = working_dir.relative_to(downloads).parts
    root = quote(os.fsencode("/".join(["terragrunt", *source])))
    return replace(result, snapshot=structs.replace(result.snapshot, root=root))


def _is_excluded(terragrunt: Runner) -> bool:
    """It says so only when asked to say more. An `errors` block that ignores a failure is just as silent."""
    said = terragrunt.with_env(TG_LOG_LEVEL="info").run(["plan", "-input=false"]).stderr
    return "due to exclude block" in said


def _refuse_mocks(log: str) -> None:
    """A plan on made-up inputs would report changes that nobody means to make."""
    if mocked := _MOCKED.search(log):
        message = (
            f"Dependency {Path(mocked[1]).parent.name} has no outputs, so the plan used its mock outputs"
        )
        advice = "Apply the dependency first, or check that this machine can read its state."
        raise RunFailed(Failure(FailureKind.MISSING_STATE, message, advice))
