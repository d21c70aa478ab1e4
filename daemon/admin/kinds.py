"""What an admin may ask for. Each kind gets the route /admin/NAME."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.watch.fix import served
from tfwatch.watch.fix.fixer import FixRequest
from tfwatch.watch.requests import Asked
from tfwatch.watch.watcher import Watcher

R = TypeVar("R", bound=Asked)


@dataclass(frozen=True)
class Kind(Generic[R]):
    name: str
    request: type[R]
    workspace: Callable[[Watcher, R], str]  # Answered from the database, while the caller waits.
    run: Callable[[Watcher, Workspace, R, Stop], bytes]  # Where that workspace is planned, under its lock.


KINDS: list[Kind[Any]] = [
    Kind(served.PATCH_TASK, FixRequest, served.workspace_of, served.serve_patch),
    Kind(served.DESTINATION_TASK, FixRequest, served.workspace_of, served.serve_destination),
]
