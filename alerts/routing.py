"""Which of a workspace's open findings a receiver is to be notified of."""

from collections.abc import Collection

from tfwatch.config.alerting import Route
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.traits import traits
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


def routed(
    current: OpenFindings, route: Route, recurrence: int, notified: Collection[int]
) -> list[Family[Finding]]:
    """The findings to alert on, oldest first, with cascades under their root.

    One that was `notified` stays for as long as it is open, so that a verdict that wobbles says nothing.
    """

    def is_wanted(finding: Finding) -> bool:
        if finding.id in notified:
            return True
        held = traits(finding.diagnosis, recurring=finding.diagnosis.streak >= recurrence)
        return finding.confirmed and not held.isdisjoint(route.verdicts)

    if not route.covers(current.workspace.labels):
        return []
    wanted = []
    for family in families(current.unsilenced):
        if is_wanted(family.root):
            wanted.append(family)
        else:
            wanted += [Family(follower, []) for follower in family.cascade if is_wanted(follower)]
    return sorted(wanted, key=lambda family: family.root.id)


def is_failing(workspace: WorkspaceRow, route: Route) -> bool:
    """A transient failure is retried within seconds, so it counts only once it has happened twice."""
    failure = workspace.failure
    if failure is None or not route.failures or not route.covers(workspace.labels):
        return False
    return not failure.transient or workspace.failure_streak > 1
