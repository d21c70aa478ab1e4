"""Why some findings get no patch. These reasons need no plan."""

from tfwatch.diagnosis.known_issues.catalog import issues_of
from tfwatch.diagnosis.model import REAL, Cause, Diagnosis, Hazard, Verdict
from tfwatch.diagnosis.preview import may_be_silenced
from tfwatch.plans.snapshot import in_download

DOWNLOADED = (
    "is in a downloaded module, and a caller cannot set its lifecycle. "
    "Change what you pass to the module, or mend the module at its source"
)
GENERATED = "is in a file that Terragrunt generates. Add ignore_changes by hand, where its text is written"


def may_be_cured(diagnosis: Diagnosis) -> bool:
    """Whether a plan could find a cure, whatever stands in the way of `ignore_changes`."""
    causes = {
        each.cause
        for each in diagnosis.blames
        if may_be_silenced(each.verdict, each.cause, drifted=each.drifted)
    }
    known = diagnosis.known_issue
    has_patch = known and any(
        each.patch and each.cure == known.cure for each in issues_of(diagnosis.resource_type)
    )
    is_phantom = may_be_silenced(diagnosis.verdict, diagnosis.cause, drifted=diagnosis.drifted)
    return diagnosis.verdict not in REAL and (
        Cause.EQUIVALENT_VALUE in causes or bool(has_patch and (causes or is_phantom))
    )


def obstacle(diagnosis: Diagnosis) -> str | None:
    """To `ignore_changes`, as the rest of a sentence that starts with the resource."""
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
        return DOWNLOADED if _is_downloaded(diagnosis) else None
    if diagnosis.drifted:
        return (
            "was changed outside Terraform and is no proven phantom, so ignore_changes could hide real drift"
        )
    return "shows no sign of a phantom of its own, so a patch could hide a real change"


def _is_downloaded(diagnosis: Diagnosis) -> bool:
    """A trail ends at the resource."""
    return bool(in_download(diagnosis.trail[-1].file) if diagnosis.trail else diagnosis.module_source)
