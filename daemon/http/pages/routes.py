"""Every page, and the files that they link to."""

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from tfwatch.daemon.http.pages.finding import finding_page
from tfwatch.daemon.http.pages.group import group_page
from tfwatch.daemon.http.pages.overview import overview_page
from tfwatch.daemon.http.pages.rendering import ASSETS
from tfwatch.daemon.http.pages.report import report_page
from tfwatch.daemon.http.pages.routing import NO_SUCH_PAGE, PageRoute
from tfwatch.daemon.http.pages.silences import silences_page
from tfwatch.daemon.http.pages.workspace import workspace_page
from tfwatch.daemon.live import Live
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.listing import Listings


def pages(live: Live) -> APIRouter:
    router = APIRouter(include_in_schema=False, route_class=PageRoute)
    listings = Listings()
    router.include_router(overview_page(live, listings))
    router.include_router(group_page(live, listings))
    router.include_router(workspace_page(live))
    router.include_router(finding_page(live))
    router.include_router(report_page(live))
    router.include_router(silences_page(live))

    @router.get("/static/{name}")
    async def asset(name: str) -> Response:
        if name not in ASSETS:
            raise NotFoundError(NO_SUCH_PAGE)
        return FileResponse(ASSETS[name])

    return router
