"""The overview, and its filters as an address gives them."""

from collections.abc import Iterable
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import Page, PageRoute, Several
from tfwatch.daemon.live import Live
from tfwatch.watch.queries.filters import Filters, Silenced
from tfwatch.watch.queries.listing import Listings, State
from tfwatch.watch.queries.overview import overview

States = Annotated[tuple[Literal[State, ""], ...], Query()]


def overview_page(live: Live, listings: Listings) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/")
    def show(
        request: Request,
        q: Several = (),
        status: States = (),
        label: Several = (),
        group: Several = (),
        silenced: Silenced = "hidden",
        page: Page = 1,
    ) -> Response:
        watcher = live.watcher
        groups = _given(map(str.lower, group))
        filters = Filters(" ".join(_given(q)), _given(status), _given(label), groups, silenced)
        return render(
            request,
            "overview.html",
            watcher.now(),
            overview=overview(watcher, listings, filters, page),
            filters=filters,
            narrowed_by=_in_words(filters),
            old_config_from=None if live.reload_succeeded else live.reloaded_at,
        )

    return router


def _given(values: Iterable[str]) -> tuple[str, ...]:
    """A form sends its empty fields too."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


def _in_words(filters: Filters) -> str:
    """As in: phantom or drift, team=platform, “bucket”."""
    silenced = {"shown": "with silenced", "only": "only silenced"}.get(filters.silenced)
    groups = " or ".join(f"group {group}" for group in filters.groups)
    text = filters.text and f"“{filters.text}”"
    return ", ".join(filter(None, (" or ".join(filters.states), *filters.labels, groups, text, silenced)))
