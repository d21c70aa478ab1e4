"""Terraform gives one type to both branches of a conditional, and to all members of a list, set or map.

So `true ? 1 : "a"` is the string "1", and a tuple beside a set is sorted and loses its duplicates.
Types are not worked out here. Whatever such a conversion could alter is left undecided.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.flows import Container, Flow, collection, members


def unified(flow: Flow, peers: Sequence[Flow]) -> Flow:
    """A value that has to share a type with its peers, among which it may be itself."""
    if flow.scalar and all(type(peer.value) is type(flow.value) and not peer.loose for peer in peers):
        return flow
    if flow.container is Container.SET and all(peer.container is Container.SET for peer in peers):
        return flows.loosened(flow)
    meets_a_set = flow.holds_set or any(peer.holds_set for peer in peers)
    return flows.loosened(_without_order(flow) if meets_a_set else flow)


def unified_members(found: Sequence[Flow]) -> list[Flow]:
    if len(found) == 1:
        return list(found)
    # One peer of each sort stands for the rest.
    sorts = {(type(flow.value), flow.loose, flow.container, flow.holds_set): flow for flow in found}
    return [unified(flow, list(sorts.values())) for flow in found]


def _without_order(flow: Flow) -> Flow:
    """Any tuple in it may have become a set, and any set a list."""
    if flow.planned or not flows.size(flow):
        return flow
    if flows.is_list(flow):
        return flows.jumble([flow])
    inside = {str(key): member for key, member in (members(flow) or {}).items()}
    nested = {key: flows.jumble([part]) for key, part in inside.items() if flows.size(part)}
    return collection(inside | nested)


def as_list(found: Sequence[Flow]) -> Flow:
    return replace(collection(list(found)), container=Container.LIST)


def as_set(found: Sequence[Flow]) -> Flow:
    """Only strings are sorted and told apart here."""
    if all(isinstance(member.value, str) for member in found):
        distinct = {str(member.value): member for member in found}
        result = collection([distinct[text] for text in sorted(distinct)])
    else:
        result = flows.jumble(found) if len(found) > 1 else collection(list(found))
    return replace(result, container=Container.SET, holds_set=True)
