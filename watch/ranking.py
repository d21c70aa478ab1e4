"""Order and fold findings for display, and decide which of them fail a command."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from tfwatch.diagnosis.model import WORST_FIRST as WORST_FIRST
from tfwatch.diagnosis.model import Diagnosis, Verdict

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView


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


def failing(findings: Iterable["FindingView"], fail_on: set[FailOn]) -> list["FindingView"]:
    return [each for each in findings if not each.silenced and traits(each, each.recurring) & fail_on]


def traits(finding: "FindingView | Diagnosis", recurring: bool = False) -> set[FailOn]:
    held = {
        FailOn.ANY: True,
        FailOn.SUSPECTED: finding.verdict == Verdict.PHANTOM,  # Whoever fears the suspicion fears the proof.
        FailOn.RECURRING: recurring and finding.action == "replace",
        FailOn.HAZARD: bool(finding.hazards),
    }
    return {trait for trait in FailOn if held.get(trait) or trait.value == finding.verdict}
