"""What a finding counts as, for `--fail-on`, a receiver's `verdicts` and the overview's filter."""

from collections.abc import Collection
from enum import StrEnum

from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.severity import Judged


class Trait(StrEnum):
    PHANTOM = "phantom"
    SUSPECTED = "suspected"
    PENDING = "pending"
    DRIFT = "drift"
    RECURRING = "recurring"
    HAZARD = "hazard"
    ANY = "any"


def traits(finding: Judged, *, recurring: bool = False) -> set[Trait]:
    """Every finding is `ANY`, which is left out."""
    held = {Trait(finding.verdict)} if finding.verdict else set()
    if finding.hazards:
        held.add(Trait.HAZARD)
    if recurring and finding.action == "replace":
        held.add(Trait.RECURRING)
    return held


def fails(finding: Judged, fail_on: Collection[Trait], *, recurring: bool = False) -> bool:
    """Unlike a receiver, a command that fails on a suspicion fails on the proof too."""
    held = traits(finding, recurring=recurring) | {Trait.ANY}
    if finding.verdict == Verdict.PHANTOM:
        held.add(Trait.SUSPECTED)
    return not held.isdisjoint(fail_on)
