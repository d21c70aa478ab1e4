"""What to remember of a finding, and when an edit has made another finding of it."""

from collections.abc import Mapping

from msgspec.structs import replace

from tfwatch.diagnosis.blame import Whole
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.hazards.covert_replacement import id_may_change
from tfwatch.diagnosis.interval import Reached
from tfwatch.diagnosis.judgement import JudgedValue, Judgement
from tfwatch.diagnosis.memory import MAX_ATTRIBUTES, FindingMemory, Proof, Track
from tfwatch.diagnosis.model import REAL, Cause, Key, ProofKind, Verdict
from tfwatch.diagnosis.riders import side_effects
from tfwatch.diagnosis.tracks import MOVES_OF_A_WRITER

# The others are found anew in every plan.
_LASTING = (ProofKind.SURVIVED_APPLY, ProofKind.RIVALS_TAKE_TURNS)
_MOVES_BY_ITSELF = (Cause.DECAYING_VALUE, Cause.EQUIVALENT_VALUE)


def superseding(judgements: Mapping[Key, Judgement]) -> set[Key]:
    """Those that begin a new episode. A cascade ends with its root, so that both are kept as they stood."""
    edited = {key for key, judgement in judgements.items() if _is_another_finding(judgement)}
    roots = {key.address for key in edited}
    cases = {key: judgement.case for key, judgement in judgements.items()}
    return edited | {key for key, case in cases.items() if case.context.finding(case.change).root in roots}


def _is_another_finding(judgement: Judgement) -> bool:
    """Whether an edit has changed what is blamed, or why. New evidence alone starts no episode."""
    case = judgement.case
    last = case.context.memory(case.change)
    if not (last and last.blamed and case.interval.edited) or _covers_a_phantom(judgement, last):
        return False
    # An edit that changes what an unknown value will be leaves its target as it was.
    may_be_the_edit = case.last is None or case.last.target != case.track.target or case.value.unknown
    may_be_the_edit |= case.value.whole is Whole.TRIGGERED
    return last.blamed != _blamed(judgement) or (may_be_the_edit and last.why != _why(judgement))


def _covers_a_phantom(judgement: Judgement, last: FindingMemory) -> bool:
    """A replacement is blamed only on what forces it, so it says nothing of a phantom update beneath it."""
    context = judgement.case.context
    if judgement.case.change.action != "replace" or judgement.verdict not in REAL:
        return False
    phantoms = {name for name, track in last.values.items() if track.phantom}
    unmentioned = phantoms - {context.fingerprint_names(value.path) for value in judgement.values}
    return last.covers_a_phantom or (last.action == "update" and bool(unmentioned))


def remember(judgement: Judgement, began: tuple[str, ...], *, covert: bool, afresh: bool) -> FindingMemory:
    """`began` is the onset of whatever begins in this plan."""
    case = judgement.case
    context, change, since = case.context, case.change, case.interval
    last = FindingMemory() if afresh else context.finding(change)
    goes_on = last.action == change.action
    # An apply that settled the last target, with a new one set since, was not survived.
    same_change = judgement.verdict is Verdict.PHANTOM or case.track.touches > 0
    survived = (last.survived if goes_on else 0) + (since.touched and last.action is not None)
    edited_anew = since.edited and since.progress is not Reached.NONE and not case.track.outlived
    keeps_its_onset = goes_on and not (edited_anew and judgement.verdict is Verdict.PENDING)
    covers = _covers_a_phantom(judgement, last)
    return FindingMemory(
        key_id=context.fingerprint.key_id,
        stamp=context.stamp(change),
        action=change.action,
        streak=case.streak,
        survived=survived if same_change else 0,
        outside_edits=last.outside_edits + any(map(_is_an_outside_edit, judgement.shown)),
        state=context.state(change),
        created_with=_created_with(judgement),
        side_effects=side_effects(context, change, judgement.not_forcing),
        id_may_change=change.action == "update" and id_may_change(change, judgement.values),
        covert=covert,
        root=judgement.root,
        onset=last.onset if keeps_its_onset and last.onset else began,
        blamed=last.blamed if covers else _blamed(judgement),
        why=last.why if covers else _why(judgement),
        covers_a_phantom=covers,
        values=_tracks(context, judgement.answers),
        riders=_tracks(context, judgement.riders),
    )


def _blamed(judgement: Judgement) -> str:
    """A real change that joins a phantom is no part of this, nor is drift that joins an edit."""
    lead = _kind(judgement.reason.verdict)
    names = {case.value.path[:1] for case, reason in judgement.answers if _kind(reason.verdict) == lead}
    return judgement.case.context.fingerprint_names(tuple(sorted(names)))


def _why(judgement: Judgement) -> str:
    reason = judgement.reason
    return judgement.case.context.fingerprint_names((_kind(reason.verdict), reason.cause))


def _kind(verdict: Verdict) -> Verdict:
    return verdict if verdict in REAL else Verdict.PHANTOM


def _is_an_outside_edit(judged: JudgedValue) -> bool:
    """One that this plan is the first to show. What is known to move all the time is no news."""
    last, track = judged.case.last, judged.case.track
    if not judged.drifted:
        return False
    if last is None:
        return True
    restless = last.moves >= MOVES_OF_A_WRITER or judged.reason.cause in _MOVES_BY_ITSELF
    return last.before != track.before and not restless


def _created_with(judgement: Judgement) -> dict[str, str]:
    context, change = judgement.case.context, judgement.case.change
    if judgement.case.value.whole is not Whole.CREATE or not isinstance(change.after, dict):
        return {}
    names = [name for name, value in change.after.items() if value][:MAX_ATTRIBUTES]
    targets = {name: context.fingerprint_of(change.after[name]) for name in names}
    # An attribute that was edited while the create waited may be created from either revision.
    earlier = context.finding(change).created_with or targets
    return {name: target if earlier.get(name) == target else "" for name, target in targets.items()}


def _tracks(context: PlanContext, answers: tuple[JudgedValue, ...]) -> dict[str, Track]:
    tracks = {}
    for case, reason in answers:
        kind = reason.proof if reason.proof in _LASTING else None
        proof = Proof(reason.cause, reason.evidence[0], kind) if kind else None
        tracks[context.fingerprint_names(case.value.path)] = replace(
            case.track,
            proof=proof,
            lapsed_by_upgrade=case.track.lapsed_by_upgrade and proof is None,
            phantom=reason.verdict is Verdict.PHANTOM,
        )
    return tracks
