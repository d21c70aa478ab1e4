"""The lists of what still waits for someone. What is silenced is marked, and goes last."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from tfwatch.diagnosis.model import REAL
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.groups import Member, groups
from tfwatch.findings.muting import reaches
from tfwatch.findings.real_changes import in_family
from tfwatch.findings.report.model import (
    EndingSilence,
    Excerpt,
    GroupReach,
    PendingDeletes,
    SharedFailure,
    UnappliedChange,
)
from tfwatch.findings.report.periods import Periods, to_the_second
from tfwatch.plans.addresses import with_deposed
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import SilenceRow, WorkspaceRow


def deletes(current: OpenFindings) -> list[Finding]:
    """No cascade folds these."""
    return [finding for finding in current.findings if finding.diagnosis.action == "delete"]


def pending_deletes(workspaces: Iterable[OpenFindings], limit: int | None) -> list[PendingDeletes]:
    """A row for each workspace, so that one removed module cannot crowd out another workspace's database."""
    rows = [
        PendingDeletes(
            workspace=current.workspace.name,
            addresses=Excerpt.of(
                [with_deposed(finding.address, finding.deposed) for finding in found], limit
            ),
            since=to_the_second(min(finding.since for finding in found)),
            silenced=all(finding.id in current.silenced for finding in found),
        )
        for current in workspaces
        if (found := sorted(deletes(current), key=lambda each: (each.id in current.silenced, each.address)))
    ]
    return sorted(rows, key=lambda row: (row.silenced, row.since, row.workspace))


def shared_failures(workspaces: Iterable[WorkspaceRow], limit: int | None) -> list[SharedFailure]:
    """The widest first."""
    by_group = defaultdict(list)
    for each in workspaces:
        if each.failure and each.failing_since:
            group = failure_group(each.failure, each.name)
            by_group[group].append((each.failing_since, each.name, each.failure))
    rows = []
    for failing in sorted(map(sorted, by_group.values()), key=lambda failing: (-len(failing), failing[0])):
        since, name, failure = failing[0]
        names = Excerpt.of([name for _, name, _ in failing], limit)
        rows.append(
            SharedFailure(
                kind=failure.kind,
                error=failure.message,
                workspaces=names,
                since=to_the_second(since),
                group=failure_group(failure, name),
            )
        )
    return rows


def unapplied(workspaces: Iterable[OpenFindings]) -> Iterator[tuple[Family[Finding], OpenFindings]]:
    """What one apply would settle, other than deletes."""
    for current in workspaces:
        for family in families(current.findings):
            diagnosis = family.root.diagnosis
            if diagnosis.action != "delete" and (diagnosis.verdict in REAL or in_family(family)):
                yield family, current


def oldest_changes(changes: Iterable[tuple[Family[Finding], OpenFindings]]) -> list[UnappliedChange]:
    """A row for the oldest of each group, or one module's new version would fill the list."""
    alike = defaultdict(list)
    for family, current in changes:
        silenced = all(each.id in current.silenced for each in (family.root, *family.cascade))
        alike[family.root.group, silenced].append(Member(current.workspace, family))
    rows = [_oldest(members, silenced) for (_, silenced), members in alike.items()]
    return sorted(rows, key=lambda row: (row.silenced, row.since, row.workspace, row.address))


def reach_of_groups(workspaces: Iterable[OpenFindings]) -> Counter[str]:
    """How many workspaces each is in."""
    own_groups = ({family.root.group for family in families(each.findings)} for each in workspaces)
    return Counter(chain.from_iterable(own_groups))


def largest_groups(
    current: Sequence[OpenFindings], reach_before: Counter[str], periods: Periods
) -> list[GroupReach]:
    """Those that reach several workspaces."""
    silenced = {finding_id for each in current for finding_id in each.silenced}
    rows = [
        GroupReach(
            id=group.id,
            address=group.worst.address,
            origin=group.origin,
            verdict=group.worst.diagnosis.verdict,
            workspaces=periods.beside_start(reach, reach_before[group.id]),
            silenced=all(member.family.root.id in silenced for member in group.members),
        )
        for group in groups(current, silenced=True)
        if (reach := len(group.workspaces)) > 1
    ]
    return sorted(rows, key=lambda row: (row.silenced, -row.workspaces.now))


def ending_silences(
    in_force: Iterable[tuple[SilenceRow, str]], current: Sequence[OpenFindings], by: datetime
) -> list[EndingSilence]:
    """Those that bear on these workspaces. The soonest first."""
    ids = {each.workspace.id for each in current}
    muted = [each for each in current if each.silenced]
    rows = [
        EndingSilence(
            id=silence.id,
            subject=silence.subject,
            workspace=workspace,
            reason=silence.reason,
            author=silence.author,
            expires=to_the_second(silence.expires_at),
        )
        for silence, workspace in in_force
        if silence.expires_at <= by
        and (silence.workspace_id in ids if silence.workspace_id else _bears_on(silence, muted))
    ]
    return sorted(rows, key=lambda row: row.expires)


def _bears_on(wide: SilenceRow, workspaces: Iterable[OpenFindings]) -> bool:
    """A group's silence may reach every workspace, but concerns only those that the group is in."""
    return any(
        reaches(wide, each.workspace)
        and (wide.group_id is None or any(finding.group == wide.group_id for finding in each.findings))
        for each in workspaces
    )


def _oldest(members: Sequence[Member], silenced: bool) -> UnappliedChange:
    workspace, family = min(members, key=lambda member: member.family.root.since)
    root, diagnosis = family.root, family.root.diagnosis
    return UnappliedChange(
        finding=root.id,
        workspace=workspace.name,
        address=with_deposed(root.address, root.deposed),
        action=diagnosis.action,
        verdict=diagnosis.verdict,
        real_changes=sorted({change.verdict for change in in_family(family)}),
        cascade=len(family.cascade),
        since=to_the_second(root.since),
        author=diagnosis.began_with.author if diagnosis.began_with else None,
        group=root.group,
        alike=len(members) - 1,
        silenced=silenced,
    )
