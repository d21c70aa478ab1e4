"""A group's page."""

from fastapi import APIRouter, Request, Response

from tfwatch.daemon.http.pages.commands import Commands
from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import NO_SUCH_PAGE, Page, PageRoute
from tfwatch.daemon.live import Live
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.filters import Filters
from tfwatch.watch.queries.group_record import group_record
from tfwatch.watch.queries.listing import Listings
from tfwatch.watch.queries.overview import overview
from tfwatch.watch.silences import list_silences


def group_page(live: Live, listings: Listings) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/groups/{typed}")
    def show(request: Request, typed: str, page: Page = 1) -> Response:
        watcher, group_id = live.watcher, typed.lower()
        if not group_id.isalnum():
            raise NotFoundError(NO_SUCH_PAGE)
        record = group_record(watcher, group_id)
        worst = record.example.finding if record.example and record.example.group else None
        return render(
            request,
            "group.html",
            watcher.now(),
            group_id=group_id,
            record=record,
            members=overview(watcher, listings, Filters(groups=(group_id,), silenced="shown"), page).listed,
            silences=[each for each in list_silences(watcher, None).silences if each.group == group_id],
            commands=worst and Commands(request, watcher).for_group(worst, record.workspace, group_id),
        )

    return router
