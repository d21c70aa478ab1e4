"""What happened to one resource between its last plan and this one."""

from datetime import timedelta
from enum import Enum, auto

from msgspec import Struct

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import FindingMemory
from tfwatch.plans.model import Change

_STRAIGHT_AFTER = timedelta(minutes=15)


class Reached(Enum):
    """How many of the values that were blamed have reached their target since, or are blamed no longer."""

    NONE = auto()
    SOME = auto()
    ALL = auto()


class Apply(Enum):
    """What is known of an apply."""

    NONE = auto()
    ELSEWHERE = auto()  # The state was written, and another change that has gone accounts for it.
    UNEXPLAINED = auto()  # The state was written, and nothing shows for what.
    TOUCHED = auto()  # It worked on this very resource.


class BetweenPlans(Struct, frozen=True, kw_only=True):
    first: bool = False  # There is no earlier plan to compare with.
    action: str
    last_action: str | None = None
    edited: bool = False
    source_edited: bool = False  # And not only a variable.
    committed: bool = False  # A new commit can change files that are no part of the source.
    upgraded: bool = False
    progress: Reached = Reached.NONE
    apply: Apply = Apply.NONE
    reported: bool = False  # With --after-apply, and for the first time.
    of_the_last_plan: bool = False  # So no edit that is new in this plan has been applied.
    long_ago: bool = False  # So the apply may have settled it for a while, unseen.
    written: bool = False  # Unlike a reported apply that changed nothing, this left a trace in the state.

    @property
    def same_action(self) -> bool:
        return self.last_action == self.action

    @property
    def applied(self) -> bool:
        return self.apply is not Apply.NONE

    @property
    def touched(self) -> bool:
        return self.apply is Apply.TOUCHED


def interval(context: PlanContext, change: Change, values: list[Blamed]) -> BetweenPlans:
    last, now = context.last_stamp(change), context.stamp(change)
    memory = context.memory(change)
    if last is None or (context.was(change) and not memory):
        return BetweenPlans(first=True, action=change.action)
    memory = memory or FindingMemory()
    progress = _progress(context, memory, values)
    # An update that settled one value and not another may have failed halfway.
    halfway = memory.action == "update" and progress is Reached.SOME
    was_created = bool(memory.created_with) and change.action in ("update", "replace")
    attributes_changed = state_changed(context, change)
    written = attributes_changed or was_created or _differ(last.serial, now.serial)
    reported, applied_at = context.newly_applied, context.last_plan_applied_at

    if memory.action and (reported or was_created or (attributes_changed and not halfway)):
        apply = Apply.TOUCHED
    elif not (reported or written):
        apply = Apply.NONE
    elif context.resolved or progress is not Reached.NONE:
        apply = Apply.ELSEWHERE
    else:
        apply = Apply.UNEXPLAINED
    return BetweenPlans(
        action=change.action,
        last_action=memory.action,
        edited=last.revision != now.revision,
        source_edited=_differ(last.source, now.source),
        committed=last.commit != now.commit,
        upgraded=_differ(last.engine, now.engine) or _differ(last.provider, now.provider),
        progress=progress,
        apply=apply,
        reported=reported,
        of_the_last_plan=applied_at is not None,
        long_ago=applied_at is not None and context.at - applied_at > _STRAIGHT_AFTER,
        written=written or (reported and now.serial is None),
    )


def state_changed(context: PlanContext, change: Change, attribute: str | None = None) -> bool:
    """Whether a remembered attribute differs in the state, under a new or unknown serial."""
    memory = context.memory(change)
    if memory is None or context.stored(change) is None:
        return False
    if memory.stamp.serial is not None and memory.stamp.serial == context.capture.serial:
        return False
    names = memory.state if attribute is None else memory.state.keys() & {attribute}
    return any(memory.state[name] != context.attribute(change, name) for name in names)


def _progress(context: PlanContext, memory: FindingMemory, values: list[Blamed]) -> Reached:
    held = {context.fingerprint_names(value.path): context.fingerprint_of(value.before) for value in values}
    reached = [name not in held or held[name] == track.target for name, track in memory.values.items()]
    if not any(reached):
        return Reached.NONE
    return Reached.ALL if all(reached) else Reached.SOME


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other
