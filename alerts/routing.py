"""Which of a workspace's open findings a receiver is to be notified of."""

from collections.abc import Collection
from datetime import UTC, datetime

from tfwatch.config.alerting import Route
from tfwatch.findings.cascades import Family, families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.traits import Trait, traits
from tfwatch.storage.findings import Finding
from tfwatch.storage.tables import WorkspaceRow


def routed(
    current: OpenFindings,
    route: Route,
    recurrence: int,
    notified: Collection[int],
    now: datetime | None = None,
) -> list[Family[Finding]]:
    """The findings to alert on, oldest first, with cascades under their root.

    One that was `notified` stays for as long as it is open, so that a verdict that wobbles says nothing.
    For people, a delete is under no root, where it could be missed.
    """

    def is_wanted(finding: Finding) -> bool:
        if finding.id in notified:
            return True
        if current.workspace.is_catching_up:
            return False
        if not finding.confirmed or (route.actions and finding.diagnosis.action not in route.actions):
            return False
        if route.older_than and (now or datetime.now(UTC)) - finding.since < route.older_than:
            return False
        held = traits(finding.diagnosis, recurring=finding.diagnosis.streak >= recurrence)
        return not held.isdisjoint(route.verdicts) or (route.takes_any_delete and Trait.DELETE in held)

    def stands_out(follower: Finding) -> bool:
        return route.for_people and follower.diagnosis.action == "delete" and is_wanted(follower)

    if not route.covers(current.workspace.labels):
        return []
    wanted = []
    for root, cascade in families(current.unsilenced):
        if is_wanted(root):
            wanted.append(Family(root, [follower for follower in cascade if not stands_out(follower)]))
        alone = filter(stands_out if is_wanted(root) else is_wanted, cascade)
        wanted += [Family(follower, []) for follower in alone]
    return sorted(wanted, key=lambda family: family.root.id)


def is_failing(workspace: WorkspaceRow, route: Route) -> bool:
    """A transient failure is retried within seconds, so it counts only once it has happened twice."""
    failure = workspace.failure
    if failure is None or not route.failures or not route.covers(workspace.labels):
        return False
    return not failure.transient or workspace.failure_streak > 1
