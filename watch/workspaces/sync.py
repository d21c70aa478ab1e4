"""Keep the database's list of workspaces in step with the config."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tfwatch.alerts.transitions import announce
from tfwatch.config.errors import UserError
from tfwatch.config.workspaces import Workspace
from tfwatch.storage import workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.watcher import Watcher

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
    described = {}
    for workspace in estate.workspaces:
        origin = WorkspaceOrigin.NAMED if workspace.name in named else WorkspaceOrigin.DISCOVERED
        described[workspace.name] = _columns(workspace, origin, declared_in)
    known = set(workspaces.names(session))
    workspaces.add(session, [columns for name, columns in described.items() if name not in known])

    rows = {row.name: row for row in workspaces.every(session)}
    enrolled = []
    for workspace in estate.workspaces:
        row = rows.pop(workspace.name)
        if not sole:
            _refuse_namesake(watcher, row, workspace)
        _update(row, described[workspace.name])
        enrolled.append(row)
    # A search that went wrong proves nothing gone.
    retirable = (
        {WorkspaceOrigin.NAMED} if estate.problems else {WorkspaceOrigin.NAMED, WorkspaceOrigin.DISCOVERED}
    )
    for row in rows.values():
        if row.retired or row.origin not in retirable:
            continue
        if row.declared_in == declared_in or (sole and not in_use(str(row.declared_in))):
            _retire(watcher, session, row)
    return enrolled


def enrol_directory(session: Session, workspace: Workspace) -> None:
    row = workspaces.lock(session, workspace.name, WorkspaceOrigin.DIRECTORY)
    _update(row, _columns(workspace, WorkspaceOrigin.DIRECTORY, str(workspace.path)))


def is_sole(watcher: Watcher, watched: Sequence[WorkspaceRow]) -> bool:
    """Whether every configured workspace among these comes from this watcher's config."""
    configured = (row for row in watched if row.origin in (WorkspaceOrigin.NAMED, WorkspaceOrigin.DISCOVERED))
    return all(row.declared_in == str(watcher.config.file) for row in configured)


def retire(watcher: Watcher, name: str) -> None:
    """For a workspace that no config lists, and that would otherwise alert for ever."""
    with watcher.database.writing() as session:
        row = find_workspace(session, name)
        if row.declared_in == str(watcher.config.file) and watcher.settings.workspace(name):
            raise UserError(
                f"{watcher.config.file} lists {name}. Take it out there, and it retires by itself."
            )
        _retire(watcher, session, row)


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


def _retire(watcher: Watcher, session: Session, row: WorkspaceRow) -> None:
    was_watched = not row.retired
    row.retired, row.next_run_at = True, None
    if was_watched:
        announce(session, row, watcher.settings, watcher.now())


def _columns(workspace: Workspace, origin: WorkspaceOrigin, declared_in: str) -> dict[str, object]:
    """The part of its row that the config decides."""
    return {
        "name": workspace.name,
        "origin": origin,
        "declared_in": declared_in,
        "retired": False,
        "labels": workspace.labels,
        "timeout_seconds": int(workspace.timeout.total_seconds()),
    }


def _update(row: WorkspaceRow, columns: Mapping[str, object]) -> None:
    for name, value in columns.items():
        if getattr(row, name) != value:  # Assigning to a row is slow, and nearly always changes nothing.
            setattr(row, name, value)
