"""Each workspace's open findings. `status`, metrics and alerts all start here, so they cannot disagree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from tfwatch.config.alerting import Ignore
from tfwatch.config.patterns import matches
from tfwatch.findings.muting import muted, reaches
from tfwatch.storage import findings, silences
from tfwatch.storage.database import Session
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow, WorkspaceRow


@dataclass(frozen=True)
class OpenFindings:
    workspace: WorkspaceRow
    findings: Sequence[Finding]  # The open ones, oldest first.
    silenced: set[int]  # Their ids.

    @property
    def unsilenced(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.id not in self.silenced]


def read_open_findings(
    session: Session, workspaces: Sequence[WorkspaceRow], rules: Sequence[Ignore], now: datetime
) -> list[OpenFindings]:
    found: defaultdict[int, list[Finding]] = defaultdict(list)
    for finding in findings.open_in(session, [workspace.id for workspace in workspaces]):
        found[finding.workspace_id].append(finding)
    in_force = silences_by_workspace(session, workspaces, now)
    return [
        OpenFindings(
            workspace,
            found[workspace.id],
            muted(
                found[workspace.id],
                in_force[workspace.id],
                [rule for rule in rules if matches(rule.workspace, workspace.name)],
            ),
        )
        for workspace in workspaces
    ]


def silences_by_workspace(
    session: Session, workspaces: Sequence[WorkspaceRow], now: datetime
) -> dict[int, list[SilenceRow]]:
    """For each of these, by its id, those in force that reach it."""
    own: defaultdict[int | None, list[SilenceRow]] = defaultdict(list)
    for silence, _ in silences.in_force(session, now):
        own[silence.workspace_id].append(silence)
    wide = own[None]
    return {row.id: own[row.id] + [each for each in wide if reaches(each, row)] for row in workspaces}
