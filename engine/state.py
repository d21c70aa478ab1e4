"""Make sure that a plan is of the state that was meant. The engine answers a missing state, or one that is
half written, with "create everything".
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tfwatch.engine import commands
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.runner import Refused, Runner

STATE_LIMIT = 1 << 30
_SERIAL = re.compile(rb'"serial":\s*(\d+)')


def require_workspace(
    name: str, local: Path | None, runner: Runner, release: Release, var_files: Sequence[Path]
) -> None:
    """Asked before every plan: on some backends, planning a workspace that has gone creates it."""
    if local:
        exists = local.parent.is_dir()
    else:
        listing = runner.run(commands.list_workspaces(release, var_files), otherwise=FailureKind.BACKEND)
        exists = name in {line.strip("* ") for line in listing.stdout.decode(errors="replace").splitlines()}
    if not exists:
        raise missing_workspace(name)


def missing_workspace(name: str) -> RunFailed:
    advice = "Check `terraform_workspace` against `terraform workspace list`; tfwatch never creates one."
    return RunFailed(Failure(FailureKind.MISSING_STATE, f'There is no Terraform workspace "{name}"', advice))


def pull_serial(runner: Runner, release: Release, var_files: Sequence[Path]) -> int | None:
    """For a saved plan that cannot be opened. The state is read a moment later than the plan read it."""
    try:
        state = runner.run(commands.pull_state(release, var_files), limit=STATE_LIMIT).stdout
    except Refused:
        return None
    serial = _SERIAL.search(state)
    return int(serial[1]) if serial else 0


@contextmanager
def watching(local: Path | None) -> Iterator[None]:
    """Blame a failure to load local state on an apply, which rewrites the file in place."""
    try:
        yield
    except Refused as refused:
        if local and refused.says("state file could not be parsed"):
            raise unsteady(local, refused.detail) from None
        raise


def version_of(local: Path | None) -> int | None:
    return local.stat().st_mtime_ns if local and local.exists() else None


def require_whole(local: Path | None, serial: int | None) -> None:
    """Serial 0 beside a state file that has another, or none, means that the plan found the file empty."""
    if local and serial == 0 and local.exists():
        with local.open("rb") as file:
            own = _SERIAL.search(file.read(4096))
        if not own or int(own[1]):
            raise unsteady(local)


def unsteady(local: Path, detail: str = "") -> RunFailed:
    advice = "An apply may be rewriting it. If none is, restore it from its backup."
    message = f"{local.name} is empty or cut short"
    return RunFailed(Failure(FailureKind.MISSING_STATE, message, advice, transient=True), detail)
