"""Carry one blamed value's track on by one plan.

A track goes on for as long as the value keeps its target and the resource its action. Otherwise a new one
begins. tests/diagnosis/test_tracks.py lays out the transitions as a table.
"""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from tfwatch.diagnosis.interval import Apply, BetweenPlans, Reached
from tfwatch.diagnosis.memory import MAX_COMMITS, Onset, Track

# In so many plans running, a value has to move with no apply before another writer is suspected.
MOVES_OF_A_WRITER = 3
_FLIP = {"create", "delete"}
_SHORT_COMMIT = 12


class Sighting(Struct, frozen=True, kw_only=True):
    """One blamed value as this plan shows it. `before` and `target` are fingerprints."""

    before: str
    target: str
    at: datetime
    unknown: bool = False  # Until the apply. So is whatever a trigger stands for.
    whole: bool = False
    drifted: bool = False
    tainted: bool = False
    moves_harmlessly: bool = False  # It is a number, or differs from its target only in form.
    follows: str | None = None  # The resource, just applied, whose new attribute it takes over.
    created_with: bool = False  # The create in the last plan had this very target.
    commit: str | None = None  # That was planned.
    applied_commit: str | None = None


def advance(last: Track | None, seen: Sighting, interval: BetweenPlans) -> Track:
    if last and last.target == seen.target and interval.same_action:
        return _go_on(last, seen, interval)
    return _begin(last, seen, interval)


def _go_on(last: Track, seen: Sighting, interval: BetweenPlans) -> Track:
    moves = seen.before != last.before and not interval.touched
    restless = last.moves >= MOVES_OF_A_WRITER
    track = replace(
        last,
        before=seen.before,
        new_targets=0,
        touched_on_the_way=False,
        drifted=last.drifted or seen.drifted,
        moved=last.moved or moves,
        moves=last.moves + moves if moves or restless else 0,
        commits=_with_commit(last.commits, seen.commit),
    )
    track = _after_the_apply(track, last, seen, interval)
    is_gone = seen.whole and seen.drifted
    if interval.edited and (seen.unknown or is_gone):  # The target cannot show what the edit has changed.
        commits = _with_commit((), seen.commit)
        track = replace(track, proof=None, touches=0, unapplied=True, written_once=False, commits=commits)
    if interval.upgraded:
        lapsed = last.lapsed_by_upgrade or last.proof is not None
        track = replace(track, proof=None, touches=0, lapsed_by_upgrade=lapsed)
    # Any other move may be someone's edit, which a phantom must not hide.
    is_its_habit = last.moved and (restless or seen.moves_harmlessly)
    moved_since_the_apply = interval.long_ago and seen.drifted and seen.before != last.before
    return replace(track, proof=None) if (moves or moved_since_the_apply) and not is_its_habit else track


def _after_the_apply(track: Track, last: Track, seen: Sighting, interval: BetweenPlans) -> Track:
    if last.unapplied and interval.written:
        track = replace(track, unapplied=not last.written_once, written_once=not last.written_once)
    asked = _asked_for(track, seen)
    if interval.apply not in (Apply.TOUCHED, Apply.UNEXPLAINED) or asked is False:
        return track
    if interval.touched and asked:
        first_touched = last.first_touched or seen.at
        return replace(track, outlived=True, touches=last.touches + 1, first_touched=first_touched)
    return replace(track, outlived=True)


def _asked_for(track: Track, seen: Sighting) -> bool | None:
    """Whether the revision that was applied already asked for this target. None if that cannot be told."""
    commits = _with_commit(track.commits, seen.commit)
    if not commits and not seen.applied_commit:  # Outside git there is only the one revision.
        return True
    if commits and seen.applied_commit:
        return any(commit.startswith(seen.applied_commit[:_SHORT_COMMIT]) for commit in commits)
    return None if track.unapplied else True


def _begin(last: Track | None, seen: Sighting, interval: BetweenPlans) -> Track:
    onset = _onset(last, seen, interval)
    may_be_an_unseen_edit = interval.first or interval.committed
    track = Track(
        seen.before,
        seen.target,
        onset,
        follows=seen.follows,
        drifted=seen.drifted,
        moves=int(onset is Onset.DRIFT),
        unapplied=interval.edited or (may_be_an_unseen_edit and not seen.drifted and not seen.tainted),
        commits=_with_commit((), seen.commit),
    )
    if last is None or interval.edited or seen.follows:
        return track
    if {interval.last_action, interval.action} == _FLIP and not seen.drifted and not last.drifted:
        reported_flips = last.reported_flips + 1 if interval.reported and not interval.long_ago else 0
        return replace(track, flipped=True, reported_flips=reported_flips)
    if seen.unknown or seen.whole or not interval.same_action:
        return track
    if last.target == seen.before or interval.upgraded:
        return replace(track, new_targets=1)
    return replace(
        track,
        new_targets=last.new_targets + (not interval.committed),
        touched_on_the_way=last.touched_on_the_way or interval.touched,
    )


def _onset(last: Track | None, seen: Sighting, interval: BetweenPlans) -> Onset:
    if seen.follows:
        return Onset.CATCH_UP
    if interval.first or interval.upgraded:
        return Onset.UNSEEN
    if seen.created_with and last and _asked_for(last, seen) is not False:
        return Onset.CREATION
    if _may_have_been_applied(last, seen, interval):
        return Onset.AROUND_AN_APPLY
    if seen.drifted:
        return Onset.DRIFT
    return Onset.UNSEEN if seen.unknown and not seen.whole and not interval.edited else Onset.EDIT


def _may_have_been_applied(last: Track | None, seen: Sighting, interval: BetweenPlans) -> bool:
    """An apply may already have been tried on a new target, unless that is the next edit in a series."""
    holds_last_target = last is not None and last.target == seen.before
    # The edit of a downloaded module shows only in its target.
    if interval.of_the_last_plan and (interval.edited or holds_last_target):
        return False
    was_open = interval.last_action is not None
    last_was_reached = interval.progress is Reached.ALL or holds_last_target
    next_edit = was_open and interval.edited and last_was_reached and not interval.reported
    return interval.applied and (interval.edited or was_open) and not next_edit


def _with_commit(commits: tuple[str, ...], commit: str | None) -> tuple[str, ...]:
    if commit is None or commit[:_SHORT_COMMIT] in commits:
        return commits
    return (*commits, commit[:_SHORT_COMMIT])[-MAX_COMMITS:]
