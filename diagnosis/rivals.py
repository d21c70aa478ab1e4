"""Find other resources of a workspace that manage the same thing as one that has drifted.

Twins have one type and place, and have the same name or have drifted to the same value. So are two that drift
in turn, each as the other settles. A holder is of another type, and names this object.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec.structs import replace

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.comparison import encoded, is_number, same, without_noise
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import MAX_RIVALS, Track
from tfwatch.diagnosis.model import Key
from tfwatch.plans.model import Change
from tfwatch.plans.values import Value, ValuePath, at, child, decode, leaves, marks

_NAMES = ("name", "filename", "path", "key")
# What an object holds. Any other argument is taken to place it: a wrong rival is the worse mistake.
_CONTENT = re.compile(r"content|source$|permission|description|^(id|value|data|body|policy)$")
_MAX_TWINS = 16
_MAX_HOLDERS = 200


class Rivals:
    def __init__(self, context: PlanContext) -> None:
        self._context = context
        self._by_drifted_value: dict[tuple[str, ValuePath], dict[bytes, list[Change]]] = {}

    def noted(self, track: Track, change: Change, value: Blamed, *, just_drifted: bool) -> Track:
        """The track of a value that has drifted, with its rivals and the turns that they have taken."""
        resolved = self._context.resolved
        found = [
            *self._twins(change, value),
            *self._holders(change, value),
            *self._named_by.get(change.address, ()),
            *(self._alternates(change, value) if just_drifted else ()),
            *(track.rivals if track.turns else ()),
        ]
        rivals = [address for address in dict.fromkeys(found) if address != change.address]
        rivals.sort(key=lambda address: address not in resolved)
        track = replace(track, rivals=tuple(rivals[:MAX_RIVALS]))
        if not (just_drifted and rivals and rivals[0] in resolved):
            return track
        earlier = [
            each.turns for each in resolved[rivals[0]].values.values() if change.address in each.rivals
        ]
        return replace(track, turns=max(earlier, default=0) + 1)

    def _twins(self, change: Change, value: Blamed) -> Iterator[str]:
        """They are rivals only if they ask for different things."""
        wanted = change.after
        paths = [(name,) for name in wanted] if value.whole and isinstance(wanted, dict) else [value.path]
        namesakes = self._index.get(_identity(change, self._context.stored(change)), [])
        for twin in [*namesakes[:_MAX_TWINS], *self._drifted_alike(change, value)[:_MAX_TWINS]]:
            disagrees = not all(same(at(wanted, path), at(twin.after, path)) for path in paths)
            if disagrees and self._share_a_place(change, twin, value):
                yield twin.address

    def _drifted_alike(self, change: Change, value: Blamed) -> list[Change]:
        """Those of its type that the refresh has moved to the very same value, whatever their names."""
        if not value.path or not _place(change.before, value):
            return []
        if (change.type, value.path) not in self._by_drifted_value:
            found = self._by_drifted_value[change.type, value.path] = defaultdict(list)
            for other in self._drifted.get(change.type, ()):
                held = at(other.before, value.path)
                if not same(held, at(self._context.stored(other), value.path)):
                    found[encoded(held)].append(other)
        return self._by_drifted_value[change.type, value.path].get(encoded(value.before), [])

    @cached_property
    def _drifted(self) -> Mapping[str, list[Change]]:
        """Updates of resources that the refresh has changed, by type."""
        found = defaultdict(list)
        for change in self._context.plan.changes:
            if change.action == "update" and self._context.stored(change) is not change.before:
                found[change.type].append(change)
        return found

    def _alternates(self, change: Change, value: Blamed) -> Iterator[str]:
        """Those whose drift in the same value has just settled."""
        name = self._context.fingerprint(value.path)
        for other in self._settled_drift.get((change.type, name), [])[:_MAX_HOLDERS]:
            if value.path and _place(change.before, value) and self._share_a_place(change, other, value):
                yield other.address

    def _share_a_place(self, change: Change, other: Change, value: Blamed) -> bool:
        """Two resources that read one object see the same. Of a missing object, only the target is known."""
        plan = self._context.plan
        if (change.provider_name, plan.provider_config(change)) != (
            other.provider_name,
            plan.provider_config(other),
        ):
            return False
        mine, theirs = _place(change.before or change.after, value), _place(other.before, value)
        # What the provider computes is not in a target.
        names = mine.keys() | theirs.keys() if change.before else mine.keys() | _known(change, theirs)
        return all(_agree(mine.get(name), theirs.get(name)) for name in names)

    def _holders(self, change: Change, value: Blamed) -> Iterator[str]:
        """Resources that name this one and hold an element that its change would remove."""
        if not (removed := [_facts(element) for element in _removed(value)]):
            return
        for name in _names(change):
            for other in self._index.get(name, [])[:_MAX_HOLDERS]:
                held = _facts(other.after)
                if other.type != change.type and any(facts and facts <= held for facts in removed):
                    yield other.address

    @cached_property
    def _named_by(self) -> Mapping[str, list[str]]:
        """Rivalry is mutual, though it may show from one side only."""
        found = defaultdict(list)
        for address, memory in self._context.resolved.items():
            for rival in {rival for track in memory.values.values() for rival in track.rivals}:
                found[rival].append(address)
        return found

    @cached_property
    def _settled_drift(self) -> Mapping[tuple[str, str], list[Change]]:
        """By their type and the fingerprint of the value's path."""
        found = defaultdict(list)
        for address, memory in self._context.resolved.items():
            if other := self._context.resources.get(Key(address)):
                for name, track in memory.values.items():
                    if track.drifted:
                        found[other.type, name].append(other)
        return found

    @cached_property
    def _index(self) -> Mapping[str | bytes | None, list[Change]]:
        """Resources that stay in place, by their identity and by the changing ones that they name."""
        plan = self._context.plan
        names = {name for change in plan.changes for name in _names(change)}
        types = {change.type for change in plan.changes}
        found: dict[str | bytes | None, list[Change]] = defaultdict(list)
        for other in plan.resources:
            stays = other.mode == "managed" and other.action in ("no-op", "update")
            if stays and (names or other.type in types):
                after = decode(other.body.after)  # `other.after` would keep every resource decoded.
                if other.type in types and (identity := _identity(other, after)):
                    found[identity].append(other)
                for held in names.intersection(_strings(after)):
                    found[held].append(other)
        return found


def _identity(change: Change, values: Value) -> bytes | None:
    """An object without a name, such as a bucket's policy, goes by its id."""
    names = [name for name in _NAMES if child(values, name)] or ["id"]
    named = [child(values, name) for name in names]
    return encoded([change.type, *named]) if all(named) else None


def _place(values: Value, blamed: Blamed) -> dict[str, Value]:
    if not isinstance(values, dict):
        return {}
    return {
        name: part
        for name, part in values.items()
        if part and _is_plain(part) and (name,) != blamed.path[:1] and not _CONTENT.search(name)
    }


def _is_plain(value: Value) -> bool:
    members = value if isinstance(value, list) else [value]
    return all(isinstance(member, str) or is_number(member) for member in members)


def _known(change: Change, place: Mapping[str, Value]) -> set[str]:
    return {name for name in place if not marks(change.unknown, (name,))}


def _agree(one: Value, other: Value) -> bool:
    """Two lists of objects to act on need only overlap."""
    if isinstance(one, list) and isinstance(other, list):
        return any(member in other for member in one)
    return one == other


def _names(change: Change) -> list[str]:
    found = (child(change.before, key) for key in ("id", "name", "arn"))
    return [name for name in found if isinstance(name, str) and name]


def _strings(values: Value) -> list[str]:
    return [part for part in values.values() if isinstance(part, str)] if isinstance(values, dict) else []


def _removed(value: Blamed) -> list[Value]:
    """The elements of a list, or the entry of a map, that a change would take away."""
    if not isinstance(value.before, list):
        return [value.before] if value.after is None and len(value.path) > 1 else []
    after = value.after if isinstance(value.after, list) else []
    kept = {encoded(without_noise(element)) for element in after}
    return [element for element in value.before if encoded(without_noise(element)) not in kept]


def _facts(value: Value) -> set[str]:
    return {str(leaf) for leaf in leaves(value) if leaf and leaf is not True}
