"""The questions that each blamed value goes through. The first answer stands."""

from collections.abc import Mapping

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.case import Case, Reason
from tfwatch.diagnosis.causes import first_sign
from tfwatch.diagnosis.causes.cascade import Upstream, follows
from tfwatch.diagnosis.causes.contested import rivals_take_turns
from tfwatch.diagnosis.causes.decaying_value import expired
from tfwatch.diagnosis.causes.volatile_value import never_repeats, volatile_function
from tfwatch.diagnosis.memory import Onset
from tfwatch.diagnosis.model import Cause, Verdict

# Someone asked for each of these, and can ask again between two plans.
_DELIBERATE = (Whole.CREATE, Whole.REMOVE, Whole.TAINTED, Whole.REQUESTED)


def judge(case: Case, judged: Mapping[str, Upstream]) -> Reason:
    if reason := volatile_function(case) or follows(case, judged):
        return reason
    sign = first_sign(case)
    proof = (
        _still_proven(case, sign) or rivals_take_turns(case) or survived(case, sign) or never_repeats(case)
    )
    return proof or sign or _real(case, judged)


def survived(case: Case, sign: Reason | None) -> Reason | None:
    """An apply touched the resource, yet the action and the target are the same."""
    value, track, after_apply = case.value, case.track, case.context.after_apply
    if not (case.since.touched and track.touches and case.last):
        return None
    if value.whole in _DELIBERATE and not after_apply:
        return None
    # One apply could have come from an old branch, and a value that is closing in may yet settle.
    steady = track.before == case.last.before or value.drifted or value.unknown
    if not (sign or (steady and (after_apply or track.touches >= 2))):
        return None
    cause = Cause.CONTESTED if track.onset is Onset.DRIFT else Cause.NOT_PERSISTED
    cause = Cause.TAINTED if value.whole is Whole.TAINTED else sign.cause if sign and sign.cause else cause
    evidence = ("was applied, and came straight back", *(sign.evidence if sign else ()))
    return Reason(Verdict.PHANTOM, cause, evidence, lasting=True)


def _still_proven(case: Case, sign: Reason | None) -> Reason | None:
    if not (proof := case.track.proof):
        return None
    cause, evidence = (sign.cause, sign.evidence) if sign else (proof.cause, ())
    return Reason(Verdict.PHANTOM, cause, (proof.evidence, *evidence), lasting=True)


def _real(case: Case, judged: Mapping[str, Upstream]) -> Reason:
    track = case.track
    verdict, cause, evidence = _grounds(case)
    root = track.follows
    if root and root in judged and judged[root].verdict in (Verdict.PHANTOM, Verdict.SUSPECTED):
        verdict = Verdict.SUSPECTED  # It will have to catch up again after every apply.
    if doubt := _doubt(case):
        return Reason(Verdict.SUSPECTED, cause, (evidence, doubt), root and f"follows {root}", root=root)
    return Reason(verdict, cause, (evidence,), root and f"follows {root}", root=root)


def _grounds(case: Case) -> tuple[Verdict, Cause, str]:
    value, track = case.value, case.track
    if track.follows:
        return Verdict.PENDING, Cause.CASCADE, f"is catching up with {track.follows}, which was applied"
    if evidence := expired(case):
        return Verdict.PENDING, Cause.DECAYING_VALUE, evidence
    if track.drifted:
        return (
            Verdict.DRIFT,
            Cause.EXTERNAL_CHANGE,
            f"was {'deleted' if value.whole else 'changed'} outside Terraform",
        )
    if value.whole is Whole.TAINTED:
        return Verdict.PENDING, Cause.TAINTED, "is tainted"
    return (
        Verdict.PENDING,
        Cause.CONFIG_CHANGE,
        _ASKED.get(value.whole, "differs between the configuration and the state"),
    )


_ASKED: Mapping[Whole | None, str] = {
    Whole.CREATE: "is in the configuration and not yet in the state",
    Whole.REMOVE: "is in the state and no longer wanted",
    Whole.REQUESTED: "was named with -replace",
    Whole.TRIGGERED: "is replaced by its replace_triggered_by",
}


def _doubt(case: Case) -> str | None:
    """Why a change that keeps being planned cannot be called real."""
    track = case.track
    if case.value.whole in _DELIBERATE:
        return f"is still planned after {track.touches} applies" if track.touches >= 2 else None
    if not case.recurring:
        return None
    if track.outlived:
        return "is still planned after an apply, which may have been of something else"
    if track.onset is Onset.UNSEEN:
        return "keeps being planned, and no plan showed how that began"
    return None
