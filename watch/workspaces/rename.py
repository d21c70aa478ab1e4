"""Rename a workspace, before or after its config has been edited."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from tfwatch.alerts.transitions import announce
from tfwatch.config.errors import UserError
from tfwatch.config.fields import check_name
from tfwatch.storage import moves, silences, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceOrigin, WorkspaceRow
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.views import Renamed
from tfwatch.watch.watcher import Watcher
from tfwatch.watch.workspaces import histories

if TYPE_CHECKING:
    from tfwatch.watch.discovery.resolve import Estate


def rename(watcher: Watcher, old: str, new: str) -> Renamed:
    """Its runs, findings, silences and announced alerts go with it. A refusal changes nothing."""
    try:
        check_name(new)
    except ValueError as error:
        raise UserError(f"Choose another new name: {error}.") from None
    if old == new:
        raise UserError(f"Both names are {old}. Give the old name, and then the new one.")
    with watcher.database.writing() as session:
        workspaces.lock_list(session)
        row = workspaces.lock_if_known(session, old) or find_workspace(session, old)
        runs, silenced = moves.count_runs(session, row.id), len(silences.of_workspace(session, row.id))
        may_still_arrive = row.is_listed and row.origin != WorkspaceOrigin.DIRECTORY
        former_name = (row.former_name or old) if may_still_arrive else None
        if namesake := workspaces.lock_if_known(session, new):
            _refuse_to_mix(watcher, session, row, namesake)
            histories.join(watcher, session, row, namesake)
        else:
            histories.set_name(watcher, session, row, new)
        row.former_name = None if former_name == new else former_name
        if not row.retired:
            announce(session, row, watcher.settings, watcher.now())
        return Renamed(renamed=old, to=new, runs=runs, silences=silenced, notes=list(_notes(watcher, row)))


def as_renamed(watcher: Watcher, estate: "Estate") -> "Estate":
    """A workspace that has been renamed is planned under its new name, while the config has only the old."""
    with watcher.database.reading() as session:
        renamed = {former: row.name for former, row in moves.renamed(session).items()}
    if not renamed:
        return estate
    listed = {each.name for each in estate.workspaces}
    if caught_up := listed.intersection(renamed.values()):
        with watcher.database.writing() as session:
            for row in workspaces.every(session, only=caught_up):
                row.former_name = None
    behind = {former: name for former, name in renamed.items() if former in listed and name not in listed}
    found = (
        each.model_copy(update={"name": behind[each.name]}) if each.name in behind else each
        for each in estate.workspaces
    )
    warnings = (
        f"{name}: it was renamed, and the config still calls it {was}." for was, name in behind.items()
    )
    return replace(estate, workspaces=tuple(found), warnings=(*estate.warnings, *warnings))


def _refuse_to_mix(watcher: Watcher, session: Session, old: WorkspaceRow, new: WorkspaceRow) -> None:
    if reason := histories.own_history(session, old, new):
        raise UserError(
            f"{new.name} has a history of its own: {reason}. Nothing was changed. To put the history of "
            f"{old.name} in its place, first run `tfwatch rename {shlex.quote(new.name)} ANOTHER`."
        )
    if not old.is_listed:
        return
    if old.is_configured and new.is_listed and not _has_left_the_config(watcher, old):
        raise UserError(
            f"Both {old.name} and {new.name} are being watched, so nothing was changed. "
            f"If they are one workspace, take {old.name} out of {old.declared_in} first."
        )
    if new.last_success_at and not old.is_configured:
        raise UserError(
            f"Both {old.name} and {new.name} have runs, so nothing was changed. "
            f"If they are one workspace, run `tfwatch retire {shlex.quote(old.name)}` first."
        )


def _has_left_the_config(watcher: Watcher, row: WorkspaceRow) -> bool:
    """The database hears of an edit only at the next scan."""
    is_named_here = row.origin == WorkspaceOrigin.NAMED and row.declared_in == str(watcher.config.file)
    return is_named_here and not watcher.settings.workspace(row.former_name or row.name)


def _notes(watcher: Watcher, row: WorkspaceRow) -> Iterator[str]:
    former = row.former_name
    if not row.is_listed:
        yield f"Nothing plans {row.name} yet. Its history carries on with its next run."
    elif former and not row.is_configured:
        yield f"Plans that are still sent as {former} go to {row.name}, until one is sent under that name."
    elif former and not _has_left_the_config(watcher, row):
        yield f"Until {row.declared_in} has the new name, its {former} is planned as {row.name}."
