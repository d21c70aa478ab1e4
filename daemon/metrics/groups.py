"""Gauges about groups. They have a fixed number of series, however large the estate."""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily as Gauge

from tfwatch.findings.cascades import families
from tfwatch.findings.current import OpenFindings
from tfwatch.findings.groups import origin
from tfwatch.findings.severity import Severity, severity

MAX_GROUPS = 100
LABELS = ("group", "address", "action", "verdict", "cause", "origin")


class Membership(NamedTuple):
    """What a scrape keeps of a root finding. A workspace has one for each group: that of its worst."""

    order: Severity
    labels: tuple[str, ...]


def memberships(current: OpenFindings) -> dict[str, Membership]:
    found: dict[str, Membership] = {}
    for root, _ in families(current.unsilenced):
        if root.confirmed:
            said, group = root.diagnosis, root.group
            labels = (
                group,
                root.address,
                said.action or "",
                said.verdict or "",
                said.cause or "",
                origin(said),
            )
            member = Membership(severity(said, current.workspace.name, root.address), labels)
            found[group] = min(member, found.get(group, member))
    return found


def group_metrics(workspaces: Iterable[dict[str, Membership]]) -> list[Metric]:
    groups: defaultdict[str, list[Membership]] = defaultdict(list)
    for workspace in workspaces:
        for group, member in workspace.items():
            groups[group].append(member)
    widest = heapq.nsmallest(MAX_GROUPS, groups.values(), key=lambda members: (-len(members), min(members)))
    reach = Gauge("tfwatch_group_workspaces", "Workspaces with a finding in the group.", labels=LABELS)
    for members in widest:
        reach.add_metric(min(members).labels, len(members))
    omitted = len(groups) - len(widest)
    return [reach, Gauge("tfwatch_groups_omitted", "Groups with no series of their own.", omitted)]
