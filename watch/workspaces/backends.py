"""Ask backends for their Terraform workspaces, and pass the answers on to other machines."""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from tfwatch.config import roles
from tfwatch.config.home import Home
from tfwatch.config.loader import Config
from tfwatch.config.patterns import matches
from tfwatch.config.stop import Stop
from tfwatch.config.workspaces import Workspace
from tfwatch.engine.classify import VERBOSE
from tfwatch.engine.failures import Failure, FailureKind, RunFailed
from tfwatch.engine.git.checkouts import ANY_TIME, Checkouts
from tfwatch.storage import facts
from tfwatch.watch.discovery import listed
from tfwatch.watch.discovery.listed import ListedRoot, WorkspaceList
from tfwatch.watch.discovery.resolve import Estate, resolve
from tfwatch.watch.watcher import Watcher, build_planner


def resolve_stored(watcher: Watcher, checkouts: Checkouts, *, fresh_since: datetime) -> Estate:
    """The estate, with the answers that any machine has had."""
    estate = resolve(watcher.settings, checkouts, fresh_since=fresh_since)
    answers = share(watcher, estate.listed)
    is_current = all(answers[root.key] == root.answer for root in estate.listed)
    return estate if is_current else resolve(watcher.settings, checkouts, fresh_since=fresh_since)


def resolve_asking(
    watcher: Watcher,
    checkouts: Checkouts,
    stop: threading.Event,
    targets: Sequence[str],
    *,
    fresh_since: datetime,
) -> Estate:
    """The estate, after asking the backends that the targets may mean. With no target, all are asked."""
    estate = resolve_stored(watcher, checkouts, fresh_since=fresh_since)
    wanted = meant_by(targets, estate.listed) if targets else estate.listed
    if not wanted:
        return estate
    ask_all(watcher.config, checkouts, stop, wanted, watcher.now)
    return resolve_stored(watcher, checkouts, fresh_since=fresh_since)


def meant_by(targets: Iterable[str], roots: Sequence[ListedRoot]) -> list[ListedRoot]:
    """A target is a name, a glob over names, or a directory."""

    def may_mean(target: str, root: ListedRoot) -> bool:
        name, is_here = root.workspace.name, not root.workspace.git
        is_named = f"{target}:".startswith(f"{name}:") or matches(target.rpartition(":")[0] or target, name)
        is_known = any(matches(target, f"{name}:{each}") for each in root.answer.names or ())
        return (
            is_named or is_known or (is_here and root.workspace.path.is_relative_to(Path(target).resolve()))
        )

    return [root for root in roots if any(may_mean(target, root) for target in targets)]


def ask_all(
    config: Config,
    checkouts: Checkouts,
    stop: threading.Event,
    roots: Sequence[ListedRoot],
    now: Callable[[], datetime] = lambda: datetime.now(UTC),
) -> None:
    roles.require_to_plan(config, [root.workspace for root in roots])
    with ThreadPoolExecutor(config.settings.concurrency) as pool:
        try:
            for _ in pool.map(lambda root: ask(config, checkouts, stop, root, now()), roots):
                pass
        except BaseException:
            stop.set()
            raise


def ask(config: Config, checkouts: Checkouts, stop: Stop, root: ListedRoot, now: datetime) -> None:
    """The answer is kept in the home. A failure is kept too, beside the last answer."""
    home, names, error = checkouts.home, None, None
    try:
        with checkouts.open(root.workspace, fresh_since=ANY_TIME) as tree:
            names = tuple(build_planner(config, home, stop).list_workspaces(root.workspace, tree.directory))
    except RunFailed as failed:
        error = str(failed).removesuffix(f" {VERBOSE}")  # No run has this error to show.
    _keep(home, root, names, error, now)


def was_deleted(
    watcher: Watcher, workspace: Workspace, failure: Failure, checkouts: Checkouts, stop: Stop
) -> bool:
    """Whether a run failed because its Terraform workspace has gone since the backend was last asked."""
    if failure.kind is not FailureKind.MISSING_STATE or not workspace.terraform_workspace:
        return False
    if not any(entry.terraform_workspaces for entry in watcher.settings.discover):
        return False
    roots = resolve(watcher.settings, checkouts, fresh_since=ANY_TIME).listed
    own_name = workspace.name.removesuffix(f":{workspace.terraform_workspace}")
    root = next((each for each in roots if each.workspace.name == own_name), None)
    if root is None:
        return False
    try:
        # The run still holds the checkout for plans.
        with checkouts.browse(root.workspace, fresh_since=ANY_TIME) as directory:
            names = build_planner(watcher.config, watcher.home, stop).list_workspaces(
                root.workspace, directory
            )
    except RunFailed:
        return False
    _keep(watcher.home, root, tuple(names), None, watcher.now())
    return workspace.terraform_workspace not in names


def _keep(
    home: Home, root: ListedRoot, names: tuple[str, ...] | None, error: str | None, now: datetime
) -> None:
    last = listed.load(home, root.key)
    listed.save(home, root.key, WorkspaceList(names or last.names, error, now, last.serial + 1))


def share(watcher: Watcher, roots: Sequence[ListedRoot]) -> dict[str, WorkspaceList]:
    """Bring the home and the database in step, and return the latest answers by key.

    A search reads the home. The database carries a worker's answers to `serve`, and outlasts a pod's home.
    """
    if not roots:
        return {}
    with watcher.database.reading() as session:
        stored = facts.workspace_lists(session)
    latest = {}
    for root in roots:
        here, there = listed.load(watcher.home, root.key), WorkspaceList.decode(stored.get(root.key, "{}"))
        latest[root.key] = answer = here.merged(there)
        if answer != here:
            listed.save(watcher.home, root.key, answer)
        if answer != there:
            with watcher.database.writing() as session:
                facts.set_workspace_list(session, root.key, answer.encode())
    return latest
