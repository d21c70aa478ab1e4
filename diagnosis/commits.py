"""What a value's git history says about it. Git alone never proves: a branch can be applied unmerged."""

from msgspec.structs import replace

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.memory import Onset, Track
from tfwatch.diagnosis.model import Cause, Key, Verdict
from tfwatch.plans.capture import Commit
from tfwatch.plans.history import Edit, Lacking, ValueHistory

_MAX_SUBJECT_LENGTH = 100
_MAY_HIDE_AN_EDIT = (Lacking.UNCOMMITTED, Lacking.SHALLOW_CLONE, Lacking.UNREAD_SOURCE)


def with_history(case: Case) -> Track:
    """The track with this run's answer from git, or else with the last one if that still holds."""
    context, change, track = case.context, case.change, case.track
    kept = _still_holds(case)
    if kept and case.last:
        return replace(track, history=kept, dates_from_an_edit=case.last.dates_from_an_edit)
    if context.evidence.history is None:
        return replace(track, history=None)
    since = case.interval
    began_unseen = since.first or (track.onset is Onset.UNSEEN and not since.upgraded)
    track = replace(track, dates_from_an_edit=began_unseen or since.edited or since.committed)
    of_resource = context.evidence.history.get(Key(change.address, change.deposed), {})
    history = of_resource.get(case.value.path, ValueHistory())
    track = replace(track, history=history, unapplied=track.unapplied and not _predates_the_state(history))
    if track.onset is Onset.UNSEEN and not (track.drifted or track.outlived) and _awaits_an_apply(history):
        return replace(track, onset=Onset.EDIT, unapplied=True)
    return track


def _still_holds(case: Case) -> ValueHistory | None:
    last, since = case.last, case.interval
    if last is None or last.history is None or not since.same_action:
        return None
    retargeted = last.target != case.track.target
    if last.history.lacking is Lacking.UNCOMMITTED and since.committed:
        return None
    # A target that comes from outside changes whatever is committed, and an unknown one hides its edits.
    if retargeted and last.history.lacking is not Lacking.OUTSIDE_INPUT and (since.edited or since.committed):
        return None
    return None if since.source_edited and (retargeted or case.value.unknown) else last.history


def _awaits_an_apply(history: ValueHistory) -> bool:
    return history.edit is not None and not history.lacking and not _outlived(history)


def _predates_the_state(history: ValueHistory) -> bool:
    """Whether any commit that may be applied from now on asks for the value as this one does."""
    was_there = history.since_added or history.later_own_edit is not None or history.later_other_edits >= 2
    return was_there and history.lacking not in _MAY_HIDE_AN_EDIT


def _outlived(history: ValueHistory) -> str | None:
    """Why the edit that asks for the value should have taken effect by now."""
    if history.lacking not in (None, Lacking.WALK_LIMIT):  # An edit beyond the limit is older still.
        return None
    asked = f"has been asked for since {history.edit.id[:7]}" if history.edit else "has long been asked for"
    if later := history.later_own_edit:
        return f"{asked}, and has outlived the apply of {named(later)}, a later edit of this resource"
    if history.later_other_edits >= 2:
        return f"{asked}, and has outlived the applies of later edits of other resources"
    return (
        f"{asked}, which added the block: the source has never asked for what the state holds"
        if history.since_added
        else None
    )


def sign_from_history(case: Case) -> Reason | None:
    """What tfwatch saw for itself of how a change began says more, and drift stays drift."""
    track = case.track
    began_unseen = track.onset in (Onset.UNSEEN, Onset.AROUND_AN_APPLY)
    if track.history is None or not began_unseen or track.drifted or case.value.whole:
        return None
    if evidence := _outlived(track.history):
        return Reason(
            Verdict.SUSPECTED, Cause.NOT_PERSISTED, (evidence,), sign=Sign(evidence, half_proof=False)
        )
    return None


def began_with(case: Case, reason: Reason) -> Edit | None:
    """The commit with which the change began, if it was one."""
    track = case.track
    if track.history is None or track.drifted or track.follows or not track.dates_from_an_edit:
        return None
    is_in_the_source = reason.cause is Cause.VOLATILE_VALUE and reason.verdict is Verdict.PHANTOM
    may_be_an_input = track.history.lacking is Lacking.OUTSIDE_INPUT and not is_in_the_source
    is_older = track.history.lacking in (Lacking.SHALLOW_CLONE, Lacking.WALK_LIMIT)
    if may_be_an_input or is_older or track.history.lacking is Lacking.UNCOMMITTED:
        return None
    return None if reason.cause is Cause.TAINTED else track.history.edit


def remarks(case: Case) -> list[str]:
    """Sentences without their subject, on what history could not settle."""
    history, said = case.track.history or ValueHistory(), []
    if history.lacking and not _outlived(history) and not case.track.drifted:
        said.append(f"gets no conclusion from git history, because {history.lacking.reason}")
    if history.provider_then:
        said.append(
            f"was last edited under version {history.provider_then} of its provider, which has changed since"
        )
    return said


def named(edit: Edit | Commit) -> str:
    return f'{edit.id[:7]} "{edit.subject[:_MAX_SUBJECT_LENGTH]}"'
