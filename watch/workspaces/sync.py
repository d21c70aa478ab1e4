"""Keep the database's list of workspaces in step with the config."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Workspace
from tfwatch.storage import moves, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.hcp.workspace import PolledWorkspace
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import histories
from tfwatch.watch.workspaces.retirement import retire_missing

if TYPE_CHECKING:
    from tfwatch.watch.discovery.resolve import Estate


def enrol_estate(
    watcher: Watcher,
    session: Session,
    estate: "Estate",
    *,
    sole: bool,
    in_use: Callable[[str], bool] = lambda _: False,
) -> list[WorkspaceRow]:
    """Add what is new and retire what has gone. Returns the estate's rows, in its order.

    Several configs can share a home, so only the `sole` one, a daemon's, retires another's workspaces,
    and then only if that other file is no longer `in_use`.
    """
    named = {workspace.name for workspace in watcher.settings.workspaces}
    declared_in = str(watcher.config.file)
    renamed = {former: row.name for former, row in moves.renamed(session).items()}
    named |= {name for former, name in renamed.items() if former in named}
    # One that was renamed after the estate was read is left as it is, until the next look.
    stale = {renamed[each.name] for each in estate.workspaces if each.name in renamed}
    listed = [each for each in estate.workspaces if each.name not in renamed]
    described = {}
    for workspace in listed:
        origin = WorkspaceOrigin.NAMED if workspace.name in named else WorkspaceOrigin.DISCOVERED
        if isinstance(workspace, PolledWorkspace):
            origin = WorkspaceOrigin.HCP
        described[workspace.name] = _columns(workspace, origin, declared_in)
    _follow_hcp_renames(watcher, session, listed)
    known = set(workspaces.names(session))
    workspaces.add(session, [columns for name, columns in described.items() if name not in known])

    rows = {row.name: row for row in workspaces.every(session)}
    enrolled = []
    for workspace in listed:
        row = rows.pop(workspace.name)
        if not sole:
            _refuse_namesake(watcher, row, workspace)
        _update(row, described[workspace.name])
        enrolled.append(row)
    # A search that went wrong proves nothing gone.
    searched_for = (WorkspaceOrigin.DISCOVERED, WorkspaceOrigin.HCP)
    now = watcher.now()
    for row in rows.values():
        if not row.is_listed or row.name in stale:
            continue
        if row.origin != WorkspaceOrigin.NAMED and (
            row.origin not in searched_for or estate.may_lack(row.name)
        ):
            continue
        if row.declared_in == declared_in or (sole and not in_use(str(row.declared_in))):
            row.missing_since, row.next_run_at, row.former_name = now, None, None
    retire_missing(watcher, session)
    return enrolled


def _follow_hcp_renames(watcher: Watcher, session: Session, listed: Sequence[Workspace]) -> None:
    """A workspace there keeps its id, whatever becomes of its name or its `prefix`."""
    names = {each.hcp_id: each.name for each in listed if isinstance(each, PolledWorkspace)}
    rows = workspaces.every(session) if names else ()
    new = set(names.values()) - {row.name for row in rows}
    for row in rows:
        name = names.get(row.cursor.workspace) if row.cursor else None
        if name in new and name and row.declared_in == str(watcher.config.file):
            new.remove(name)
            histories.set_name(watcher, session, row, name)


def enrol_directory(session: Session, workspace: Workspace) -> None:
    row = workspaces.lock(session, workspace.name, WorkspaceOrigin.DIRECTORY)
    _update(row, _columns(workspace, WorkspaceOrigin.DIRECTORY, str(workspace.path)))


def is_sole(watcher: Watcher, watched: Sequence[WorkspaceRow]) -> bool:
    """Whether every configured workspace among these comes from this watcher's config."""
    return all(row.declared_in == str(watcher.config.file) for row in watched if row.is_configured)


def _refuse_namesake(watcher: Watcher, row: WorkspaceRow, workspace: Workspace) -> None:
    """Two projects that share a home may each have a `network`, and one's plans would hide the other's."""
    if row.retired or not row.last_seq or not row.declared_in or workspace.git or not watcher.database.file:
        return
    other, own = Path(row.declared_in), watcher.config.file
    if row.origin == WorkspaceOrigin.DIRECTORY:
        is_same = other == workspace.path
    else:
        is_same = own is not None and other.parent.resolve() == own.parent.resolve()
    if not is_same and other.exists():
        raise UserError(
            f"The history already has a workspace {row.name}, from {other}. "
            "If this is another, rename it, or give this config a --home or a `database` of its own. "
            f"If it is the same, run `tfwatch retire {shlex.quote(row.name)}` and scan again: "
            "its history carries on."
        )


def _columns(workspace: Workspace, origin: WorkspaceOrigin, declared_in: str) -> dict[str, object]:
    """The part of its row that the config decides."""
    return {
        "name": workspace.name,
        "origin": origin,
        "declared_in": declared_in,
        "retired": False,
        "missing_since": None,
        "labels": workspace.labels,
        "timeout_seconds": int(workspace.timeout.total_seconds()),
    }


def _update(row: WorkspaceRow, columns: Mapping[str, object]) -> None:
    for name, value in columns.items():
        if getattr(row, name) != value:  # Assigning to a row is slow, and nearly always changes nothing.
            setattr(row, name, value)
