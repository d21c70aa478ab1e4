"""One finding's page. Each of its long lists is paged by a parameter of its own."""

from fastapi import APIRouter, Request, Response

from tfwatch.daemon.http.actions.shown import digest
from tfwatch.daemon.http.pages.commands import Commands
from tfwatch.daemon.http.pages.rendering import render
from tfwatch.daemon.http.pages.routing import Page, PageRoute
from tfwatch.daemon.live import Live
from tfwatch.diagnosis.memory import MAX_VALUES
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.queries.history import history_of
from tfwatch.watch.queries.paging import paged
from tfwatch.watch.queries.status import status
from tfwatch.watch.queries.timeline import timeline
from tfwatch.watch.silences import muted_by


def finding_page(live: Live) -> APIRouter:
    router = APIRouter(route_class=PageRoute)

    @router.get("/findings/{finding_id}")
    def show(
        request: Request,
        finding_id: int,
        cascade: Page = 1,
        history: Page = 1,
        resources: Page = 1,
        before: int | None = None,
    ) -> Response:
        watcher = live.watcher
        explanation = explain_finding(watcher, finding_id)
        finding, name = explanation.finding, explanation.finding.workspace
        current = status(watcher, [name])
        (workspace,) = current.workspaces
        open_at = {(each.address, each.deposed): each for each in current.findings}
        family = [open_at.get((each.address, each.deposed), each) for each in (finding, *explanation.cascade)]
        silences, ignore_rules = muted_by(watcher, finding) if finding.silenced else ([], [])
        return render(
            request,
            "finding.html",
            watcher.now(),
            explanation=explanation,
            shown=digest(explanation),
            workspace=workspace,
            latest=family[0],
            silences=silences,
            ignore_rules=ignore_rules,
            MAX_VALUES=MAX_VALUES,
            cascade=paged(explanation.cascade, cascade),
            timeline=timeline(watcher, name, family, before, resources, others=False),
            spans=paged(history_of(watcher, finding), history),
            commands=Commands(request, watcher).for_finding(finding, workspace, explanation.group),
        )

    return router
