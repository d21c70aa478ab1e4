"""What belongs in each group's issue."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from tfwatch.alerts.receivers.issues.marker import Marker, digest
from tfwatch.alerts.receivers.issues.state import TrackedIssue
from tfwatch.alerts.routing import is_failing, routed
from tfwatch.config.alerting import Route
from tfwatch.findings.cascades import Family
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.failures import failure_group
from tfwatch.findings.traits import Trait, traits
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow

# A group that gains one of these is news, even to whoever closed its issue.
WORSE = {Trait.PHANTOM, Trait.DRIFT, Trait.HAZARD, Trait.DELETE}
# After the database was lost, how long a workspace has to turn up, and a finding to be proven again.
MAX_WAIT = timedelta(days=7)


@dataclass(frozen=True)
class Occurrence:
    """A finding with its cascade, or a workspace's failure."""

    workspace: WorkspaceRow
    family: Family[Finding] | None
    is_news: bool  # It is routed here and not silenced. Any other is here only as the issue lists it.
    is_silenced: bool = False

    @property
    def traits(self) -> set[str]:
        findings = (self.family.root, *self.family.cascade) if self.family else ()
        return {trait.value for finding in findings for trait in traits(finding.diagnosis) & WORSE}


class RoutedEstate:
    """The watched workspaces, as one receiver sees them."""

    def __init__(
        self, workspaces: Sequence[OpenFindings], route: Route, recurrence: int, now: datetime
    ) -> None:
        self._route, self._recurrence, self._now = route, recurrence, now
        self._workspaces = [(digest(current.workspace.name), current) for current in workspaces]
        self._by_name = dict(self._workspaces)

    @property
    def names(self) -> dict[int, str]:
        return {current.workspace.id: name for name, current in self._workspaces}

    def occurrences(self, listed: Mapping[str, frozenset[str]]) -> dict[str, list[Occurrence]]:
        """By group. A workspace that a group's issue has `listed` stays for as long as it is in the group."""
        found = defaultdict(list)
        for name, current in self._workspaces:
            workspace = current.workspace
            kept = {finding.id for finding in current.findings if name in listed.get(finding.group, ())}
            for group, each in self._findings(current, kept):
                found[group].append(each)
            if workspace.failure and self._route.failures and self._route.covers(workspace.labels):
                group = failure_group(workspace.failure, workspace.name)
                is_news = is_failing(workspace, self._route)
                if is_news or name in listed.get(group, ()):
                    found[group].append(Occurrence(workspace, None, is_news))
        return found

    def awaited(self, issue: TrackedIssue) -> frozenset[str]:
        """Those of its workspaces of which a new or restored database still knows too little."""
        is_overdue = issue.found_at is None or self._now > issue.found_at + MAX_WAIT
        return frozenset(name for name in issue.awaited if self._is_awaited(name, issue.marker, is_overdue))

    def _is_awaited(self, name: str, marker: Marker, is_overdue: bool) -> bool:
        if not (current := self._by_name.get(name)):
            return not is_overdue
        workspace = current.workspace
        if not self._route.covers(workspace.labels):
            return False
        if not marker.addresses:  # The issue is about a failure, on which any run has a say.
            is_in_group = (
                workspace.failure and failure_group(workspace.failure, workspace.name) == marker.group
            )
            return not is_in_group and _is_before(workspace.last_run_at, marker)
        wanted = self._routed_ids(replace(current, silenced=set()))
        if any(finding.id in wanted and finding.group == marker.group for finding in current.findings):
            return False
        if workspace.failure or _is_before(workspace.last_success_at, marker):
            return True
        # Without its history a finding may look harmless, and be in another group.
        unproven = {digest(finding.address) for finding in current.findings if finding.id not in wanted}
        may_be_partial = bool(workspace.warnings)
        return not is_overdue and (may_be_partial or not unproven.isdisjoint(marker.addresses))

    def _findings(self, current: OpenFindings, kept: set[int]) -> Iterator[tuple[str, Occurrence]]:
        news = self._routed_ids(current)
        shown = replace(current, silenced=current.silenced - kept)
        for family in routed(shown, self._route, self._recurrence, kept, self._now):
            if family.root.group_id is None:  # Its first run after an upgrade will put it in a group.
                continue
            is_news = any(finding.id in news for finding in (family.root, *family.cascade))
            is_silenced = family.root.id in current.silenced
            yield family.root.group, Occurrence(current.workspace, family, is_news, is_silenced)

    def _routed_ids(self, current: OpenFindings) -> set[int]:
        found = routed(current, self._route, self._recurrence, (), self._now)
        return {finding.id for root, cascade in found for finding in (root, *cascade)}


def _is_before(run_at: datetime | None, marker: Marker) -> bool:
    return run_at is None or (marker.at is not None and run_at < marker.at)
