"""Former names, until the files that import them have moved to `findings/`."""

from typing import TYPE_CHECKING

from tfwatch.diagnosis.model import Diagnosis
from tfwatch.findings.severity import Severity
from tfwatch.findings.severity import severity as order
from tfwatch.findings.traits import Trait as FailOn
from tfwatch.findings.traits import fails

if TYPE_CHECKING:
    from tfwatch.watch.views import FindingView

__all__ = ["FailOn", "severity", "traits"]


def severity(finding: "FindingView") -> Severity:
    return order(finding, finding.workspace, finding.address)


def traits(finding: Diagnosis) -> set[FailOn]:
    return {trait for trait in FailOn if fails(finding, [trait])}
