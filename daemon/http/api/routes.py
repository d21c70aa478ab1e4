"""The routes of the API."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.security import HTTPBearer

from tfwatch.daemon.http.api.admin import admin
from tfwatch.daemon.http.api.labels import WithLabels
from tfwatch.daemon.http.api.parameters import InWorkspace, InWorkspaces, Moment, Resource
from tfwatch.daemon.http.api.scans import scans
from tfwatch.daemon.http.api.uploads import uploads
from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import Queue
from tfwatch.watch import views
from tfwatch.watch.local import LocalService
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.remote.wire import API
from tfwatch.watch.requests import SilenceRequest, Text
from tfwatch.watch.reset import reset
from tfwatch.watch.workspaces import retirement
from tfwatch.watch.workspaces.rename import rename


def api(live: Live, queue: Queue) -> APIRouter:
    router = APIRouter(
        prefix=API,
        # Only to put it in the OpenAPI document. The gate is what checks it.
        dependencies=[Depends(HTTPBearer(scheme_name="token", auto_error=False))],
        responses={
            "4XX": {"model": views.Refusal, "description": "Refused"},
            503: {"model": views.Refusal, "description": "Starting, or the database is away"},
        },
        generate_unique_id_function=lambda route: route.name,
    )
    parts = (
        _findings(live),
        _workspaces(live),
        _runs(live),
        _silences(live),
        scans(live, queue),
        uploads(live),
        admin(live),
    )
    for part in parts:
        router.include_router(part)
    return router


def _findings(live: Live) -> APIRouter:
    router = APIRouter()

    @router.get("/status")
    def status(workspace: InWorkspaces, labels: WithLabels) -> views.Status:
        """Workspaces and their open findings, worst first."""
        return LocalService(live.watcher).status(workspace, labels)

    @router.get("/workspaces")
    def list_workspaces(workspace: InWorkspaces, labels: WithLabels) -> views.Workspaces:
        return views.Workspaces(workspaces=status(workspace, labels).workspaces)

    @router.get("/findings")
    def list_findings(workspace: InWorkspaces, labels: WithLabels) -> views.Findings:
        found = status(workspace, labels)
        return views.Findings(findings=found.findings, groups=found.groups)

    @router.get("/findings/{finding_id}")
    def show_finding(finding_id: int) -> views.Explanation:
        return explain_finding(live.watcher, finding_id)

    @router.get("/explain")
    def explain(resource: Resource, workspace: InWorkspace = None) -> views.Explanation:
        """The resource's open finding, or else the last one that it had."""
        return LocalService(live.watcher).explain(resource, workspace)

    @router.get("/report")
    def report(labels: WithLabels, since: Moment | None = None) -> views.Reported:
        """What opened, closed and still waits, beside the period before. By default, of the last 7 days."""
        return LocalService(live.watcher).report(since, labels)

    @router.get("/history")
    def history(
        resource: Resource, workspace: InWorkspace = None, since: Moment | None = None
    ) -> views.History:
        """One resource over time, newest first, with equal runs folded into spans."""
        return LocalService(live.watcher).history(resource, workspace, since)

    @router.post("/reset")
    def reset_finding(resource: Resource, workspace: InWorkspace = None) -> views.Reset:
        """Forget a finding's proof, after an apply was reported wrongly. Its history is kept."""
        return reset(live.watcher, resource, workspace)

    return router


def _workspaces(live: Live) -> APIRouter:
    router = APIRouter()

    @router.post("/retire")
    def retire(workspace: Text) -> views.Retired:
        """Stop reporting a workspace that no config lists. Its history is kept."""
        return retirement.retire(live.watcher, workspace)

    @router.post("/rename")
    def rename_workspace(old: Text, new: Text) -> views.Renamed:
        """Give a workspace's history, silences and announced alerts to another name."""
        renamed = rename(live.watcher, old, new)
        live.rediscover_soon()
        return renamed

    return router


def _runs(live: Live) -> APIRouter:
    router = APIRouter()

    @router.get("/runs")
    def list_runs(
        workspace: InWorkspace = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 20,
        before: Annotated[int | None, Query(description="The `next` of the previous page.")] = None,
    ) -> views.Runs:
        """Newest first."""
        return LocalService(live.watcher).runs(workspace, limit, before)

    @router.get("/runs/{run_id}")
    def show_run(run_id: int) -> views.RunDetail:
        return LocalService(live.watcher).run(run_id)

    return router


def _silences(live: Live) -> APIRouter:
    router = APIRouter()

    @router.get("/silences")
    def list_silences(workspace: InWorkspace = None) -> views.Silences:
        return LocalService(live.watcher).silences(workspace)

    @router.post("/silences", status_code=201)
    def add_silence(request: SilenceRequest) -> views.Silences:
        """One silence for a group, or for each open finding that matches."""
        return LocalService(live.watcher).add_silence(request)

    @router.delete("/silences/{silence_id}")
    def remove_silence(silence_id: int) -> views.Silences:
        return LocalService(live.watcher).remove_silence(silence_id)

    return router
