"""`merge_strategy = "deep"`: maps are merged and lists joined. Anything else is replaced."""

from collections.abc import Callable

from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.containers import items
from tfwatch.plans.tracing.flows import Flow, collection, maybe

_MAX_DEPTH = 30


def deep_merge(under: Flow, over: Flow, affords: Callable[[Flow], bool], depth: int = 0) -> Flow:
    if under.absent or over.absent:
        return under if over.absent else over
    is_a_new_string = flows.is_opaque(over) and flows.is_volatile(over)
    if under.scalar or over.scalar or is_a_new_string:
        return over
    if depth > _MAX_DEPTH or not (affords(under) and affords(over)):
        return maybe([under, over])
    if flows.is_list(under) and flows.is_list(over):
        return collection([*(items(under) or ()), *(items(over) or ())]).through(over.trail)
    if flows.is_list(under) or flows.is_list(over) or flows.is_opaque(over):
        return maybe([under, over])
    below = maybe([under]) if flows.is_opaque(under) else under
    keys = [*flows.certain_members(under), *flows.certain_members(over)]
    parts = {
        str(key): deep_merge(flows.select(below, key), flows.select(over, key), affords, depth + 1)
        for key in keys
    }
    unlisted = [each.rest or each for each in (under, over) if flows.size(each) is None]
    return collection(parts, maybe(unlisted) if unlisted else None)
