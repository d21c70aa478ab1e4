"""An admin's tasks. Every request is answered at once, so no proxy's timeout is in the way of a long plan."""

from typing import Annotated, Any

from fastapi import APIRouter, Path

from tfwatch.daemon.admin.kinds import KINDS, R, TaskKind
from tfwatch.daemon.admin.store import Task, TaskStore
from tfwatch.daemon.http.api.parameters import PublicKey
from tfwatch.daemon.http.api.scans import Choose
from tfwatch.daemon.live import Live
from tfwatch.watch.remote.wire import ADMIN_ROUTES
from tfwatch.watch.views import TaskState
from tfwatch.watch.watcher import Watcher

TaskId = Annotated[str, Path(pattern="^[0-9a-f]{32}$")]


def admin(live: Live) -> APIRouter:
    router = APIRouter(prefix=ADMIN_ROUTES)
    choose = Choose(live)

    def offer(kind: TaskKind[Any]) -> None:
        def request_task(request: Any, public_key: PublicKey) -> TaskState:
            """Have this done where the workspace is planned. Needs the admin token."""
            return TaskState(
                id=start_task(live.watcher, choose, kind, request, public_key).id, state="waiting"
            )

        request_task.__annotations__["request"] = kind.request  # FastAPI reads the body's model from there.
        router.post(f"/{kind.name}", status_code=202, name=f"request_{kind.name}")(request_task)

    for kind in KINDS:
        offer(kind)

    @router.get("/tasks/{task_id}")
    def poll_task(task_id: TaskId) -> TaskState:
        """A task that nobody polls for two minutes is cancelled, and a result lasts no longer."""
        return TaskStore(live.watcher).poll(task_id)

    @router.delete("/tasks/{task_id}")
    def remove_task(task_id: TaskId) -> TaskState:
        """Cancel a task, or delete its result."""
        TaskStore(live.watcher).remove(task_id)
        return TaskState(id=task_id, state="removed")

    return router


def start_task(watcher: Watcher, choose: Choose, kind: TaskKind[R], request: R, public_key: str) -> Task:
    workspace = choose.one(kind.workspace(watcher, request))
    return TaskStore(watcher).add(kind.name, workspace, public_key, request.model_dump_json())
