"""How two lists, maps or JSON strings differ, member by member."""

from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from tfwatch.diagnosis.comparison import document, encoded, same
from tfwatch.diagnosis.members import pair_members
from tfwatch.plans.values import Value, child, is_empty, marks

_MAX_LEVELS = 12  # Below that a member has changed, and nothing says how.


class Fate(Enum):
    ADDED = auto()
    REMOVED = auto()
    CHANGED = auto()
    UNKNOWN = auto()  # All that is known of it stays the same.


class MemberChange(Struct, frozen=True, eq=False):
    fate: Fate
    key: str | None  # None in a list.
    before: Value
    after: Value
    inside: tuple["MemberChange", ...] = ()
    texts: tuple[str, ...] = ()  # The JSON strings that `before` and `after` were read from.

    def __repr__(self) -> str:
        return "<MemberChange>"  # Its values may be secret, and so may its key.

    def undone(self) -> "MemberChange":
        fate = {Fate.ADDED: Fate.REMOVED, Fate.REMOVED: Fate.ADDED}.get(self.fate, self.fate)
        inside = tuple(each.undone() for each in self.inside)
        return MemberChange(fate, self.key, self.after, self.before, inside, self.texts)


def compare(
    before: Value,
    after: Value,
    unknown: Value = None,
    key: str | None = None,
    *,
    level: int = 0,
    in_json: bool = False,
) -> MemberChange | None:
    """None if they differ in nothing but order, layout, or null against empty."""
    if unknown is True:
        return MemberChange(Fate.UNKNOWN, key, before, after)
    if encoded(before) == encoded(after) and not marks(unknown):
        return None
    texts: tuple[str, ...] = ()
    if not in_json and isinstance(before, str) and isinstance(after, str):
        held, asked = document(before), document(after)
        if held is not None and asked is not None:
            texts, before, after, in_json = (before, after), _canonical(held), _canonical(asked), True
    if in_json and (isinstance(before, list) or isinstance(after, list)):
        before, after = _as_list(before), _as_list(after)
    fate = Fate.ADDED if is_empty(before) else Fate.REMOVED if is_empty(after) else Fate.CHANGED
    kinds = {type(side) for side in (before, after) if side is not None}
    if kinds not in ({list}, {dict}) or level >= _MAX_LEVELS:
        return None if same(before, after) else MemberChange(fate, key, before, after, texts=texts)
    members = _of_lists if kinds == {list} else _of_maps
    inside = tuple(filter(None, members(before, after, unknown, level + 1, in_json)))
    if not inside:
        return None
    if all(each.fate is Fate.UNKNOWN for each in inside):
        return MemberChange(Fate.UNKNOWN, key, before, after, inside)
    return MemberChange(fate, key, before, after, inside, texts)


def _of_maps(
    before: Value, after: Value, unknown: Value, level: int, in_json: bool
) -> Iterator[MemberChange | None]:
    for key in sorted({key for side in (before, after, unknown) if isinstance(side, dict) for key in side}):
        sides = child(before, key), child(after, key), child(unknown, key)
        yield compare(*sides, key, level=level, in_json=in_json)


def _of_lists(
    before: Value, after: Value, unknown: Value, level: int, in_json: bool
) -> Iterator[MemberChange | None]:
    old, new = _as_list(before), _as_list(after)
    removed, unknowns = [], 0
    for one, other in pair_members(old, new, unknown):
        if one is not None and other is not None:
            yield compare(old[one], new[other], child(unknown, other), level=level, in_json=in_json)
        elif one is not None:
            removed.append(MemberChange(Fate.REMOVED, None, old[one], None))
        elif other is not None and child(unknown, other) is True:
            unknowns += 1
            yield MemberChange(Fate.UNKNOWN, None, None, None)
        elif other is not None:
            yield MemberChange(Fate.ADDED, None, None, new[other])
    if len(removed) > unknowns:  # Or else each may turn out to be one of the unknown members.
        yield from removed


def _as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _canonical(value: Value) -> Value:
    """In a policy, a list of one means the same as its member."""
    if isinstance(value, dict):
        parts = {key: _canonical(part) for key, part in value.items()}
        return parts | {"Statement": _as_list(parts["Statement"])} if "Statement" in parts else parts
    if not isinstance(value, list):
        return value
    return value[0] if len(value) == 1 and isinstance(value[0], str) else list(map(_canonical, value))
