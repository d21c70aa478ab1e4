"""The proof that an apply was tried, and did not settle the value."""

import re
from datetime import timedelta

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes.decaying_value import expired
from tfwatch.diagnosis.comparison import without_noise
from tfwatch.diagnosis.memory import Onset
from tfwatch.diagnosis.model import Cause, ProofKind, Verdict
from tfwatch.plans.values import leaves

# Someone asked for each of these, and can ask again between two plans.
DELIBERATE = (Whole.CREATE, Whole.REMOVE, Whole.TAINTED, Whole.REQUESTED)

_MAX_WAIT_FOR_A_WINDOW = timedelta(days=8)  # Maintenance windows are weekly.
_AT_ONCE = re.compile(r"immediate|apply_now")
_WHAT_IS_QUEUED = re.compile(r"^(pending|queued)_")
_LATER = re.compile(r"pending[-_]reboot|(next|during|on)[-_]?maintenance([-_]?window)?", re.IGNORECASE)


def survived(case: Case, sign: Reason | None) -> Reason | None:
    """An apply touched the resource, yet the action and the target are the same."""
    value, track, last, reported = case.value, case.track, case.last, case.interval.reported
    if last is None or track.touches <= last.touches or may_be_queued(case):
        return None
    if value.whole in DELIBERATE and not reported:
        return None
    # One apply could have come from an old branch, and a value that is closing in may yet settle.
    steady = track.before == last.before or value.drifted or value.unknown
    beyond_doubt = steady and (reported or track.touches >= 2)
    has_strong_sign = bool(sign and sign.sign and sign.sign.half_proof)
    if may_have_come_back_since(case):
        # However often that happens. And a short life is the only sign that a missing object has.
        is_proven = has_strong_sign and not (value.whole or expired(case))
    else:
        is_proven = beyond_doubt or has_strong_sign
    return _proven(_cause(case, sign), "was applied, and came straight back", sign) if is_proven else None


def may_have_come_back_since(case: Case) -> bool:
    """No plan came straight after the apply, and a person or the passing of time can cause this change."""
    value = case.value
    return case.interval.long_ago and bool(value.drifted or value.whole or expired(case))


def survived_its_creation(case: Case, sign: Reason | None) -> Reason | None:
    """Some objects take their settings only at a second apply, so the two sides have to mean the same."""
    just_created = case.track.onset is Onset.CREATION and case.interval.last_action == "create"
    # An import also ends a create, and leaves empty whatever the API does not return.
    is_held = without_noise(case.value.before) is not None
    if just_created and is_held and sign and sign.cause is Cause.EQUIVALENT_VALUE:
        return _proven(sign.cause, "was created with this very value, and holds another form of it", sign)
    return None


def still_proven(case: Case, sign: Reason | None) -> Reason | None:
    if not (proof := case.track.proof):
        return None
    if proof.cause is Cause.EQUIVALENT_VALUE and sign is None:  # The two sides no longer mean the same.
        return None
    return _proven(sign.cause if sign else proof.cause, proof.evidence, sign, proof.kind)


def may_be_queued(case: Case) -> bool:
    """An edit that was applied to a resource whose API holds changes back, and not long ago."""
    track, change = case.track, case.change
    if change.action != "update" or not track.outlived or not isinstance(change.after, dict):
        return False
    if track.first_touched and case.context.now - track.first_touched > _MAX_WAIT_FOR_A_WINDOW:
        return False
    for name, setting in change.after.items():
        if (_AT_ONCE.search(name) and not setting) or (_WHAT_IS_QUEUED.match(name) and setting):
            return True
    return any(isinstance(leaf, str) and _LATER.fullmatch(leaf) for leaf in leaves(change.after))


def _cause(case: Case, sign: Reason | None) -> Cause | None:
    if case.value.whole is Whole.TAINTED:
        return Cause.TAINTED
    if sign:
        return sign.cause
    return Cause.CONTESTED if case.track.onset is Onset.DRIFT else Cause.NOT_PERSISTED


def _proven(
    cause: Cause | None, evidence: str, sign: Reason | None, kind: ProofKind = ProofKind.SURVIVED_APPLY
) -> Reason:
    if sign is None:
        return Reason(Verdict.PHANTOM, cause, (evidence,), proof=kind)
    return Reason(Verdict.PHANTOM, cause, (evidence, *sign.evidence), sign=sign.sign, proof=kind)
