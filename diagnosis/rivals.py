"""Find other resources of a workspace that manage the same thing as one that has drifted."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.comparison import encoded, same, without_noise
from tfwatch.diagnosis.context import Context
from tfwatch.diagnosis.memory import MAX_RIVALS
from tfwatch.plans.model import Change
from tfwatch.plans.values import Value, at, child, decode, leaves

_NAMES = ("name", "filename", "path", "key")
# The same name in another place is another object.
_PLACES = ("region", "zone", "location", "project", "namespace", "bucket", "role", "type", "set_identifier")
_MAX_TWINS = 16
_MAX_HOLDERS = 200


class Rivals:
    def __init__(self, context: Context) -> None:
        self._context = context

    def of(self, change: Change, value: Blamed) -> tuple[str, ...]:
        found = [
            *self._twins(change, value),
            *self._holders(change, value),
            *self._named_by.get(change.address, ()),
        ]
        return tuple(
            islice((address for address in dict.fromkeys(found) if address != change.address), MAX_RIVALS)
        )

    def _twins(self, change: Change, value: Blamed) -> Iterator[str]:
        """Same type, provider and name or path, but other content."""
        mine = change.after
        for twin in self._index.get(_identity(change, self._context.stored(change)), [])[:_MAX_TWINS]:
            paths = [(name,) for name in mine] if value.whole and isinstance(mine, dict) else [value.path]
            if not all(same(at(mine, path), at(twin.after, path)) for path in paths):
                yield twin.address

    def _holders(self, change: Change, value: Blamed) -> Iterator[str]:
        """Resources that name this one and hold an element that its change would remove."""
        removed = [_facts(element) for element in _removed(value)]
        for name in _names(change) if removed else ():
            for other in self._index.get(name, [])[:_MAX_HOLDERS]:
                held = _facts(other.after)
                if other.type != change.type and any(facts and facts <= held for facts in removed):
                    yield other.address

    @cached_property
    def _named_by(self) -> Mapping[str, list[str]]:
        """Rivalry is mutual, though it may show from one side only."""
        found = defaultdict(list)
        for address, memory in self._context.settled.items():
            for rival in {rival for track in memory.values.values() for rival in track.rivals}:
                found[rival].append(address)
        return found

    @cached_property
    def _index(self) -> Mapping[str | bytes | None, list[Change]]:
        """Resources that stay in place, by their identity and by the changing ones that they name."""
        plan = self._context.plan
        names = {name for change in plan.changes for name in _names(change)}
        types = {change.type for change in plan.changes}
        found: dict[str | bytes | None, list[Change]] = defaultdict(list)
        for other in plan.resources:
            if (
                other.mode == "managed"
                and other.action in ("no-op", "update")
                and (names or other.type in types)
            ):
                after = decode(
                    other.body.after
                )  # Not `other.after`, which would keep every resource decoded.
                if other.type in types and (identity := _identity(other, after)):
                    found[identity].append(other)
                for held in names.intersection(_strings(after)):
                    found[held].append(other)
        return found


def _identity(change: Change, values: Value) -> bytes | None:
    """An object without a name, such as a bucket's policy, goes by its id."""
    if not isinstance(values, dict):
        return None
    names = [name for name in _NAMES if values.get(name)] or ["id"]
    places = [name for name in values if name in _PLACES or name.endswith(("_id", "_arn", "_name"))]
    parts: Value = {name: values[name] for name in (*names, *places) if values.get(name)}
    return encoded([change.type, change.provider_name, parts]) if values.get(names[0]) else None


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
