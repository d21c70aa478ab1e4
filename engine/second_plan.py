"""Take out of a plan what tfwatch's own `path.module` put there, given a second plan with the user's.

The second was made in a stand-in, which has paths of its own. So it can show that a difference is not there,
and is never believed about one that the first plan does not have.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from tfwatch.plans.model import Change, Plan
from tfwatch.plans.values import Value, ValuePath, child, marks

_COMPARABLE = (("update", "update"), ("replace", "replace"), ("replace", "update"))


def corrected(first: Plan, second: Plan, as_users: Callable[[str], str]) -> Plan:
    again = {(change.address, change.deposed): change for change in second.resources}
    resources: dict[tuple[str, str | None], Change] = {}
    for change in first.resources:
        address = as_users(change.address)  # The path may be an instance's key.
        other = again.get((address, change.deposed))
        if other and (
            address != change.address
            or _differs_less(other, change)
            or _is_respelled(other, change, as_users)
        ):
            resources[address, change.deposed] = other
        elif other or not (change.mode == "data" and address in second.state):  # Its read need not wait.
            resources.setdefault((change.address, change.deposed), change)
    return replace(
        first,
        resources=tuple(resources.values()),
        state={**second.state, **first.state},
        outputs_change=first.outputs_change and second.outputs_change,
    )


def _is_respelled(second: Change, first: Change, as_users: Callable[[str], str]) -> bool:
    """A real change to a value that also holds the path."""
    is_alike = (second.action, second.before, second.unknown) == (first.action, first.before, first.unknown)
    return is_alike and second.after != first.after and repr(second.after) == as_users(repr(first.after))


def _differs_less(second: Change, first: Change) -> bool:
    if second.action == "no-op":
        return first.action not in ("no-op", "create")
    if (first.action, second.action) not in _COMPARABLE:
        return False
    fewer, more = (set(_differences(each.before, each.after, each.unknown, ())) for each in (second, first))
    is_within = all(any(path[:depth] in more for depth in range(len(path) + 1)) for path in fewer)
    return is_within and (fewer != more or first.action != second.action)


def _differences(before: Value, after: Value, unknown: Value, path: ValuePath) -> Iterator[ValuePath]:
    if before == after and not marks(unknown):
        return
    steps: set[str] | range = set()
    if unknown is not True and isinstance(before, dict) and isinstance(after, dict):
        steps = {*before, *after, *(unknown if isinstance(unknown, dict) else ())}
    elif unknown is not True and isinstance(before, list) and isinstance(after, list):
        steps = range(max(len(before), len(after)))
    if not steps:
        yield path
    for step in steps:
        yield from _differences(child(before, step), child(after, step), child(unknown, step), (*path, step))
