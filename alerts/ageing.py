"""Announce the findings that have reached a receiver's `older_than` since their workspace last ran."""

from datetime import datetime

from tfwatch.alerts.transitions import announce, has_unannounced
from tfwatch.config.alerting import separately
from tfwatch.config.settings import Settings
from tfwatch.findings.current import read_open_findings
from tfwatch.storage import outbox, workspaces
from tfwatch.storage.database import Database


def announce_aged(settings: Settings, database: Database, now: datetime) -> None:
    """Any number of processes may call it. It locks only the workspaces that have such a finding."""
    receivers = [each for each in separately(*settings.notify) if each.older_than and not each.holds_state]
    if not receivers:
        return
    with database.reading() as session:
        watched = [workspace for workspace in workspaces.every(session) if not workspace.retired]
        told = {each.name: outbox.told(session, each.name) for each in receivers}
        due = [
            current.workspace.id
            for current in read_open_findings(session, watched, settings.ignore, now)
            if any(
                has_unannounced(current, each, told[each.name].get(current.workspace.id), settings, now)
                for each in receivers
            )
        ]
    for workspace_id in due:
        with database.writing() as session:
            workspace = outbox.lock_watched(session, workspace_id)
            if workspace:
                announce(session, workspace, settings, now, receivers)
