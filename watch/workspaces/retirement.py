"""Retire a workspace that has gone, once it is clear that it has not just moved."""

import logging
import shlex
from datetime import timedelta

from tfwatch.alerts.transitions import announce
from tfwatch.config.errors import UserError
from tfwatch.storage import moves, workspaces
from tfwatch.storage.database import Session
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch import phrases
from tfwatch.watch.lookup import find_workspace
from tfwatch.watch.views import Retired
from tfwatch.watch.watcher import Watcher

# The longest that a retirement waits for the first plan of a new workspace.
MAX_HOLD = timedelta(hours=1)

log = logging.getLogger(__name__)


def retire(watcher: Watcher, name: str) -> Retired:
    """For a workspace that no config lists, and that would otherwise alert for ever."""
    with watcher.database.writing() as session:
        row = workspaces.lock_if_known(session, name) or find_workspace(session, name)
        if row.declared_in == str(watcher.config.file) and watcher.settings.workspace(name):
            raise UserError(
                f"{watcher.config.file} lists {name}. Take it out there, and it retires by itself."
            )
        _retire(watcher, session, row)
        return Retired(retired=name, resources=row.resources)


def retire_missing(watcher: Watcher, session: Session) -> None:
    """Those that have left their config, unless a new workspace there may turn out to have their state."""
    now = watcher.now()
    for departure in moves.departures(session):
        config, since, have_state = departure
        may_wait = have_state and abs(now - since) < MAX_HOLD
        if not (may_wait and moves.has_newcomer(session, config, since - MAX_HOLD)):
            for row in moves.lock_departed(session, departure):
                _retire(watcher, session, row)
                _warn_of_resources(row)


def _warn_of_resources(row: WorkspaceRow) -> None:
    if row.resources:
        log.warning(
            "Warning: %s is no longer watched, and its state still held %s at its last plan. "
            "If it has moved, run `tfwatch rename %s NEW`.",
            row.name,
            phrases.count(row.resources, "resource"),
            shlex.quote(row.name),
        )


def _retire(watcher: Watcher, session: Session, row: WorkspaceRow) -> None:
    was_watched = not row.retired
    row.retired, row.next_run_at, row.missing_since, row.former_name = True, None, None, None
    if was_watched:
        announce(session, row, watcher.settings, watcher.now())
