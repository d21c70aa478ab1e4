"""One group, across the workspaces that it reaches."""

from tfwatch.config.lists import in_a_line
from tfwatch.findings.current import read_open_findings
from tfwatch.findings.groups import Group, groups
from tfwatch.storage import findings
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.lookup import find_workspaces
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


def members_in(session: Session, group: Group, workspace: str | None) -> list[Finding]:
    """Its root findings in the workspaces that were typed, worst first."""
    members = group.members
    if workspace is not None:
        within = {row.id for row in find_workspaces(session, workspace)}
        members = [member for member in members if member.workspace.id in within]
    if not members:
        raise NotFoundError(
            f"Group {group.id} has no finding in {workspace}, but in {in_a_line(group.workspaces, 5)}."
        )
    return [member.family.root for member in members]
