"""Plan now, and show the diff. Each has a page that refreshes itself until the engine has finished."""

import json
from datetime import timedelta
from typing import Annotated

import msgspec
from fastapi import APIRouter, Form, Request, Response

from tfwatch.daemon.admin.kinds import DIFF
from tfwatch.daemon.admin.store import TaskStore
from tfwatch.daemon.http.actions.acting import Actor, Posting, Waiting
from tfwatch.daemon.http.api.admin import TaskId, start_task
from tfwatch.daemon.http.api.scans import Choose, request_runs
from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import PageRoute
from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import Queue
from tfwatch.watch.activity import ActivityKind, find_activity
from tfwatch.watch.diff import notation
from tfwatch.watch.diff.views import Diff
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.remote.wire import TaskResult
from tfwatch.watch.requests import DiffRequest, Storable

REFRESH = {"Refresh": "2"}
# On top of twice the workspace's timeout: once for a run that was in its way, and once for its own.
GRACE = timedelta(minutes=1)

WorkspaceName = Annotated[str, Form(min_length=1), Storable]


def plans(live: Live, queue: Queue) -> APIRouter:
    router = APIRouter(route_class=PageRoute)
    choose = Choose(live)

    @router.post("/plan")
    def plan_now(request: Request, actor: Posting, workspace: WorkspaceName) -> Response:
        visitor, name, now = request.state.visitor, choose.one(workspace), actor.watcher.now()
        for earlier in visitor.activity(name, None):
            is_repeat = earlier.kind == ActivityKind.PLAN and actor.has_just(earlier.author, earlier.at)
            if is_repeat and not visitor.answer_to(earlier):
                return actor.go_wait(f"/plan/{earlier.id}")
        request_runs(actor.watcher, queue, [name], now)
        summary = "asked for its runs to be read" if visitor.is_polled(name) else "asked for a plan"
        return actor.go_wait(f"/plan/{actor.record(ActivityKind.PLAN, summary, name, at=now)}")

    @router.get("/plan/{activity_id}")
    def wait_for_plan(request: Request, actor: Waiting, activity_id: int) -> Response:
        asked, now = find_activity(actor.watcher, activity_id), actor.watcher.now()
        if not asked or asked.kind != ActivityKind.PLAN:
            raise NotFoundError("Nobody has asked for that plan.")
        if request.state.visitor.answer_to(asked):
            return actor.go_back(activity_id)
        workspace = live.workspaces.get(asked.workspace or "")
        overdue = not workspace or now > asked.at + 2 * workspace.timeout + GRACE
        page = render(request, "planning.html", now, asked=asked, overdue=overdue, back=actor.back)
        page.headers.update({} if overdue else REFRESH)
        return page

    @router.post("/diff")
    def ask_for_diff(
        actor: Posting, workspace: WorkspaceName, resource: Annotated[str, Form(), Storable] = ""
    ) -> Response:
        asked = DiffRequest(workspace=choose.one(workspace), resource=resource or None)
        task = start_task(actor.watcher, choose, DIFF, asked, actor.signed_in.recipient.public_key)
        shown = actor.watcher.mask(resource)
        actor.record(ActivityKind.DIFF, f"asked for the diff{' of ' if shown else ''}{shown}", task.workspace)
        return actor.go_wait(f"/diff/{task.id}", workspace=task.workspace, resource=shown)

    router.get("/diff/{task_id}")(_show_diff)
    router.post("/diff/{task_id}/cancel")(_cancel_diff)
    return router


def _show_diff(
    request: Request, actor: Waiting, task_id: TaskId, workspace: str = "", resource: str = ""
) -> Response:
    """The parameters are only for asking again, once the task is gone."""
    store = TaskStore(actor.watcher)

    def page(state: str, **facts: object) -> Response:
        asked = {"workspace": workspace, "resource": resource, "task_id": task_id, "back": actor.back}
        return render(request, "diff.html", actor.watcher.now(), state=state, **asked, **facts)

    if not _is_own(actor, task_id):
        gone = page("gone")
        gone.status_code = 410
        return gone
    task = store.poll(task_id)
    if task.result is None:
        waiting = page(task.state)
        waiting.headers.update(REFRESH)
        return waiting
    store.remove(task_id)
    result = msgspec.json.decode(actor.signed_in.recipient.open(task.result), type=TaskResult)
    if result.error:
        return page("failed", result=result)
    # Pydantic's own parser gives up on values that are nested as deeply as a plan's may be.
    return page("done", diff=Diff.model_validate(json.loads(result.body)), notation=notation)


def _cancel_diff(actor: Posting, task_id: TaskId) -> Response:
    if _is_own(actor, task_id):
        TaskStore(actor.watcher).remove(task_id)
    return actor.go_back()


def _is_own(actor: Actor, task_id: str) -> bool:
    task = TaskStore(actor.watcher).find(task_id)
    return task is not None and task.public_key == actor.signed_in.recipient.public_key
