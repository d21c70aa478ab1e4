"""Forget what applies have proven about a finding, after one of them was reported wrongly."""

from tfwatch.alerts.transitions import announce
from tfwatch.diagnosis import reset as proofs
from tfwatch.findings.cascades import families
from tfwatch.findings.current import read_open_findings
from tfwatch.storage import memories, workspaces
from tfwatch.storage.tables import WorkspaceOrigin
from tfwatch.watch.lookup import find_open_in_one_workspace
from tfwatch.watch.queries.status import finding_view
from tfwatch.watch.views import FindingView, Reset
from tfwatch.watch.watcher import Watcher


def reset(watcher: Watcher, resource: str, workspace: str | None) -> Reset:
    """For each open finding that matches, in one workspace. Its runs, spans and streak stay."""
    settings, now = watcher.settings, watcher.now()
    with watcher.database.writing() as session:
        name, addresses = find_open_in_one_workspace(session, resource, workspace, watcher.mask)
        row = workspaces.lock(session, name, WorkspaceOrigin.PUSHED)
        rows = memories.open_findings(session, row.id)

        (before,) = read_open_findings(session, [row], settings.ignore, now)
        matching = {each.id for each in before.findings if each.address in addresses}
        forgotten = {each for each in matching if proofs.rests_on_applies(rows[each].memory or "{}")}
        for root, cascade in families(before.findings):
            if root.id in forgotten:
                forgotten |= {each.id for each in cascade}

        for finding in (rows[each] for each in forgotten):
            finding.diagnosis, finding.memory = proofs.reset(finding.diagnosis, finding.memory or "{}")
        if forgotten:
            row.resets += 1
            announce(session, row, settings, now)

        (after,) = read_open_findings(session, [row], settings.ignore, now)
        shown = [each for each in after.findings if each.id in matching | forgotten]
        views = [finding_view(each, after, settings.recurrence) for each in shown]
    return Reset(
        reset=[view for view in views if view.id in forgotten],
        unchanged=[view for view in views if view.id not in forgotten],
    )


def has_proof_to_forget(watcher: Watcher, finding: FindingView) -> bool:
    with watcher.database.reading() as session:
        return proofs.rests_on_applies(memories.of_open_finding(session, finding.id) or "{}")
