"""Make sure that a plan is of the state that was meant. The engine answers a missing state, or one that is
half written, with "create everything".
"""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from tfwatch.engine import commands
from tfwatch.engine.backend import RECORD
from tfwatch.engine.commands import Release
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.hcp import HcpWorkspace
from tfwatch.engine.runner import Refused, Runner
from tfwatch.engine.scratch import scratch
from tfwatch.engine.shadow import shadow

STATE_LIMIT = 1 << 30
_SERIAL = re.compile(rb'"serial":\s*(\d+)')


class StateSummary(NamedTuple):
    """Each part is None if it could not be read."""

    serial: int | None = None
    lineage: str | None = None
    resources: int | None = None
    ids_digest: str | None = None  # None also if no object has an id.


class _Identity(msgspec.Struct, gc=False):
    id: Any = None
    arn: Any = None  # On AWS an id is often a name, which each account may have.


class _Instance(msgspec.Struct, gc=False):
    attributes: _Identity | None = None


class _Resource(msgspec.Struct, gc=False):
    mode: str = "managed"
    type: str = ""
    instances: tuple[_Instance, ...] = ()


class _StateFile(msgspec.Struct):
    lineage: str
    resources: tuple[_Resource, ...] = ()


def require_workspace(
    name: str, local: Path | None, runner: Runner, release: Release, var_files: Sequence[Path]
) -> None:
    """Asked before every plan: on some backends, planning a workspace that has gone creates it."""
    exists = local.parent.is_dir() if local else name in workspaces(runner, release, var_files)
    if not exists:
        raise missing_workspace(name)


def require_hcp_workspace(workspace: HcpWorkspace, runner: Runner, release: Release) -> None:
    """Asked before `init` only: a plan of a workspace that has gone fails, and creates nothing."""
    with scratch(runner.home) as folder:
        lookup = shadow(runner.cwd, folder) / ".tfwatch-lookup"  # Version managers look in its parents.
        workspace.write_lookup(lookup)
        # With a prefix there is no default workspace, so `init` records the backend and opens no state.
        runner = replace(runner, cwd=lookup).with_env(TF_DATA_DIR=str(lookup), TF_WORKSPACE="default")
        try:
            runner.run(commands.init(release, (), ()), otherwise=FailureKind.BACKEND)
        except Refused:
            if not (lookup / RECORD).exists():
                raise
        if workspace.listed_as not in workspaces(runner, release, ()):
            message = f'There is no HCP Terraform workspace "{workspace.name}"'
            advice = "Check its name, and that the token may read it; tfwatch never creates one."
            raise RunFailed(Failure(FailureKind.MISSING_STATE, message, advice))


def workspaces(runner: Runner, release: Release, var_files: Sequence[Path]) -> set[str]:
    listing = runner.run(commands.list_workspaces(release, var_files), otherwise=FailureKind.BACKEND)
    lines = listing.stdout.decode(errors="replace").splitlines()
    return {line.strip("* ") for line in lines if line}


def missing_workspace(name: str) -> RunFailed:
    advice = "Check `terraform_workspace` against `terraform workspace list`; tfwatch never creates one."
    return RunFailed(Failure(FailureKind.MISSING_STATE, f'There is no Terraform workspace "{name}"', advice))


def summarise(
    saved_plan: Path | None, runner: Runner, release: Release, var_files: Sequence[Path]
) -> StateSummary:
    """With no saved plan that can be opened, the state is read a moment later than the plan read it."""
    if saved_plan:
        with zipfile.ZipFile(saved_plan) as archive:
            return summary_of(archive.read("tfstate"))
    try:
        return summary_of(runner.run(commands.pull_state(release, var_files), limit=STATE_LIMIT).stdout)
    except Refused:
        return StateSummary()


def summary_of(printed: bytes) -> StateSummary:
    """Wrappers and hooks have their say before the JSON, and after it."""
    if not (serial := _SERIAL.search(printed)):
        return StateSummary(serial=0, lineage="", resources=0)
    start, end = printed.rfind(b"{", 0, serial.start()), printed.rfind(b"}")
    try:
        state = msgspec.json.decode(memoryview(printed)[start : end + 1], type=_StateFile)
    except ValueError:
        return StateSummary(int(serial[1]))
    managed = [
        (resource.type, instance.attributes)
        for resource in state.resources
        if resource.mode == "managed"
        for instance in resource.instances
    ]
    ids = sorted(msgspec.json.encode((kind, known)) for kind, known in managed if known and known.id)
    digest = hashlib.sha256(b"".join(ids)).hexdigest() if ids else None
    # A backend may make up a lineage for a state that nobody has written.
    lineage = state.lineage if int(serial[1]) or managed else ""
    return StateSummary(int(serial[1]), lineage, len(managed), digest)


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
