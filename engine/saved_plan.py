"""Read a saved plan that tfwatch did not make. Only its own engine can, and with its own providers."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfwatch.engine.capturing import show_with_json
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.programs import engines_on_path
from tfwatch.engine.runner import Runner
from tfwatch.plans.capture import Capture
from tfwatch.plans.model import Plan
from tfwatch.plans.saved import read_saved
from tfwatch.plans.snapshot import read_directory

ADVICE = (
    "A saved plan needs the engine version and the initialised folder that made it. Name that folder with"
    " --source, or ingest what `terraform show -json PLAN` prints there."
)


def capture_saved(runner: Runner, var_files: Sequence[Path], file: Path) -> tuple[Capture, bytes]:
    data_dir = runner.cwd / os.environ.get("TF_DATA_DIR", ".terraform")
    if "TF_DATA_DIR" in os.environ:
        runner = runner.with_env(TF_DATA_DIR=str(data_dir))
    runner = runner.with_env(TG_NO_AUTO_INIT="true", TG_TF_FORWARD_STDOUT="true")  # If it is Terragrunt.
    saved = read_saved(file, runner.cwd)
    plan, json = _show_with_any_engine(runner, () if saved else var_files, file)
    snapshot = (saved and saved.snapshot) or read_directory(runner.cwd, data_dir)
    if not saved:  # The state has moved on since an opaque plan was made, so its serial stays unknown.
        return Capture(plan, snapshot), json
    return Capture(plan.marked(saved.partial), snapshot, saved.serial), json


def _show_with_any_engine(runner: Runner, var_files: Sequence[Path], file: Path) -> tuple[Plan, bytes]:
    failures = []
    for program in dict.fromkeys([runner.program, *engines_on_path(runner.env)]):
        engine = replace(runner, program=program)
        try:
            return show_with_json(engine, engine.release() if var_files else Release(), var_files, file)
        except RunFailed as failed:
            if failed.failure.kind is FailureKind.TIMEOUT:
                raise
            failures.append(failed)
    message = f"Cannot read {file.name}: {failures[0].failure.message}"
    raise RunFailed(Failure(FailureKind.ENGINE, message, ADVICE), "\n\n".join(f.detail for f in failures))
