"""Order and fold findings for display, and decide which of them fail a command."""

from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from tfwatch.diagnosis.findings import Verdict

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView

# None is a hazard on a resource with no planned change.
WORST_FIRST = (Verdict.PHANTOM, None, Verdict.SUSPECTED, Verdict.DRIFT, Verdict.PENDING)


class FailOn(StrEnum):
    PHANTOM = "phantom"
    SUSPECTED = "suspected"
    PENDING = "pending"
    DRIFT = "drift"
    RECURRING = "recurring"
    HAZARD = "hazard"
    ANY = "any"


class Family(NamedTuple):
    root: "FindingView"
    cascade: list["FindingView"]


def severity(finding: "FindingView") -> tuple[int, bool, bool, str, str]:
    rank = WORST_FIRST.index(finding.verdict)
    return rank, not finding.hazards, finding.action != "replace", finding.workspace, finding.address


def families(findings: Sequence["FindingView"]) -> list[Family]:
    """Cascades under their root. One whose root is not among `findings` stands by itself."""
    roots = {(f.workspace, f.address): Family(f, []) for f in findings if not f.root and not f.deposed}
    folded = []
    for finding in findings:
        if finding.root and (family := roots.get((finding.workspace, finding.root))):
            family.cascade.append(finding)
        elif finding.root or finding.deposed:
            folded.append(Family(finding, []))
        else:
            folded.append(roots[finding.workspace, finding.address])
    return folded


def failing(findings: Iterable["FindingView"], fail_on: Collection[FailOn]) -> list["FindingView"]:
    return [finding for finding in findings if not finding.silenced and _traits(finding) & set(fail_on)]


def _traits(finding: "FindingView") -> set[str | None]:
    held: dict[str | None, bool] = {
        FailOn.ANY: True,
        FailOn.SUSPECTED: finding.verdict == Verdict.PHANTOM,  # Whoever fears the suspicion fears the proof.
        FailOn.RECURRING: finding.recurring and finding.action == "replace",
        FailOn.HAZARD: bool(finding.hazards),
        finding.verdict: True,
    }
    return {trait for trait, holds in held.items() if holds}
