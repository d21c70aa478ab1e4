"""Why some findings get no patch. These reasons need no plan."""

from tfwatch.diagnosis.model import Cause, Diagnosis, Hazard, Verdict
from tfwatch.diagnosis.preview import may_be_silenced


def obstacle(diagnosis: Diagnosis) -> str | None:
    """The rest of a sentence that starts with the resource."""
    if diagnosis.verdict is None:
        return "has no planned change"
    if diagnosis.verdict is Verdict.PENDING:
        return "has a real change pending, which ignore_changes would hide"
    if diagnosis.verdict is Verdict.DRIFT:
        return "was changed outside Terraform, which ignore_changes would hide"
    if diagnosis.cause is Cause.TAINTED:
        return "is tainted, and is replaced whatever ignore_changes says"
    if diagnosis.action == "create":
        return "is missing and would be created, and ignore_changes only acts on an object that exists"
    if Hazard.IGNORE_CHANGES_INEFFECTIVE in diagnosis.hazards:
        return "is replaced in spite of its ignore_changes, so more of that cannot help"
    if not diagnosis.blames:
        return "has no attribute that is behind its change, so there is nothing to ignore"
    if any(may_be_silenced(each.verdict, each.cause, drifted=each.drifted) for each in diagnosis.blames):
        return None
    if diagnosis.drifted:
        return (
            "was changed outside Terraform and is no proven phantom, so ignore_changes could hide real drift"
        )
    return "shows no sign of a phantom of its own, so a patch could hide a real change"
