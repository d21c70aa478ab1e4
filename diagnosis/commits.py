"""What a value's git history says about it. Git alone never proves: a branch can be applied unmerged."""

from msgspec.structs import replace

from tfwatch.diagnosis.case import Case, Reason, Sign
from tfwatch.diagnosis.context import key_of
from tfwatch.diagnosis.memory import Onset, Track
from tfwatch.diagnosis.model import Cause, Verdict
from tfwatch.plans.capture import Commit
from tfwatch.plans.history import Edit, Lacking, ValueHistory, short_commit
from tfwatch.plans.tracing.flows import Kind

_MAX_SUBJECT_LENGTH = 100
_MAY_HIDE_AN_EDIT = (Lacking.UNCOMMITTED, Lacking.SHALLOW_CLONE, Lacking.UNREAD_SOURCE)


def with_history(case: Case) -> Track:
    """The track with this run's answer from git, or else with the last one if that still holds."""
    track, last, since = case.track, case.last, case.interval
    if last and last.history and _still_holds(last.history, case):
        return replace(track, history=last.history, dates_from_an_edit=last.dates_from_an_edit)
    if (answers := case.context.evidence.history) is None:
        return replace(track, history=None)
    history = answers.get(key_of(case.change), {}).get(case.value.path, ValueHistory())
    is_traced = any(origin.kind is Kind.FUNCTION and origin.must for origin in case.value.origins)
    if case.context.computed_inputs and history.lacking is Lacking.OUTSIDE_INPUT and not is_traced:
        history = ValueHistory(lacking=history.lacking)  # Commits can edit what Terragrunt fetches, unread.
    began_unseen = track.onset is Onset.UNSEEN
    dates_from_an_edit = since.edited or since.committed or (began_unseen and not since.upgraded)
    track = replace(track, history=history, dates_from_an_edit=dates_from_an_edit)
    if since.first and _predates_the_state(history):
        return replace(track, unapplied=False)
    if began_unseen and _awaits_an_apply(history) and not (track.drifted or track.outlived):
        return replace(track, onset=Onset.EDIT, unapplied=True)
    return track


def _still_holds(history: ValueHistory, case: Case) -> bool:
    since = case.interval
    if not since.same_action or (since.committed and history.lacking is Lacking.UNCOMMITTED):
        return False
    retargeted = case.last is not None and case.last.target != case.track.target
    if since.source_edited:  # An unknown value keeps its target through any edit.
        return not retargeted and not case.value.unknown
    # A target that comes from outside moves whatever is committed.
    may_be_edited = history.lacking is not Lacking.OUTSIDE_INPUT and (since.edited or since.committed)
    return not (retargeted and may_be_edited)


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
    edit = history.edit
    asked = f"has been asked for since {short_commit(edit.id)}" if edit else "has long been asked for"
    if later := history.later_own_edit:
        return f"{asked}, and has outlived the apply of {named(later)}, a later edit of this resource"
    if history.later_other_edits >= 2:
        return f"{asked}, and has outlived the applies of later edits of other resources"
    if history.since_added:
        return f"{asked}, which added the block: the source has never asked for what the state holds"
    return None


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
    lacking = track.history.lacking
    if reason.cause is Cause.TAINTED or lacking in _MAY_HIDE_AN_EDIT or lacking is Lacking.WALK_LIMIT:
        return None
    # An input that is new on every run has been so since the commit that began to read it.
    is_volatile = reason.cause is Cause.VOLATILE_VALUE and reason.verdict is Verdict.PHANTOM
    return track.history.edit if is_volatile or lacking is not Lacking.OUTSIDE_INPUT else None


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
    return f'{short_commit(edit.id)} "{edit.subject[:_MAX_SUBJECT_LENGTH]}"'
