"""Gauges about open findings."""

from collections.abc import Sequence

from tfwatch.daemon.metrics.exposition import Samples, labels
from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.cascades import families
from tfwatch.findings.current import OpenFindings
from tfwatch.storage.findings import Finding

MAX_ADDRESSES = 100  # For each workspace.
FINDING_GAUGES = {
    "tfwatch_replacement_streak_runs": "Runs in a row that planned a replacement.",
    "tfwatch_finding_silenced": "1 if a silence or an ignore rule mutes it.",
    "tfwatch_finding_cascade": "1 if it follows from another finding.",
    "tfwatch_finding_drifted": "1 if it was changed outside Terraform, whatever its verdict.",
    "tfwatch_finding_info": "An open finding.",
    "tfwatch_finding_since_timestamp_seconds": "When its change was committed, or first planned.",
    "tfwatch_hazard_info": "A hazard on a resource.",
    "tfwatch_findings": "Open findings that are not silenced.",
    "tfwatch_findings_omitted": "Findings with no series of their own.",
}


def add_finding_samples(samples: Samples, current: OpenFindings) -> None:
    name = current.workspace.name
    verdicts = [finding.diagnosis.verdict for finding in current.unsilenced if finding.confirmed]
    for verdict in Verdict:
        samples.add("tfwatch_findings", labels(workspace=name, verdict=verdict), verdicts.count(verdict))
    chosen, followers = _one_per_address(current.findings), _followers(current)
    samples.add("tfwatch_findings_omitted", labels(workspace=name), len(chosen[MAX_ADDRESSES:]))
    for finding in chosen[:MAX_ADDRESSES]:
        resource = labels(workspace=name, address=finding.address)
        samples.add("tfwatch_finding_silenced", resource, finding.id in current.silenced)
        samples.add("tfwatch_finding_cascade", resource, finding.id in followers)
        samples.add("tfwatch_finding_drifted", resource, finding.confirmed and finding.drifted)
        if finding.diagnosis.action == "replace":
            samples.add("tfwatch_replacement_streak_runs", resource, finding.diagnosis.streak)
        if finding.confirmed:
            _add_diagnosis(samples, finding, workspace=name, address=finding.address)


def _add_diagnosis(samples: Samples, finding: Finding, **resource: str) -> None:
    diagnosis = finding.diagnosis
    if diagnosis.action:
        verdict, cause = diagnosis.verdict or "", diagnosis.cause or ""
        change = labels(**resource, action=diagnosis.action, verdict=verdict, cause=cause)
        samples.add("tfwatch_finding_info", change, 1)
        # Not the stand-in of a finding from before an upgrade, under which its alert would fire once more.
        grouped = labels(**resource, verdict=verdict, group=finding.group_id or "")
        samples.add("tfwatch_finding_since_timestamp_seconds", grouped, finding.since.timestamp())
    for hazard in diagnosis.hazards:
        samples.add("tfwatch_hazard_info", labels(**resource, hazard=hazard), 1)


def _followers(current: OpenFindings) -> set[int]:
    """Those that their root speaks for. A silenced root cannot, for one that its silence does not mute."""
    return {
        follower.id
        for root, cascade in families(current.findings)
        for follower in cascade
        if root.id not in current.silenced or follower.id in current.silenced
    }


def _one_per_address(findings: Sequence[Finding]) -> list[Finding]:
    """Roots before cascades, deletes first, then by age, so that a firing series keeps its place."""
    chosen: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.deposed is not None):
        chosen.setdefault(finding.address, finding)
    return sorted(chosen.values(), key=lambda f: (f.root is not None, f.diagnosis.action != "delete", f.id))
