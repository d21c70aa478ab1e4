"""What each page asks of the history."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.routing import APIRoute

from tfwatch.daemon.http.pages import commands
from tfwatch.daemon.http.pages.rendering import ASSETS, problem, render
from tfwatch.daemon.live import Live
from tfwatch.storage.database import StorageError
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.queries.history import history
from tfwatch.watch.queries.listing import Listings, State
from tfwatch.watch.queries.overview import Filters, Silenced, overview
from tfwatch.watch.queries.status import status
from tfwatch.watch.queries.timeline import timeline
from tfwatch.watch.silences import list_silences

MAX_FILTER_LENGTH = 1000
NO_SUCH_PAGE = "There is no such page. Check that the link was copied whole."

Page = Annotated[int, Query(ge=1)]
Typed = Annotated[str, Query(max_length=MAX_FILTER_LENGTH)]


class _PageRoute(APIRoute):
    """Answers a refusal with a page, where the API would answer with JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            try:
                return await handle(request)
            except NotFoundError as error:
                return problem(request, 404, "Not found", str(error))
            except StorageError as error:
                return problem(request, 503, "The history cannot be read", str(error))
            except RequestValidationError as error:
                fault = error.errors()[0]
                if fault["loc"][0] == "path":
                    return problem(request, 404, "Not found", NO_SUCH_PAGE)
                return problem(
                    request, 400, "This link is not right", f"`{fault['loc'][1]}`: {fault['msg']}."
                )

        return explained


def pages(live: Live) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=_PageRoute)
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
            commands=commands.for_workspace(name),
            server=watcher.settings.external_url,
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
            commands=commands.for_finding(finding, explanation.group),
            server=watcher.settings.external_url,
        )

    @router.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in ASSETS:
            raise NotFoundError(NO_SUCH_PAGE)
        return FileResponse(ASSETS[name])

    return router
