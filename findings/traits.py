"""What a finding counts as, for `--fail-on`, a receiver's `verdicts` and the overview's filter."""

from collections.abc import Collection
from enum import StrEnum

from tfwatch.diagnosis.model import Verdict
from tfwatch.findings.real_changes import JudgedByValue, riding


class Trait(StrEnum):
    PHANTOM = "phantom"
    SUSPECTED = "suspected"
    PENDING = "pending"
    DRIFT = "drift"
    RECURRING = "recurring"
    HAZARD = "hazard"
    DELETE = "delete"
    REPLACE = "replace"
    ANY = "any"


def traits(finding: JudgedByValue, *, recurring: bool = False) -> set[Trait]:
    """Its verdict, those of the real changes that ride on it, and the facts beside them."""
    held = {Trait(finding.verdict)} if finding.verdict else set()
    held.update(Trait(value.verdict) for value in riding(finding))
    if finding.drifted:
        held.add(Trait.DRIFT)
    if finding.hazards:
        held.add(Trait.HAZARD)
    if finding.action in (Trait.DELETE, Trait.REPLACE):
        held.add(Trait(finding.action))
    if recurring and finding.action == "replace":
        held.add(Trait.RECURRING)
    return held


def fails(finding: JudgedByValue, fail_on: Collection[Trait], *, recurring: bool = False) -> bool:
    """Unlike a receiver, a command that fails on a suspicion fails on the proof too."""
    held = traits(finding, recurring=recurring) | {Trait.ANY}
    if finding.verdict == Verdict.PHANTOM:
        held.add(Trait.SUSPECTED)
    return not held.isdisjoint(fail_on)
