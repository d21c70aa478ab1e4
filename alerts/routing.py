"""What a receiver should hear of a workspace as it stands."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from tfwatch.config.alerting import Route
from tfwatch.diagnosis.model import Diagnosis
from tfwatch.findings.current import OpenFindings
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


class Family(NamedTuple):
    root: Finding
    cascade: list[Finding]


def families(standing: OpenFindings, route: Route, recurrence: int, heard: Collection[int]) -> list[Family]:
    """The findings to alert on, with cascades under their root.

    One that was `heard` of stays for as long as it is open, so that a verdict that wobbles says nothing.
    """
    if not route.covers(standing.workspace.labels):
        return []
    audible = [finding for finding in standing.findings if finding.id not in standing.silenced]
    wanted = [
        finding
        for finding in audible
        if finding.id in heard
        or (finding.confirmed and _traits(finding.diagnosis, recurrence).intersection(route.verdicts))
    ]
    roots = {finding.address for finding in wanted if not finding.diagnosis.root and not finding.deposed}
    cascades: defaultdict[str | None, list[Finding]] = defaultdict(list)
    for finding in audible:
        cascades[finding.diagnosis.root].append(finding)
    return [
        Family(finding, [] if finding.deposed else cascades[finding.address])
        for finding in wanted
        if finding.diagnosis.root not in roots
    ]


def is_failing(workspace: WorkspaceRow, route: Route) -> bool:
    """A failure that may pass is retried within seconds, so it counts only once it has happened twice."""
    failure = workspace.failure
    if failure is None or not route.failures or not route.covers(workspace.labels):
        return False
    return not failure.transient or workspace.failure_streak > 1


def _traits(diagnosis: Diagnosis, recurrence: int) -> set[str | None]:
    traits: set[str | None] = {diagnosis.verdict}
    if diagnosis.hazards:
        traits.add("hazard")
    if diagnosis.action == "replace" and diagnosis.streak >= recurrence:
        traits.add("recurring")
    return traits
