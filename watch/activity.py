"""Who did what on the pages, for their teammates to see."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from tfwatch.storage import activity, workspaces
from tfwatch.storage.tables import ActivityRow
from tfwatch.watch.watcher import Watcher

MAX_LISTED = 20


class ActivityKind(StrEnum):
    SILENCE = "silence"
    UNSILENCE = "unsilence"
    PLAN = "plan"
    DIFF = "diff"
    RESET = "reset"


@dataclass(frozen=True)
class Activity:
    at: datetime
    author: str
    kind: ActivityKind
    summary: str  # It follows the author, as in "asked for a plan". Never a value from a plan.
    workspace: str | None = None
    group: str | None = None
    warnings: Sequence[str] = ()
    id: int | None = None  # Once it is recorded.


def record_activity(watcher: Watcher, done: Activity) -> int:
    with watcher.database.writing() as session:
        workspace = workspaces.named(session, done.workspace) if done.workspace else None
        row = ActivityRow(
            at=done.at,
            author=done.author,
            kind=done.kind,
            workspace_id=workspace.id if workspace else None,
            group_id=done.group,
            summary=done.summary,
            warnings=tuple(done.warnings),
        )
        activity.add(session, row)
        return row.id


def find_activity(watcher: Watcher, activity_id: int) -> Activity | None:
    with watcher.database.reading() as session:
        return next(iter(_read(activity.by_id(session, activity_id))), None)


def recent_activity(watcher: Watcher, workspace: str | None, group: str | None) -> list[Activity]:
    """In that workspace or that group. Given neither, on silences anywhere."""
    with watcher.database.reading() as session:
        if workspace or group:
            return _read(activity.about(session, workspace, group, MAX_LISTED))
        return _read(activity.of_kinds(session, [ActivityKind.SILENCE, ActivityKind.UNSILENCE], MAX_LISTED))


def _read(entries: activity.Entries) -> list[Activity]:
    return [
        Activity(
            row.at, row.author, ActivityKind(row.kind), row.summary, name, row.group_id, row.warnings, row.id
        )
        for row, name in entries
    ]
