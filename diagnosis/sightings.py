"""Reduce a blamed value to what its track needs, and find the track that it had."""

from tfwatch.diagnosis.blame import Blamed, Whole
from tfwatch.diagnosis.comparison import is_number, likeness
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.interval import BetweenPlans, state_changed
from tfwatch.diagnosis.memory import Track
from tfwatch.diagnosis.model import Key
from tfwatch.diagnosis.tracks import Sighting
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.values import child


def last_track(context: PlanContext, change: Change, value: Blamed) -> Track | None:
    """After a create, each value of the new object carries on from that."""
    if (memory := context.memory(change)) is None:
        return None
    path = () if memory.action == "create" else value.path
    name = context.fingerprint_names(path)
    return memory.values.get(name) or memory.riders.get(name)


def sighting(
    context: PlanContext, change: Change, value: Blamed, last: Track | None, interval: BetweenPlans
) -> Sighting:
    commit = context.capture.commit
    may_follow = not value.unknown and (interval.applied or context.capture.serial is None)
    return Sighting(
        before=context.fingerprint_of(value.before),
        target=_target(context, value, last),
        at=context.now,
        unknown=value.unknown or value.whole is Whole.TRIGGERED,
        whole=value.whole is not None,
        drifted=value.drifted,
        tainted=value.whole is Whole.TAINTED,
        moves_harmlessly=is_number(value.before) or likeness(value.before, value.after) is not None,
        follows=_catching_up(context, value) if may_follow else None,
        created_with=_created_with(context, change, value),
        commit=commit.id if commit else None,
        applied_commit=context.applied_commit,
    )


def _target(context: PlanContext, value: Blamed, last: Track | None) -> str:
    if value.whole is Whole.CREATE and last and last.target == Whole.GONE:
        return last.target  # A refresh-only apply has dropped the lost object from the state.
    if value.whole:
        return value.whole
    known_part = context.fingerprint_of(value.after)
    return f"?{known_part}" if value.unknown else known_part


def _created_with(context: PlanContext, change: Change, value: Blamed) -> bool:
    memory = context.memory(change)
    if memory is None or not value.path or value.unknown:
        return False
    attribute = str(value.path[0])
    return memory.created_with.get(attribute) == context.fingerprint_of(child(change.after, attribute))


def _catching_up(context: PlanContext, value: Blamed) -> str | None:
    """The resource, just applied, whose new attribute a known value now takes over."""
    for origin in value.origins:
        upstream = context.resources.get(Key(origin.name)) if origin.kind is Kind.RESOURCE else None
        memory = context.memory(upstream) if upstream else None
        if upstream and memory and memory.action:
            attribute = str(origin.path[0]) if origin.path else None
            is_new = origin.name in context.resolved and attribute not in memory.state
            if is_new or state_changed(context, upstream, attribute):
                return memory.root or origin.name
    return None
