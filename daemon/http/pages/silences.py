"""The page of everything that mutes findings."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import Page, PageRoute
from tfwatch.daemon.live import Live
from tfwatch.watch.queries.paging import PAGE_ROWS, paged
from tfwatch.watch.silences import list_silences


def silences_page(live: Live) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/silences")
    def show(
        request: Request, page: Page = 1, wanted: Annotated[int | None, Query(alias="id")] = None
    ) -> Response:
        watcher = live.watcher
        silences = sorted(list_silences(watcher, None).silences, key=lambda silence: silence.expires)
        positions = {silence.id: position for position, silence in enumerate(silences)}
        listed = paged(silences, positions[wanted] // PAGE_ROWS + 1 if wanted in positions else page)
        return render(request, "silences.html", watcher.now(), silences=listed, rules=watcher.settings.ignore)

    return router
