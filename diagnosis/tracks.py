"""What has happened to a resource and to each blamed value since the last plan."""

from dataclasses import dataclass

from msgspec.structs import replace

from tfwatch.diagnosis.blame import Blamed, Whole
from tfwatch.diagnosis.comparison import without_noise
from tfwatch.diagnosis.context import Context
from tfwatch.diagnosis.memory import FindingMemory, Onset, Track
from tfwatch.diagnosis.model import Key
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind


@dataclass(frozen=True, kw_only=True)
class Since:
    first: bool = False  # There is no earlier plan to compare with.
    was_open: bool = False
    same_action: bool = False
    edited: bool = False
    committed: bool = False  # A new commit can change files that are no part of the source.
    upgraded: bool = False
    written: bool = False  # The state was written.
    touched: bool = False  # An apply worked on this very resource.
    settled: int = 0  # How many of its blamed values are no longer blamed, or reached their target.
    all_settled: bool = False


def since(context: Context, change: Change, values: list[Blamed]) -> Since:
    last, now = context.last_stamp(change), context.stamp(change)
    if last is None or (context.was(change) and not context.memory(change)):
        return Since(first=True)
    memory = context.memory(change) or FindingMemory()
    befores = {identity(context, value): _before(context, value) for value in values}
    settled = sum(befores.get(name, track.target) == track.target for name, track in memory.values.items())
    # An update that settled one value and not another may have failed halfway.
    halfway = memory.action == "update" and 0 < settled < len(memory.values)
    rewritten = state_changed(context, change)
    return Since(
        was_open=memory.action is not None,
        same_action=memory.action == change.action,
        edited=last.revision != now.revision,
        committed=last.commit != now.commit,
        upgraded=_differ(last.engine, now.engine) or _differ(last.provider, now.provider),
        written=context.after_apply or rewritten or _differ(last.serial, now.serial),
        touched=memory.action is not None and (context.after_apply or (rewritten and not halfway)),
        settled=settled,
        all_settled=settled == len(memory.values),
    )


def state_changed(context: Context, change: Change, attribute: str | None = None) -> bool:
    """Whether a remembered attribute differs in the state, under a new or unknown serial."""
    memory = context.memory(change)
    if memory is None or context.stored(change) is None:
        return False
    if memory.stamp.serial is not None and memory.stamp.serial == context.capture.serial:
        return False
    names = memory.state if attribute is None else memory.state.keys() & {attribute}
    return any(memory.state[name] != context.attribute(change, name) for name in names)


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other


def identity(context: Context, value: Blamed) -> str:
    return context.fingerprint(value.path)


def _before(context: Context, value: Blamed) -> str:
    return context.fingerprint(without_noise(value.before))


def _target(context: Context, value: Blamed, last: Track | None) -> str:
    if value.whole is Whole.CREATE and last and last.target == Whole.GONE:
        return last.target  # A refresh-only apply has dropped the lost object from the state.
    return value.whole or "?" * value.unknown + context.fingerprint(without_noise(value.after))


def advance(context: Context, value: Blamed, last: Track | None, since: Since) -> Track:
    """A value's track, carried on by one plan."""
    before, target = _before(context, value), _target(context, value, last)
    if last is None or last.target != target or not since.same_action:
        return _begin(context, value, last, since, Track(before, target, drifted=value.drifted))
    moves = before != last.before and not since.written
    # An edit may have changed what an unknown value will turn out to be.
    lapses = since.upgraded or (since.edited and (value.unknown or value.whole is Whole.TRIGGERED))
    return replace(
        last,
        before=before,
        proof=None if lapses or (moves and not last.moved) else last.proof,
        touches=0 if lapses else last.touches + since.touched,
        new_targets=0,
        touched_on_the_way=False,
        drifted=last.drifted or value.drifted,
        moved=last.moved or moves,
        outlived=last.outlived
        or since.touched
        or (since.written and not context.settled and not since.settled),
    )


def _begin(context: Context, value: Blamed, last: Track | None, since: Since, track: Track) -> Track:
    reached = last is not None and last.target == track.before
    follows = _catching_up(context, value) if since.written or context.capture.serial is None else None
    onset = (
        Onset.CATCH_UP if follows else _onset(context, value, since, reached if last else since.all_settled)
    )
    track = replace(track, onset=onset, follows=follows)
    if last is None or value.unknown or value.whole or follows or since.edited or not since.same_action:
        return track
    if reached or since.upgraded:
        return replace(track, new_targets=1)
    return replace(
        track,
        new_targets=last.new_targets + (not since.committed),
        touched_on_the_way=last.touched_on_the_way or since.touched,
    )


def _onset(context: Context, value: Blamed, since: Since, last_settled: bool) -> Onset:
    if since.first or since.upgraded:
        return Onset.UNSEEN
    # An apply may already have been tried on this target, unless it is the next edit in a series.
    next_edit = since.was_open and since.edited and last_settled and not context.after_apply
    if since.written and (since.edited or since.was_open) and not next_edit:
        return Onset.UNSEEN
    if value.drifted:
        return Onset.DRIFT
    return Onset.UNSEEN if value.unknown and not since.edited else Onset.EDIT


def _catching_up(context: Context, value: Blamed) -> str | None:
    """The resource, just applied, whose new attribute a known value now takes over."""
    for origin in () if value.unknown else value.origins:
        upstream = context.resources.get(Key(origin.name)) if origin.kind is Kind.RESOURCE else None
        memory = context.memory(upstream) if upstream else None
        if upstream and memory and memory.action:
            attribute = str(origin.path[0]) if origin.path else None
            fresh = origin.name in context.settled and attribute not in memory.state
            if fresh or state_changed(context, upstream, attribute):
                return memory.root or origin.name
    return None
