"""Find the workspaces, and plan those that a command asks for."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from tfwatch.alerts.batches import expect_scan
from tfwatch.config import roles
from tfwatch.config.errors import UserError
from tfwatch.config.waiting import next_in
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.storage import workspaces
from tfwatch.storage.database import Session
from tfwatch.watch.discovery.resolve import Estate
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.hcp.estate import with_polled
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.requests import UNKNOWN_COMMIT, Applied
from tfwatch.watch.runs.applied import applied_commit
from tfwatch.watch.runs.attempt import planned
from tfwatch.watch.runs.lock import locked
from tfwatch.watch.runs.record import record_locked
from tfwatch.watch.service import Progress
from tfwatch.watch.views import RunView
from tfwatch.watch.watcher import Watcher, build_planner
from tfwatch.watch.workspaces import select, sync
from tfwatch.watch.workspaces.backends import resolve_asking
from tfwatch.watch.workspaces.rename import as_renamed
from tfwatch.watch.workspaces.sweep import sweep


def scan(
    watcher: Watcher,
    names: Sequence[str],
    progress: Progress,
    stop: threading.Event,
    *,
    after_apply: bool,
    applied: Applied = UNKNOWN_COMMIT,
) -> list[str]:
    """Plan these workspaces or directories, or all that are configured. Returns their names.

    Setting `stop` interrupts every plan in progress, and none of those is recorded.
    """
    began, checkouts = watcher.now(), Checkouts(watcher.home, stop)
    build_planner(watcher.config, watcher.home).clear_leftovers()
    estate = resolve_asking(watcher, checkouts, stop, names, fresh_since=began)
    estate = as_renamed(watcher, with_polled(estate, watcher.settings, stop))
    chosen = _choose(watcher, names, estate)
    roles.require_to_plan(watcher.config, chosen)
    progress.began(len(chosen), estate.warnings, estate.problems)

    def run(workspace: Workspace) -> tuple[RunView | None, str]:
        if isinstance(workspace, PolledWorkspace):
            from tfwatch.watch.runs.polling import poll  # Only now is httpx worth its import.

            with locked(watcher, workspace.name, stop) as lock:
                return poll(watcher, workspace, lock).run, ""
        commit = applied_commit(applied, workspace, watcher.home) if after_apply else None
        with (
            locked(watcher, workspace.name, stop) as lock,
            planned(
                watcher,
                workspace,
                lock,
                checkouts,
                fresh_since=began,
                after_apply=after_apply,
                applied_commit=commit,
            ) as attempt,
        ):
            return record_locked(watcher, attempt, lock).run, attempt.detail

    ended: SimpleQueue[Future[tuple[RunView | None, str]]] = SimpleQueue()
    with ThreadPoolExecutor(watcher.settings.concurrency) as pool:
        try:
            running = {pool.submit(run, workspace): workspace.name for workspace in chosen}
            for future in running:
                future.add_done_callback(ended.put)
            for _ in chosen:
                latest, detail = (future := next_in(ended)).result()
                if latest:
                    progress.finished(latest, detail)
                else:
                    progress.idle(running[future])
        except BaseException:
            stop.set()
            raise
    if not names:
        sweep(watcher, estate, checkouts)
    return [workspace.name for workspace in chosen]


def _choose(watcher: Watcher, names: Sequence[str], estate: Estate) -> list[Workspace]:
    chosen: dict[str, Workspace] = {} if names else {each.name: each for each in estate.workspaces}
    with watcher.database.writing() as session:
        workspaces.lock_list(session)
        if watcher.config.file:
            sync.enrol_estate(watcher, session, estate, sole=False)
        for name in names:
            found = select.configured(name, estate.workspaces)
            if not found:
                found = [_directory(watcher, session, name, estate)]
                sync.enrol_directory(session, found[0])
            chosen |= {each.name: each for each in found}
        expect_scan(session, watcher.settings, chosen, watcher.now())
    if not chosen:
        nothing = f"{watcher.config.file} has no workspace to plan. List some under `workspaces`."
        raise UserError("\n".join(estate.problems) or nothing)
    return list(chosen.values())


def _directory(watcher: Watcher, session: Session, name: str, estate: Estate) -> Workspace:
    try:
        return select.unconfigured(name, watcher.settings.defaults, workspaces.every(session))
    except NotFoundError as error:  # A search that went wrong may have missed it.
        raise NotFoundError("\n".join([str(error), *estate.problems])) from None
