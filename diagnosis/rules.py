"""The questions that each blamed value goes through. The first answer stands."""

from collections.abc import Mapping

from msgspec.structs import replace

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes import best_sign
from tfwatch.diagnosis.causes.cascade import Upstream, follows
from tfwatch.diagnosis.causes.contested import rivals_take_turns
from tfwatch.diagnosis.causes.decaying_value import expired
from tfwatch.diagnosis.causes.volatile_value import flips_after_every_apply, never_repeats, volatile_function
from tfwatch.diagnosis.commits import sign_from_history
from tfwatch.diagnosis.model import REAL, Cause, Verdict
from tfwatch.diagnosis.replans import new_in_every_replan
from tfwatch.diagnosis.reported import sign_from_a_known_issue
from tfwatch.diagnosis.survival import (
    DELIBERATE,
    may_be_queued,
    may_have_come_back_since,
    still_proven,
    survived,
    survived_its_creation,
)

_ASKED: Mapping[Whole | None, str] = {
    Whole.CREATE: "is in the configuration and not yet in the state",
    Whole.REMOVE: "is in the state and no longer wanted",
    Whole.REQUESTED: "was named with -replace",
    Whole.TRIGGERED: "is replaced by its replace_triggered_by",
}
_QUEUED = "may be waiting for a maintenance window, since the resource does not apply its changes at once"
_LAPSED = "was a proven phantom until the engine or the provider was upgraded, which may have cured it"


def judge(case: Case, judged: Mapping[str, Upstream]) -> Reason:
    if reason := volatile_function(case) or new_in_every_replan(case) or follows(case, judged):
        return reason
    sign = best_sign(case) or sign_from_a_known_issue(case) or sign_from_history(case)
    proof = (
        still_proven(case, sign)
        or rivals_take_turns(case)
        or survived(case, sign)
        or survived_its_creation(case, sign)
        or never_repeats(case)
        or flips_after_every_apply(case)
    )
    if proof:
        return proof
    reason = sign or _real_unless_doubted(case, judged)
    return _adding(reason, _LAPSED) if case.track.lapsed_by_upgrade else reason


def _real_unless_doubted(case: Case, judged: Mapping[str, Upstream]) -> Reason:
    reason = _real(case)
    if may_be_queued(case):
        return _adding(reason, _QUEUED)
    doubt = _doubt(case, judged)
    return replace(_adding(reason, doubt), verdict=Verdict.SUSPECTED) if doubt else reason


def _real(case: Case) -> Reason:
    value, root = case.value, case.track.follows
    if root:
        evidence = f"is catching up with {root}, which was applied"
        return Reason(Verdict.PENDING, Cause.CASCADE, (evidence,), f"follows {root}", root=root)
    if expiry := expired(case):
        return Reason(Verdict.PENDING, Cause.DECAYING_VALUE, (expiry,))
    if case.track.drifted:
        evidence = f"was {'deleted' if value.whole else 'changed'} outside Terraform"
        return Reason(Verdict.DRIFT, Cause.EXTERNAL_CHANGE, (evidence,))
    if value.whole is Whole.TAINTED:
        return Reason(Verdict.PENDING, Cause.TAINTED, ("is tainted",))
    evidence = _ASKED.get(value.whole, "differs between the configuration and the state")
    return Reason(Verdict.PENDING, Cause.CONFIG_CHANGE, (evidence,))


def _doubt(case: Case, judged: Mapping[str, Upstream]) -> str | None:
    """Why a change with no sign cannot be called real. That it repeats is no reason."""
    track = case.track
    root = judged.get(track.follows or "")
    if root and root.verdict not in REAL:
        return f"will have to catch up again after every apply, if {track.follows} never settles"
    if case.value.whole in DELIBERATE:
        return f"is still planned after {track.touches} applies" if track.touches >= 2 else None
    if track.touches and may_have_come_back_since(case):
        return "is back after an apply, and no plan came soon enough to show whether it had settled"
    if track.outlived and (track.touches or case.unexplained):
        return "is still planned after an apply, which may have been of something else"
    return None


def _adding(reason: Reason, evidence: str) -> Reason:
    return replace(reason, evidence=(*reason.evidence, evidence))
