"""What each page asks of the history."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import FileResponse

from tfwatch.daemon.http.pages.commands import Commands
from tfwatch.daemon.http.pages.rendering import ASSETS, render
from tfwatch.daemon.http.pages.routing import NO_SUCH_PAGE, Page, PageRoute, Typed
from tfwatch.daemon.live import Live
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.queries.history import history
from tfwatch.watch.queries.listing import Listings, State
from tfwatch.watch.queries.overview import Filters, Silenced, overview
from tfwatch.watch.queries.status import status
from tfwatch.watch.queries.timeline import timeline
from tfwatch.watch.silences import list_silences


def pages(live: Live) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=PageRoute)
    listings = Listings()

    @router.get("/")
    def overview_page(
        request: Request,
        q: Typed = "",
        state: Annotated[Literal[State, ""], Query(alias="status")] = "",
        label: Typed = "",
        silenced: Silenced = "hidden",
        group: Typed = "",
        page: Page = 1,
    ) -> Response:
        watcher, filters = live.watcher, Filters(q.strip(), state, label.strip(), silenced, group.strip())
        found = overview(watcher, listings, filters, page)
        return render(request, "overview.html", watcher.now(), overview=found, filters=filters)

    @router.get("/workspaces/{name:path}")
    def workspace_page(request: Request, name: str, page: Page = 1, before: int | None = None) -> Response:
        watcher, name = live.watcher, name.strip()
        if not name or not name.isprintable():
            raise NotFoundError(NO_SUCH_PAGE)
        current = status(watcher, [name])
        return render(
            request,
            "workspace.html",
            watcher.now(),
            workspace=current.workspaces[0],
            overview=overview(watcher, listings, Filters(silenced="shown"), page, name),
            timeline=timeline(watcher, name, current.findings, before),
            before=before,
            commands=Commands(request, watcher).for_workspace(current.workspaces[0]),
        )

    @router.get("/findings/{finding_id}")
    def finding_page(request: Request, finding_id: int) -> Response:
        watcher = live.watcher
        explanation = explain_finding(watcher, finding_id)
        finding, name = explanation.finding, explanation.finding.workspace
        current = status(watcher, [name])
        open_at = {(each.address, each.deposed): each for each in current.findings}
        latest = open_at.get((finding.address, finding.deposed), finding)
        silences = list_silences(watcher, name).silences
        spans = history(watcher, finding.address, name, None).spans
        return render(
            request,
            "finding.html",
            watcher.now(),
            explanation=explanation,
            workspace=current.workspaces[0],
            latest=latest,
            silences=[s for s in silences if (s.group or s.address) in (finding.group, finding.address)],
            timeline=timeline(
                watcher,
                name,
                [latest, *(open_at.get((f.address, f.deposed), f) for f in explanation.cascade)],
                others=False,
            ),
            spans=[span for span in spans if span.deposed == finding.deposed],
            commands=Commands(request, watcher).for_finding(
                finding, current.workspaces[0], explanation.group
            ),
        )

    @router.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in ASSETS:
            raise NotFoundError(NO_SUCH_PAGE)
        return FileResponse(ASSETS[name])

    return router
