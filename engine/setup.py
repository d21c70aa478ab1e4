"""Initialise a workspace's private data directory, and remember the outcome so that later runs need not."""

import hashlib
import re
import shutil
from dataclasses import replace
from pathlib import Path

import msgspec
from msgspec import Struct

from tfwatch.engine import commands, modules
from tfwatch.engine.backend import RECORD, Backend, local_state, locks_to_read
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import FailureKind
from tfwatch.engine.hcp import hcp_workspace
from tfwatch.engine.job import EngineJob
from tfwatch.engine.providers.lockfile import parse_lock, read_lock, suffices, write_overrides
from tfwatch.engine.providers.store import PROVIDER_FOLDERS, address_of, installed, shared_providers
from tfwatch.engine.runner import Refused, Runner
from tfwatch.engine.scratch import scratch
from tfwatch.engine.shadow import shadow, show_state
from tfwatch.engine.state import require_hcp_workspace, require_workspace
from tfwatch.plans.snapshot import LOCK_FILE

_STATE_PROVIDER = re.compile(rb'provider\[\\"([\w./:-]+)\\"\]')


class Setup(Struct, frozen=True):
    basis: str = ""  # A digest of all that it was made from, where the engine would not notice a change.
    release: Release = Release()
    backend: Backend = Backend()
    # Where the user's lock file will not do: the one that `init` made, and the constraints that it met.
    lock: str | None = None
    constraints: str = ""

    @property
    def backend_type(self) -> str:
        record = msgspec.json.decode(self.backend.record or "{}")
        return str((record.get("backend") or {}).get("type", "local"))


def resume(job: EngineJob) -> Setup | None:
    """Pick up the last run's setup, if it still holds."""
    _forget_backend(job)
    try:
        setup = msgspec.json.decode(_file(job).read_bytes(), type=Setup)
    except (FileNotFoundError, ValueError):
        return None
    if setup.basis != _basis(job):
        return None
    if modules.forget_moving(job.data_dir):
        _get_modules(job, setup.release)
    if setup.lock is not None and setup.constraints != modules.constraints(job.directory, job.data_dir):
        return None
    setup.backend.restore(job.data_dir / RECORD, job.inputs.text)
    return None if job.terraform_workspace and locks_to_read(job.data_dir / RECORD) else setup


def is_blank(job: EngineJob) -> bool:
    return all(entry.name == RECORD for entry in job.data_dir.iterdir()) and not _file(job).exists()


def initialise(job: EngineJob) -> Setup:
    _file(job).unlink(missing_ok=True)
    (job.data_dir / "environment").unlink(
        missing_ok=True
    )  # A workspace that the engine once chose by itself.
    _forget_backend(job)
    basis, own_lock = _basis(job), read_lock(job.directory)
    release = job.runner.release()
    modules.forget_moving(job.data_dir)
    _get_modules(job, release)
    lock = _install(job, release, own_lock)
    setup = Setup(basis, release, Backend.save(job.data_dir / RECORD, job.inputs.text))
    if not suffices(own_lock, lock):
        setup = Setup(basis, release, setup.backend, lock, modules.constraints(job.directory, job.data_dir))
    _file(job).write_bytes(msgspec.json.encode(setup))
    return setup


def runner_for(job: EngineJob, setup: Setup) -> Runner:
    """The job's runner, able to find the providers that the setup installed."""
    if setup.lock is None:
        return job.runner
    # A provider that is locked but not needed is never started, so any folder will do for it.
    packages = dict.fromkeys(parse_lock(read_lock(job.directory)), job.data_dir)
    packages |= {address_of(link): link for link in installed(job.data_dir)}
    file = write_overrides(packages, job.runner.env, setup.release.tofu, job.scratch / "overrides.tfrc")
    return job.runner.with_env(TF_CLI_CONFIG_FILE=str(file))


def state_file(job: EngineJob) -> Path | None:
    return local_state(job.data_dir / RECORD, job.directory, job.terraform_workspace)


def _file(job: EngineJob) -> Path:
    return job.kept / "setup.json"


def _basis(job: EngineJob) -> str:
    parts = [job.runner.program, job.directory, job.terraform_workspace, job.inputs.text]
    return hashlib.sha256(ascii([*parts, read_lock(job.directory)]).encode()).hexdigest()


def _forget_backend(job: EngineJob) -> None:
    """With no record, `init` adopts the backend as it stands and has nothing to migrate from."""
    job.data_dir.mkdir(exist_ok=True)
    for file in (job.data_dir / RECORD, job.scratch / RECORD):
        file.unlink(missing_ok=True)
    (job.data_dir / RECORD).symlink_to(job.scratch / RECORD)


def _get_modules(job: EngineJob, release: Release) -> None:
    """In place, or `path.module` would lead through the shadow's links. It writes only to the data dir."""
    job.runner.run(commands.get(release, job.inputs.var_files), otherwise=FailureKind.SOURCE)


def _install(job: EngineJob, release: Release, own_lock: str) -> str:
    """Set up the backend and the providers, and return the lock file that results.

    The default workspace goes first: where it is the only one, `init` creates any other that it is given.
    """
    backend_config = map(str, job.inputs.backend_files)
    if hosted := hcp_workspace(job.directory, backend_config, job.runner.env, job.inputs.var_files):
        require_hcp_workspace(hosted, job.runner, release)
        return _init(job, job.runner, release, own_lock)
    name, unnamed = job.terraform_workspace, job.runner.without_env("TF_WORKSPACE")
    try:
        lock = _init(job, unnamed, release, own_lock)
    except Refused:
        if not name or state_file(job):  # A remote backend may have no default workspace, or deny it.
            raise
    else:
        if local := state_file(job):
            needs_more = not release.before(0, 13) and _lacks_providers(local, lock)
            return _init(job, unnamed, release, own_lock, local) if needs_more else lock
        if not name:
            return lock
    with scratch(job.runner.home) as folder:
        runner = replace(job.runner, cwd=shadow(job.directory, folder))
        require_workspace(name, None, runner, release, job.inputs.var_files)
    if locks_to_read(job.data_dir / RECORD):
        _forget_backend(job)
        job = _without_locking(job)
    return _init(job, job.runner, release, own_lock)


def _without_locking(job: EngineJob) -> EngineJob:
    file = job.scratch / "no-lock.json"
    file.write_text('{"lock": false}')
    return replace(job, inputs=replace(job.inputs, backend_files=(*job.inputs.backend_files, file)))


def _init(job: EngineJob, runner: Runner, release: Release, own_lock: str, state: Path | None = None) -> str:
    """Run `init` in a shadow, and return the lock file that it leaves there."""
    for name in PROVIDER_FOLDERS:
        shutil.rmtree(job.data_dir / name, ignore_errors=True)
    with (
        scratch(runner.home) as folder,
        shared_providers(runner, own_lock, lambda: [job.data_dir]) as (sharing, lock),
    ):
        stand_in = shadow(job.directory, folder)
        if lock:
            (stand_in / LOCK_FILE).write_text(lock, encoding="utf-8")
        if state:
            show_state(state, stand_in, job.data_dir / RECORD)
        args = commands.init(release, job.inputs.var_files, job.inputs.backend_files)
        replace(sharing, cwd=stand_in).run(args, otherwise=FailureKind.BACKEND)
        return read_lock(stand_in)


def _lacks_providers(state: Path, lock: str) -> bool:
    """Whether local state, which the first `init` is not shown, needs a provider that the source does not."""
    needed = _STATE_PROVIDER.findall(state.read_bytes()) if state.exists() else []
    return bool(set(map(bytes.decode, needed)) - {"terraform.io/builtin/terraform", *parse_lock(lock)})
