"""Plan now. Nothing is kept between the request and the polls: the runs themselves are the answer."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query

from tfwatch.alerts.batches import expect_scan
from tfwatch.config.patterns import is_glob, matches
from tfwatch.config.workspaces import Workspace
from tfwatch.daemon.admin.store import TaskStore
from tfwatch.daemon.http.api.parameters import MAX_NAMES, AdminsKey, CallersClone, Moment
from tfwatch.daemon.live import Live
from tfwatch.daemon.queues import Queue
from tfwatch.engine.failures import Failure, FailureKind
from tfwatch.storage import runs, workspaces
from tfwatch.storage.runs import Run
from tfwatch.storage.tables import RunRow, WorkspaceOrigin
from tfwatch.watch.errors import NotFoundError, NotReadyError
from tfwatch.watch.lookup import suggest
from tfwatch.watch.queries.runs import polled_run, run_view
from tfwatch.watch.requests import UNKNOWN_COMMIT, Applied, ScanRequest, Text
from tfwatch.watch.runs.jobs import Job
from tfwatch.watch.views import Finished, Queued, RunView
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces.select import not_planned_here, only_one

_NO_PLAN = Failure(FailureKind.OTHER, "It has no plan on HCP Terraform yet", "Start a run there.")
RUNS_SEARCHED = 100
STARTING = "The daemon is still looking for its workspaces. Try again in a moment."


class Choose:
    """The workspaces that a request names, once the daemon is ready to plan them."""

    def __init__(self, live: Live) -> None:
        self._live, self._before_first_look = live, live.estate

    def __call__(self, targets: Sequence[str]) -> dict[str, Workspace]:
        live, estate = self._live, self._live.estate
        if estate is self._before_first_look and not estate.workspaces:
            raise NotReadyError(STARTING)
        with live.watcher.database.reading() as session:
            for row in workspaces.every(session, only=set(targets) - live.workspaces.keys()):
                if not row.is_configured:
                    raise NotFoundError(not_planned_here(row))
            chosen = _choose(targets, live.workspaces, estate.problems)
            if chosen.keys() - workspaces.names(session):  # Found a moment ago, and not yet enrolled.
                raise NotReadyError(STARTING)
        return chosen

    def one(self, target: str) -> str:
        return only_one(target, list(self([target]).values())).name


def scans(live: Live, queue: Queue) -> APIRouter:
    router = APIRouter()
    choose = Choose(live)

    @router.post("/scan", status_code=202)
    def request_scan(request: ScanRequest, clone: CallersClone, admins_key: AdminsKey) -> Queued:
        """Queue a run of each workspace, ahead of the scheduled ones."""
        chosen = choose(request.workspaces)
        watcher, estate = live.watcher, live.estate
        now, applied = watcher.now(), Applied(request.commit, clone)
        error_tasks = TaskStore(watcher).await_errors(chosen, admins_key, now) if admins_key else {}
        request_runs(watcher, queue, chosen, now, request.after_apply, applied)
        return Queued(
            workspaces=list(chosen),
            since=now,
            timeout_seconds=int(max(workspace.timeout for workspace in chosen.values()).total_seconds()),
            warnings=estate.warnings,
            problems=estate.problems,
            error_tasks=error_tasks,
        )

    @router.get("/scan")
    def poll_scan(
        workspace: Annotated[list[Text], Query(max_length=MAX_NAMES)],
        since: Annotated[Moment, Query(description="As the request for the scan answered.")],
        after_apply: bool = False,
    ) -> Finished:
        """For each workspace that has one yet, the first run that began after the request."""
        return finished_runs(live.watcher, workspace, since, after_apply)

    return router


def _choose(
    targets: Sequence[str], known: Mapping[str, Workspace], problems: Sequence[str]
) -> dict[str, Workspace]:
    """By name or glob only. Unlike a local `scan`, a request never names a directory."""
    chosen = {} if targets else dict(known)
    for target in dict.fromkeys(targets):
        if target in known:
            chosen[target] = known[target]
        elif is_glob(target) and (found := {n: each for n, each in known.items() if matches(target, n)}):
            chosen |= found
        else:
            hint = suggest(target, known) or "It plans only those in its config, and never a directory."
            raise NotFoundError(f"The daemon plans no workspace called {target}. {hint}")
    if not chosen:
        nothing = "The daemon has no workspace to plan. List some under `workspaces` in its config."
        raise NotFoundError("\n".join(problems) or nothing)
    return chosen


def request_runs(
    watcher: Watcher,
    queue: Queue,
    names: Collection[str],
    now: datetime,
    after_apply: bool = False,
    applied: Applied = UNKNOWN_COMMIT,
) -> None:
    with watcher.database.writing() as session:
        expect_scan(session, watcher.settings, names, now)
    for name in names:
        queue.put(Job(name, due=now, after_apply=after_apply, requested=True, applied=applied))


def finished_runs(
    watcher: Watcher, names: Sequence[str], since: datetime, after_apply: bool = False
) -> Finished:
    now = watcher.now()

    def answers(run: RunRow) -> bool:
        # A pushed plan has no duration, and its time is whatever its sender said.
        return run.duration_ms is not None and since <= run.at <= now and (run.after_apply or not after_apply)

    found, idle = [], []
    with watcher.database.reading() as session:
        for row in workspaces.every(session, only=names):
            if not row.last_checked_at or row.last_checked_at < since:
                continue
            if row.origin != WorkspaceOrigin.HCP:
                newest_first = runs.page(session, row.id, None, RUNS_SEARCHED)
                found += [run_view(run) for run in newest_first if answers(run.row)][-1:]
            elif latest := polled_run(session, row):
                found.append(latest)
            else:
                idle.append(row.name)
                found.append(_no_run(row.name, row.last_checked_at))
    return Finished(runs=found, idle=idle)


def _no_run(name: str, at: datetime) -> RunView:
    """A client that knows nothing of `idle` waits until each workspace has a run."""
    row = RunRow(id=0, workspace_id=0, seq=0, at=at, result="failed", failure=_NO_PLAN)
    return run_view(Run(row, name, None))
