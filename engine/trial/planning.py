"""Plan edited source in a scratch copy. The backend is the real one, and is only read, as in any run."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.engine import terraform
from tfwatch.engine.job import EngineJob
from tfwatch.engine.programs import engine_under_terragrunt, is_terragrunt
from tfwatch.engine.providers.store import no_sweep
from tfwatch.engine.replica import Replica
from tfwatch.engine.setup import initialise
from tfwatch.engine.terragrunt import unit
from tfwatch.engine.terragrunt.caches import with_dependencies
from tfwatch.engine.terragrunt.includes import read_all
from tfwatch.plans.capture import Capture
from tfwatch.plans.var_files import automatic


@dataclass(frozen=True)
class Trial:
    """Its methods take the user's paths, and work on their copies."""

    job: EngineJob
    replica: Replica
    seconds: float  # For each plan.

    def plan(self) -> Capture:
        runner = replace(self.job.runner, deadline=time.monotonic() + self.seconds)
        job = replace(self.job, runner=runner)
        capture = unit.plan(job) if is_terragrunt(runner.program) else terraform.plan(job, needs_state=True)
        if capture.remote:
            raise UserError(
                "This workspace plans remotely, where a trial would leave a run of the patched code that "
                "someone could apply. Make the change by hand, and check it with a speculative plan."
            )
        if capture.plan.errored or not capture.plan.complete:
            raise UserError("The engine left the trial plan incomplete. Run the plan by hand to see why.")
        return capture

    def read(self, file: Path) -> bytes | None:
        """None for one that was not copied."""
        copy = self.replica.of(file)
        return copy.read_bytes() if copy.is_file() else None

    def var_files(self) -> Iterator[tuple[str, bytes]]:
        """Each with its path from the root module, unless that is absolute. A later one wins."""
        folder = self.job.directory
        given = map(str, self.job.inputs.var_files)
        for name in (*automatic(file.name for file in folder.glob("*")), *given):
            if (file := folder / name).is_file():
                is_copy = file.is_relative_to(self.replica.folder)
                yield os.path.relpath(file, folder) if is_copy else str(file), file.read_bytes()

    def dependencies_files(self) -> Iterator[str]:
        """The text of each that Terragrunt may read for the units that this one depends on."""
        for folder in with_dependencies(self.job.directory) - {self.job.directory}:
            yield from read_all(folder)

    def write(self, file: Path, source: bytes) -> None:
        copy = self.replica.of(file)
        copy.unlink()  # It may be read-only.
        copy.write_bytes(source)

    def formatted(self, name: str, source: bytes) -> bytes:
        """The source as `fmt` leaves it. JSON has no set layout."""
        if name.endswith(".json"):
            return source
        is_terragrunts = name.endswith(".hcl")
        file = self.job.scratch / "fmt" / ("source.hcl" if is_terragrunts else "source.tf")
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(source)
        folder = self.job.directory
        nearest = next(filter(Path.is_dir, (folder, *folder.parents)))  # A stack's unit may not be there.
        runner = replace(self.job.runner, cwd=nearest, deadline=time.monotonic() + self.seconds)
        if not is_terragrunt(runner.program):
            runner.run(["fmt", "-no-color", str(file.parent)])
        elif is_terragrunts:
            runner.run(["hcl", "fmt", f"--file={file}"])
        else:
            engine = replace(runner, program=engine_under_terragrunt(folder, runner.env))
            engine.run(["fmt", "-no-color", str(file.parent)])
        return file.read_bytes()


@contextmanager
def trial(job: EngineJob) -> Iterator[Trial]:
    """All that it makes, copied state included, is in the job's scratch folder and goes with it."""
    seconds = job.runner.seconds_left
    replica = Replica(job.scratch / "copy", job.runner.home.root.resolve())
    replica.fill(job)
    (kept := job.scratch / "kept").mkdir()
    job = replace(replica.moved(job), kept=kept)
    with no_sweep(job.runner):
        if not is_terragrunt(job.runner.program):  # Which starts afresh for each plan.
            job = replace(job, runner=job.runner.with_env(TF_DATA_DIR=str(job.data_dir)))
            initialise(job)
            _copy_linked_modules(job, replica)
        yield Trial(job, replica, seconds)


def _copy_linked_modules(job: EngineJob, replica: Replica) -> None:
    """The engine installs a module with an absolute `source` as a link to the original."""
    for link in filter(Path.is_symlink, list(job.data_dir.glob("modules/*"))):
        original = link.resolve()
        replica.add([original])
        link.unlink()
        link.symlink_to(replica.of(original))
