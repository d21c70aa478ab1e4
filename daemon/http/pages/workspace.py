"""One workspace's page."""

from fastapi import APIRouter, Request, Response

from tfwatch.daemon.http.pages.commands import Commands
from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import NO_SUCH_PAGE, Page, PageRoute
from tfwatch.daemon.live import Live
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.status import status
from tfwatch.watch.queries.timeline import timeline
from tfwatch.watch.queries.workspace import standing


def workspace_page(live: Live) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/workspaces/{name:path}")
    def show(
        request: Request, name: str, page: Page = 1, resources: Page = 1, before: int | None = None
    ) -> Response:
        watcher, name = live.watcher, name.strip()
        if not name or not name.isprintable():
            raise NotFoundError(NO_SUCH_PAGE)
        stands = standing(watcher, name, page)  # First, since `status` would take an unknown name for a glob.
        current = status(watcher, [name])
        (workspace,) = current.workspaces
        return render(
            request,
            "workspace.html",
            watcher.now(),
            workspace=workspace,
            standing=stands,
            timeline=timeline(watcher, name, current.findings, before, resources),
            commands=Commands(request, watcher).for_workspace(workspace),
        )

    return router
