"""Gauges about open findings."""

from collections import Counter
from collections.abc import Sequence

from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily as Gauge

from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.cascades import families
from tfwatch.findings.current import OpenFindings
from tfwatch.storage.findings import Finding

MAX_ADDRESSES = 100  # For each workspace.
RESOURCE = ("workspace", "address")


def finding_metrics(workspaces: Sequence[OpenFindings]) -> list[Metric]:
    streak = Gauge(
        "tfwatch_replacement_streak_runs", "Runs in a row that planned a replacement.", labels=RESOURCE
    )
    silenced = Gauge(
        "tfwatch_finding_silenced", "1 if a silence or an ignore rule mutes it.", labels=RESOURCE
    )
    cascade = Gauge("tfwatch_finding_cascade", "1 if it follows from another finding.", labels=RESOURCE)
    drifted = Gauge(
        "tfwatch_finding_drifted",
        "1 if it was changed outside Terraform, whatever its verdict.",
        labels=RESOURCE,
    )
    info = Gauge("tfwatch_finding_info", "An open finding.", labels=(*RESOURCE, "action", "verdict", "cause"))
    hazards = Gauge("tfwatch_hazard_info", "A hazard on a resource.", labels=(*RESOURCE, "hazard"))
    totals = Gauge(
        "tfwatch_findings", "Open findings that are not silenced.", labels=("workspace", "verdict")
    )
    omitted = Gauge(
        "tfwatch_findings_omitted", "Findings with no series of their own.", labels=("workspace",)
    )
    for current in workspaces:
        name = current.workspace.name
        counted = Counter(f.diagnosis.verdict for f in current.unsilenced if f.confirmed)
        for verdict in Verdict:
            totals.add_metric((name, verdict), counted[verdict])
        chosen = _one_per_address(current.findings)
        followers = _followers(current)
        omitted.add_metric((name,), len(chosen[MAX_ADDRESSES:]))
        for finding in chosen[:MAX_ADDRESSES]:
            resource, diagnosis = (name, finding.address), finding.diagnosis
            silenced.add_metric(resource, finding.id in current.silenced)
            cascade.add_metric(resource, finding.id in followers)
            drifted.add_metric(resource, finding.confirmed and finding.drifted)
            if diagnosis.action == "replace":
                streak.add_metric(resource, diagnosis.streak)
            if finding.confirmed and diagnosis.action:
                info.add_metric(
                    (*resource, diagnosis.action, diagnosis.verdict or "", diagnosis.cause or ""), 1
                )
            for hazard in diagnosis.hazards if finding.confirmed else ():
                hazards.add_metric((*resource, hazard), 1)
    return [streak, silenced, cascade, drifted, info, hazards, totals, omitted]


def _followers(current: OpenFindings) -> set[int]:
    """Those that their root speaks for. A silenced root cannot, for one that its silence does not mute."""
    return {
        follower.id
        for root, cascade in families(current.findings)
        for follower in cascade
        if root.id not in current.silenced or follower.id in current.silenced
    }


def _one_per_address(findings: Sequence[Finding]) -> list[Finding]:
    """Roots before cascades and oldest first, so that a firing series keeps its place under the cap."""
    chosen: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.deposed is not None):
        chosen.setdefault(finding.address, finding)
    return sorted(chosen.values(), key=lambda finding: (finding.root is not None, finding.id))
