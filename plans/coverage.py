"""Tell from its JSON that a plan did not compare every resource with the configuration.

The JSON names no planning mode, and only Terraform 1.8 and later admit to `-target`. But a normal plan lists
every object in the state, if only to leave it alone, and has a reason for each delete.
"""

import re
from collections.abc import Hashable

from tfwatch.plans.addresses import module_path, without_keys
from tfwatch.plans.model import Change, Partial, Plan, StateResource
from tfwatch.plans.values import NULL

_WITHOUT_DELETE_REASONS = re.compile(r"0\.|1\.[01]\.")


def why_partial(plan: Plan, *, says_complete: bool) -> Partial | None:
    managed = [resource for resource in plan.resources if resource.mode == "managed"]
    removes_all = all(resource.body.after == NULL for resource in managed)
    if removes_all and any(_is_still_wanted(plan, resource) for resource in managed):
        return Partial.DESTROY
    if not says_complete:
        return Partial.TARGETED
    if _leaves_out_state(plan, managed):
        return Partial.TARGETED if managed else Partial.REFRESH_ONLY
    return None


def _is_still_wanted(plan: Plan, change: Change) -> bool:
    """Whether nothing in the configuration accounts for a delete."""
    if change.action != "delete" or change.action_reason or change.deposed:
        return False
    if _WITHOUT_DELETE_REASONS.match(plan.engine_version or ""):
        return "[" not in change.address and plan.configuration.declares_once(change.block)
    return plan.configuration.declares(change.block)


def _leaves_out_state(plan: Plan, managed: list[Change]) -> bool:
    listed = {address for change in managed for address in (change.address, change.previous_address)}
    others = (plan.state[address] for address in plan.state.keys() - listed)
    unlisted = {_identity(resource) for resource in others if resource.mode == "managed"}
    return bool(unlisted and unlisted - set(map(_identity, managed)))


def _identity(resource: Change | StateResource) -> Hashable:
    """Old engines spell a key in two ways, and move an object to or from [0] without saying so."""
    return module_path(resource.address), without_keys(resource.address), resource.index or None
