"""Plan a workspace afresh for its values. No run is recorded."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from tfwatch.config import roles
from tfwatch.config.patterns import is_glob, matches
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.diagnosis.masking import Mask, without_passwords
from tfwatch.engine.git.checkouts import Checkouts
from tfwatch.plans.model import Plan
from tfwatch.storage import workspaces
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.diff.decrypted import decrypted
from tfwatch.watch.diff.resources import PlanDiff
from tfwatch.watch.diff.views import Diff
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.hcp.estate import with_polled
from tfwatch.watch.hcp.latest import latest_plan
from tfwatch.watch.hcp.service import connected
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.lookup import suggest
from tfwatch.watch.requests import DiffRequest
from tfwatch.watch.runs.lock import locked
from tfwatch.watch.runs.planning import Planning
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import select
from tfwatch.watch.workspaces.backends import resolve_asking
from tfwatch.watch.workspaces.rename import as_renamed


def diff_here(watcher: Watcher, request: DiffRequest) -> Diff:
    """For a workspace of this machine's config, or a directory."""
    interrupted = threading.Event()
    stop: Stop = interrupted
    target = refuse_ingested(watcher, request)
    found = resolve_asking(
        watcher, Checkouts(watcher.home, stop), interrupted, [target], fresh_since=watcher.now()
    )
    found = with_polled(found, watcher.settings, stop)
    with watcher.database.reading() as session:
        rows = workspaces.every(session)
    chosen = select.configured(target, as_renamed(watcher, found).workspaces)
    if not chosen and found.problems:
        raise NotFoundError("\n".join(found.problems))
    workspace = select.only_one(
        target, chosen or [select.unconfigured(target, watcher.settings.defaults, rows)]
    )
    roles.require_to_plan(watcher.config, [workspace])
    with ExitStack() as stack:
        if any(row.name == workspace.name for row in rows):
            stop = stack.enter_context(locked(watcher, workspace.name, stop)).stop
        else:  # It has no history, and is given none.
            stack.enter_context(watcher.home.lock(f"workspace:{workspace.name}", stop))
        return diff_locked(watcher, workspace, request, stop)


def diff_locked(watcher: Watcher, workspace: Workspace, request: DiffRequest, stop: Stop) -> Diff:
    if isinstance(workspace, PolledWorkspace):  # A fresh plan would be a run there.
        with connected(workspace, watcher.settings, stop) as service:
            capture = latest_plan(service)
    else:
        with closing(Planning(watcher, workspace, Checkouts(watcher.home, stop), stop)) as planning:
            planning.check_out(fresh_since=watcher.now())
            capture = planning.plan(needs_state=True)  # A plan with no changes may still show drift.
    plan = replace(capture.plan, sensitive_inputs=(*capture.plan.sensitive_inputs, *decrypted(capture)))
    shown = PlanDiff(plan, watcher.mask, _selector(request.resource, plan, watcher.mask))
    return Diff(
        workspace=workspace.name,
        commit=capture.commit.id if capture.commit else None,
        drift=shown.drift(),
        changes=shown.changes(),
        warnings=[*map(watcher.mask, capture.warnings), *shown.warnings()],
    )


def refuse_ingested(watcher: Watcher, request: DiffRequest) -> str:
    """Returns the workspace as it was typed."""
    with watcher.database.reading() as session:
        row = workspaces.named(session, request.workspace)
    if row and row.origin == WorkspaceOrigin.PUSHED and not watcher.settings.workspace(row.name):
        raise NotFoundError(
            f"tfwatch only receives plans of {row.name}, keeps none of their values, and cannot plan it. "
            "Read the plan where it was made, or run `tfwatch diff DIR` on a machine that can plan it."
        )
    return request.workspace


def _selector(typed: str | None, plan: Plan, mask: Mask) -> Callable[[str], bool]:
    """An exact address first, else a glob, else a part of any number of addresses."""
    if typed is None:
        return lambda _: True
    shown = {each.address: mask(each.address) for each in (*plan.resources, *plan.drift)}
    text = mask.spellings(typed)[-1]

    def fits(address: str) -> bool:
        return matches(text, address) if is_glob(text) else text.casefold() in address.casefold()

    found = {address for address, masked in shown.items() if masked == text}
    if found := found or {address for address, masked in shown.items() if fits(masked)}:
        return found.__contains__
    typed = without_passwords(typed)
    hint = suggest(typed, set(shown.values())) or "Leave it out to see every change."
    raise NotFoundError(f"No resource in the plan matches {typed}. {hint}")
