"""Generate a stack's units in a private copy, since Terragrunt writes them beside the stack file."""

from dataclasses import replace
from pathlib import Path

from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.job import EngineJob
from tfwatch.engine.programs import UNIT_FILES
from tfwatch.engine.replica import MAX_BYTES, MAX_FILES, Replica, TooLargeError
from tfwatch.engine.terragrunt.caches import with_dependencies
from tfwatch.engine.terragrunt.stacks import STACK_FILE, stack_of


def generated(job: EngineJob, folder: Path) -> EngineJob:
    """The same job, in a copy below `folder` that has its unit and those that it depends on."""
    replica = Replica(folder, job.runner.home.root.resolve())
    try:
        replica.fill(job, whole=True)
    except TooLargeError:
        message = f"The repository holds over {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB, too much to copy"
        advice = "A stack is generated in a copy. Set `git`, so that tfwatch has a fresh checkout of its own."
        raise RunFailed(Failure(FailureKind.SOURCE, message, advice)) from None
    job = replica.moved(job)
    _forget(job.directory)
    done: set[Path | None] = {None}
    while stacks := set(map(stack_of, with_dependencies(job.directory))) - done:
        for stack in filter(None, stacks):
            if stack.is_relative_to(folder):  # An absolute `config_path` leads out of the copy.
                generator = replace(job.runner, cwd=stack)
                generator.run(["stack", "generate"], otherwise=FailureKind.SOURCE)
        done |= stacks
    if not any((job.directory / name).is_file() for name in UNIT_FILES):
        message = f"{STACK_FILE} generates no unit at {job.directory.name}"
        raise RunFailed(Failure(FailureKind.SOURCE, message, "Check the workspace's `path`."))
    return job


def _forget(unit: Path) -> None:
    """What the user generated earlier stays when its block has gone, and must not be planned."""
    stack = stack_of(unit)
    nested = (folder / STACK_FILE for folder in unit.parents if stack in folder.parents)
    for file in (*nested, *(unit / name for name in UNIT_FILES)):
        file.unlink(missing_ok=True)
