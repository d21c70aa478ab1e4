"""Make a saved plan, and turn it into the typed one."""

from collections.abc import Sequence
from pathlib import Path

from tfwatch.config.errors import UserError
from tfwatch.engine import commands, state
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.output import read_output
from tfwatch.engine.process import Exited
from tfwatch.engine.runner import Runner
from tfwatch.plans.capture import Capture
from tfwatch.plans.limits import PlanTooLargeError
from tfwatch.plans.model import Plan
from tfwatch.plans.reader import read_plan
from tfwatch.plans.saved import is_saved_plan, read_saved
from tfwatch.plans.snapshot import read_directory
from tfwatch.plans.summary import summary_warning

NO_CHANGES, CHANGES = 0, 2
JSON_LIMIT = 1 << 30


class NoPlan(RunFailed):
    """The engine reported no error, and saved no plan."""


def run_plan(
    runner: Runner, release: Release, var_files: Sequence[Path], file: Path, targets: Sequence[str]
) -> Exited:
    file.unlink(missing_ok=True)  # A failed attempt can leave part of one.
    finished = runner.run(commands.plan(release, var_files, file, targets), accept=(NO_CHANGES, CHANGES))
    if file.exists():
        return finished
    if finished.code:  # A crash exits with 2 as well.
        raise runner.failure("plan", finished, FailureKind.ENGINE)
    message = f"{Path(runner.program).name} plan saved no plan, and reported no error"
    advice = "Run it by hand: a wrapper may hide a crash, or Terragrunt's `errors` may ignore one."
    raise NoPlan(Failure(FailureKind.ENGINE, message, advice))


def capture(
    runner: Runner,
    release: Release,
    var_files: Sequence[Path],
    file: Path,
    planned: Exited,
    *,
    root: Path,
    local: Path | None,
    needs_state: bool,
) -> Capture:
    """`root` is where the plan ran, and `local` its state file if it has one."""
    output = read_output(planned)
    release = output.release or release
    saved = read_saved(file, root)
    held = state.summarise(file if saved else None, runner, release, var_files)
    state.require_whole(local, held.serial)
    # Wrappers turn exit code 2 into 0, so the engine must have said in words that there is nothing to do.
    is_clean = planned.code == NO_CHANGES and output.says_clean
    if is_clean and saved and saved.checks_pass and not needs_state:
        plan = Plan.clean(release.version, saved.variables)
    else:
        plan = show(runner, release, var_files, file)
    plan = plan.marked(saved.partial) if saved else plan
    data_dir = root / runner.env.get("TF_DATA_DIR", ".terraform")
    snapshot = (saved and saved.snapshot) or read_directory(root, data_dir)
    warning = summary_warning(plan, output.totals)
    remote = not is_saved_plan(file)  # It is a bookmark to a run.
    warnings = (warning,) if warning else ()
    return Capture(
        plan,
        snapshot,
        held.serial,
        warnings=warnings,
        remote=remote,
        lineage=held.lineage,
        resources=held.resources,
        ids_digest=held.ids_digest,
    )


def show(runner: Runner, release: Release, var_files: Sequence[Path], file: Path) -> Plan:
    return show_with_json(runner, release, var_files, file)[0]


def show_with_json(
    runner: Runner, release: Release, var_files: Sequence[Path], file: Path
) -> tuple[Plan, bytes]:
    printed = runner.run(commands.show(release, var_files, file), limit=JSON_LIMIT).stdout
    # Version managers, wrappers and hooks have their say before the JSON, and after it.
    start = max(printed.find(b'{"format_version"'), 0)
    end = printed.find(b"\n", start)
    if start > 0 or 0 <= end < len(printed) - 1:
        printed = printed[start : end + 1 or None]
    try:
        return read_plan(printed, "The engine's plan"), printed
    except PlanTooLargeError as error:
        raise RunFailed(Failure(FailureKind.OTHER, error.problem, f"{error.advice}.")) from None
    except UserError as error:
        message = f"Cannot read what {Path(runner.program).name} show printed"
        advice = "Check that `engine` names a supported Terraform or OpenTofu."
        raise RunFailed(Failure(FailureKind.ENGINE, message, advice), str(error)) from None
