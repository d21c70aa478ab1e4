"""What a known issue adds to a verdict: its cure and its link, and sometimes a sign. Never proof."""

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.known_issues.catalog import KnownIssue, issues_of
from tfwatch.diagnosis.known_issues.matching import match
from tfwatch.diagnosis.model import REAL, Cause, Verdict

_NO_CAUSE_OF_ITS_OWN = (Cause.CONFIG_CHANGE, Cause.EXTERNAL_CHANGE)


def sign_from_a_known_issue(case: Case) -> Reason | None:
    issue = matching_issue(case)
    if issue is None or not issue.is_sign:
        return None
    sign = Sign(f"{issue.summary}, which is a known issue", half_proof=False)
    return Reason(Verdict.SUSPECTED, issue.cause, (sign.evidence,), sign=sign)


def known_issue(case: Case, reason: Reason) -> KnownIssue | None:
    """One that is worth a mention: not where an edit, a root or another sign accounts for the change."""
    if reason.root:
        return None
    if reason.verdict in REAL:
        return matching_issue(case) if case.unexplained or case.track.drifted else None
    if (issue := matching_issue(case)) is None:
        return None
    fits = reason.cause is issue.cause or reason.cause in _NO_CAUSE_OF_ITS_OWN
    return issue if fits or issue.is_sign or (reason.sign is None and reason.origin is None) else None


def matching_issue(case: Case) -> KnownIssue | None:
    change, value = case.change, case.value
    if value.whole not in (None, Whole.GONE) or not issues_of(change.type):
        return None
    snapshot = case.context.capture.snapshot
    units_source = snapshot.unit.source if snapshot and snapshot.unit else None
    module_source, _ = case.context.plan.module_source(change) or (units_source, None)
    return match(
        change, value.path, value.before, value.after, unknown=value.unknown, module_source=module_source
    )
