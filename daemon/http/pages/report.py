"""The report, as a page."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import AfterValidator, BeforeValidator

from tfwatch.alerts.report_wording import ReportText
from tfwatch.alerts.wording import MAX_NAMED, Style
from tfwatch.config.durations import parse_duration
from tfwatch.config.fields import parse_label_filter
from tfwatch.daemon.http.api.labels import Pairs
from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import MAX_REPEATS, Page, PageRoute, Typed
from tfwatch.daemon.live import Live
from tfwatch.watch.queries.paging import paged
from tfwatch.watch.queries.report import report

PERIODS = ("1d", "7d", "30d", "90d")
LIST_ROWS = 15


def _check_duration(text: str) -> str:
    parse_duration(text)
    return text


def _filled_in(fields: Iterable[str]) -> list[str]:
    """The form always has an empty field, for one more label."""
    return list(filter(None, map(str.strip, fields)))


def report_page(live: Live) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/report")
    def show(
        request: Request,
        since: Annotated[Typed, AfterValidator(_check_duration)] = "7d",
        label: Annotated[Pairs, BeforeValidator(_filled_in), Query(max_length=MAX_REPEATS)] = (),
        deletes: Page = 1,
        failures: Page = 1,
        unapplied: Page = 1,
        groups: Page = 1,
        by_label: Page = 1,
        silences: Page = 1,
    ) -> Response:
        """Each list turns its own pages."""
        watcher, labels = live.watcher, parse_label_filter(label)
        found = report(watcher, watcher.now() - parse_duration(since), labels).report
        return render(
            request,
            "report.html",
            watcher.now(),
            report=found,
            preamble=ReportText(found, Style()).preamble(),
            lists={
                "deletes": paged(found.deletes.items, deletes, LIST_ROWS),
                "failures": paged(found.failures.items, failures, LIST_ROWS),
                "unapplied": paged(found.unapplied.items, unapplied, LIST_ROWS),
                "groups": paged(found.groups.items, groups, LIST_ROWS),
                "by_label": paged(found.labels.items, by_label, LIST_ROWS),
                "silences": paged(found.silences.items, silences, LIST_ROWS),
            },
            since=since,
            periods=list(dict.fromkeys([*PERIODS, since])),
            labels=labels,
            MAX_NAMED=MAX_NAMED,
        )

    return router
