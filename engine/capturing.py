"""From a saved plan file to the typed plan."""

from collections.abc import Sequence
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.engine import commands
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.runner import Runner
from tfwatch.plans.model import Plan
from tfwatch.plans.reader import read_plan

JSON_LIMIT = 1 << 30


def show(runner: Runner, release: Release, var_files: Sequence[Path], file: Path) -> Plan:
    printed = runner.run(commands.show(release, var_files, file), limit=JSON_LIMIT).stdout
    # Version managers and hooks have their say before the JSON, and after it.
    start = max(printed.find(b'{"format_version"'), 0)
    end = printed.find(b"\n", start)
    if start > 0 or 0 <= end < len(printed) - 1:
        printed = printed[start : end + 1 or None]
    try:
        return read_plan(printed, "The engine's plan")
    except UserError as error:
        message = f"Cannot read what {Path(runner.program).name} show printed"
        advice = "Check that `engine` names a supported Terraform or OpenTofu."
        raise RunFailed(Failure(FailureKind.ENGINE, message, advice), str(error)) from None
