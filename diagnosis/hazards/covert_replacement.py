"""Planned as an update in place, yet applying it made a new object."""

import re

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.interval import interval, state_changed
from tfwatch.plans.model import Change
from tfwatch.plans.values import child, leaves, marks

_SEPARATOR = re.compile(r"[\W_]")


def check(context: PlanContext, change: Change) -> str | None:
    if (memory := context.memory(change)) is None:
        return None
    planned_in_place = memory.action == "update" and not memory.id_may_change
    has_a_new_id = planned_in_place and not change.imported and state_changed(context, change, "id")
    if not (has_a_new_id or memory.covert):
        return None
    happened = interval(context, change, [])
    reissued = has_a_new_id and not (happened.edited or happened.upgraded)
    # With no serial to go by, another change settling shows that there has been an apply.
    written = happened.applied or (context.capture.serial is None and bool(context.resolved))
    if reissued or (memory.covert and not written):
        return "The last apply was planned as an update in place, but it left an object with a new id."
    return None


def id_may_change(change: Change, values: list[Blamed]) -> bool:
    """The plan says so, or the id is made from an attribute that changes."""
    identifier = str(child(change.before, "id"))
    announced = marks(change.unknown, ("id",)) or child(change.after, "id") != child(change.before, "id")
    old = {str(leaf) for value in values for leaf in leaves(value.before) if isinstance(leaf, str) and leaf}
    numbers = {str(value.before) for value in values if isinstance(value.before, int)}
    # A number or a few letters turn up in any random id, so those count only as a whole part of it.
    whole_part = not (old | numbers).isdisjoint(_SEPARATOR.split(identifier))
    return announced or whole_part or any(text in identifier for text in old if len(text) > 3)
