"""A daemon's or a worker's side of `fix`. It pushes nothing, and needs no forge's token."""

import msgspec
from msgspec import Struct

from tfwatch.config.errors import UserError
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.failures import RunFailed
from tfwatch.watch.fix.fixer import FixRequest, LocalFixer
from tfwatch.watch.fix.result import PatchReport
from tfwatch.watch.fix.target import find_target
from tfwatch.watch.watcher import Watcher

PATCH_TASK, DESTINATION_TASK = "fix", "fix-destination"


class ServedPatch(Struct):
    """The advice holds whether or not there is a patch, so a refusal comes with it."""

    told: list[str]
    report: PatchReport | None = None
    diff: bytes = b""
    error: str = ""
    detail: str = ""


def workspace_of(watcher: Watcher, request: FixRequest) -> str:
    return find_target(watcher, request.resource, request.workspace).row.name


def serve_destination(watcher: Watcher, workspace: Workspace, request: FixRequest, stop: Stop) -> bytes:
    return msgspec.json.encode(_fixer(watcher, workspace, request, stop).destination())


def serve_patch(watcher: Watcher, workspace: Workspace, request: FixRequest, stop: Stop) -> bytes:
    served = ServedPatch([])
    try:
        patch = _fixer(watcher, workspace, request, stop).patch(served.told.append)
        served.report, served.diff = patch.report, patch.diff
    except RunFailed as failed:
        served.error, served.detail = str(failed), failed.detail
    except UserError as refusal:
        served.error = str(refusal)
    return msgspec.json.encode(served)


def _fixer(watcher: Watcher, workspace: Workspace, request: FixRequest, stop: Stop) -> LocalFixer:
    """For the workspace whose lock is held, whatever the resource has come to match since."""
    return LocalFixer(watcher, request.model_copy(update={"workspace": workspace.name}), stop=stop)
