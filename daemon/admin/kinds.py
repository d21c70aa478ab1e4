"""What an admin may ask for. Each kind gets the route /admin/NAME."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.watch.diff.diff import diff_locked, refuse_ingested
from tfwatch.watch.fix import served
from tfwatch.watch.fix.fixer import FixRequest
from tfwatch.watch.requests import Asked, DiffRequest
from tfwatch.watch.watcher import Watcher

R = TypeVar("R", bound=Asked)


@dataclass(frozen=True)
class TaskKind(Generic[R]):
    name: str
    request: type[R]
    workspace: Callable[[Watcher, R], str]  # Answered from the database, while the caller waits.
    run: Callable[[Watcher, Workspace, R, Stop], bytes]  # Where that workspace is planned, under its lock.


def _diff(watcher: Watcher, workspace: Workspace, request: DiffRequest, stop: Stop) -> bytes:
    return diff_locked(watcher, workspace, request, stop).model_dump_json().encode()


DIFF = TaskKind("diff", DiffRequest, refuse_ingested, _diff)
KINDS: list[TaskKind[Any]] = [
    DIFF,
    TaskKind(served.PATCH_TASK, FixRequest, served.workspace_of, served.serve_patch),
    TaskKind(served.DESTINATION_TASK, FixRequest, served.workspace_of, served.serve_destination),
]
