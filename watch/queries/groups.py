"""One group, across the workspaces that it reaches."""

from tfwatch.findings.current import read_open_findings
from tfwatch.findings.groups import Group, groups
from tfwatch.storage import findings
from tfwatch.storage.database import Session
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.watcher import Watcher


def open_group(watcher: Watcher, session: Session, group_id: str) -> Group | None:
    """With its silenced findings."""
    rows = findings.workspaces_of_group(session, group_id)
    current = read_open_findings(session, rows, watcher.settings.ignore, watcher.now())
    return next((group for group in groups(current, silenced=True) if group.id == group_id), None)


def find_group(watcher: Watcher, session: Session, typed: str) -> Group:
    if group := open_group(watcher, session, typed.strip().lower()):
        return group
    raise NotFoundError(f"No open finding is in group {typed}. `tfwatch status` shows the groups.")
