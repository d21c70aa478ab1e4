"""What is on record of one group, which may have ended."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tfwatch.findings.current import OpenFindings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.groups import groups
from tfwatch.findings.report.model import OpenAt
from tfwatch.findings.report.periods import Periods, recorded_since
from tfwatch.findings.report.trend import trend
from tfwatch.findings.report.turnover import Lifetime, ended_at
from tfwatch.storage import findings, past, workspaces
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow
from tfwatch.watch.errors import NotFoundError
from tfwatch.watch.queries.explain import explain_finding
from tfwatch.watch.queries.status import status
from tfwatch.watch.views import Explanation, WorkspaceView
from tfwatch.watch.watcher import Watcher


class GroupRecord(NamedTuple):
    workspace: WorkspaceView  # That of `example`, or else one of those whose plans fail alike.
    example: Explanation | None = None  # Its worst member, or else the last. None for a group of failures.
    trend: tuple[OpenAt, ...] = ()


def group_record(watcher: Watcher, group_id: str) -> GroupRecord:
    with watcher.database.reading() as session:
        known = findings.in_group(session, group_id)
        rows = workspaces.by_ids(session, {finding.workspace_id for finding in known})
        on_record = recorded_since(past.oldest_runs(session, rows.keys()), rows)
    if not known:
        return _of_failures(watcher, group_id)
    roots = [finding for finding in known if not finding.root] or known
    lives = [Lifetime(root, root.first_seen, ended_at(root, rows[root.workspace_id])) for root in roots]
    period = Periods(min(life.opened for life in lives), watcher.now(), on_record)
    example = _worst(known, rows) or max(roots, key=lambda root: root.last_seen)
    return GroupRecord(
        status(watcher, [rows[example.workspace_id].name]).workspaces[0],
        explain_finding(watcher, example.id),
        tuple(trend(lives, period.on_record_from, period.until)),
    )


def _worst(known: Sequence[Finding], rows: Mapping[int, WorkspaceRow]) -> Finding | None:
    """Of those that are still open."""
    still_open = defaultdict(list)
    for finding in known:
        if not ended_at(finding, rows[finding.workspace_id]):
            still_open[finding.workspace_id].append(finding)
    found = groups(OpenFindings(rows[each], members, set()) for each, members in still_open.items())
    return found[0].worst if found else None


def _of_failures(watcher: Watcher, group_id: str) -> GroupRecord:
    with watcher.database.reading() as session:
        rows = workspaces.every(session)
    for row in rows:
        if row.failure and not row.retired and failure_group(row.failure, row.name) == group_id:
            return GroupRecord(status(watcher, [row.name]).workspaces[0])
    raise NotFoundError(f"Nothing is in group {group_id}. Its findings or failures may have ended.")
