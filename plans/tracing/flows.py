"""What can be said of a value from the source: its shape, its value if that is plain, and its origins."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from tfwatch.plans.expressions import Line
from tfwatch.plans.values import Step, Value, ValuePath, child, marks, mask_at

# Both keep the work per expression constant, however long the chain behind it.
MAX_ORIGINS = 32
MAX_TRAIL = 8

Trail: TypeAlias = tuple[Line, ...]


class Undecided(Enum):
    VALUE = auto()


UNDECIDED = Undecided.VALUE


class Kind(Enum):
    FUNCTION = auto()  # One whose result is new on every run.
    RESOURCE = auto()
    LOOKUP = auto()  # A data source that was read while planning.
    INPUT = auto()  # What Terragrunt fetches from outside its files, such as a dependency's output.
    NULL = auto()  # A branch that leaves the value to the provider.
    UNREAD = auto()  # Source that is missing or was not understood: anything could come from there.


class Container(Enum):
    LIST = "list"
    SET = "set"  # Its parts are a list, in the order in which Terraform visits them.
    MAP = "map"


class Origin(NamedTuple):
    kind: Kind
    name: str = ""  # The function's name or the resource's address.
    path: ValuePath = ()
    must: bool = True  # Otherwise it only may reach the value.
    changing: bool = True  # False for a resource with no planned action.
    trail: Trail = ()
    unknown: bool = False  # What comes from there is known only after the apply.

    @property
    def called_while_planning(self) -> bool:
        """Known, and new in every plan: `plantimestamp()`, or a function that Terragrunt calls."""
        return self.kind is Kind.FUNCTION and not self.unknown


class Flow(Struct, frozen=True, eq=False):
    value: Value | Undecided = UNDECIDED
    parts: "dict[str, Flow] | list[Flow] | None" = None
    rest: "Flow | None" = None  # What a key that is not among the parts may hold.
    inner: tuple[Origin, ...] = ()  # Origins, with their trails up to where this flow's own trail starts.
    trail: Trail = ()
    planned: tuple[Value, Value] | None = None  # For a part of a resource: its value and its unknown mask.
    absent: bool = False  # The result of asking for a key that is not there.
    container: Container | None = None  # Where a declared type or a function says which it is.
    holds_set: bool = False  # It may be a set, or have one inside.
    loose: bool = False  # It, or any part of it, may have been converted to another primitive type.
    heredoc: str | None = None  # Its text but for white space, which is enough to read it as a template.

    @property
    def origins(self) -> tuple[Origin, ...]:
        if not self.trail:
            return self.inner
        return tuple(origin._replace(trail=_joined(origin.trail, self.trail)) for origin in self.inner)

    @property
    def scalar(self) -> bool:
        return self.value is None or isinstance(self.value, str | int | float)

    @property
    def truth(self) -> bool | None:
        if isinstance(self.value, bool):
            return self.value
        return {"true": True, "false": False}.get(self.value) if isinstance(self.value, str) else None

    def through(self, trail: Trail) -> "Flow":
        return replace(self, trail=_joined(self.trail, trail)) if trail else self


UNREAD = Flow(inner=(Origin(Kind.UNREAD, must=False),), holds_set=True)
ABSENT = Flow(absent=True)


def _joined(first: Trail, second: Trail) -> Trail:
    trail = tuple(dict.fromkeys(first + second))
    return trail if len(trail) <= MAX_TRAIL else trail[: MAX_TRAIL // 2] + trail[-MAX_TRAIL // 2 :]


def _union(flows: Iterable[Flow]) -> tuple[Origin, ...]:
    found: dict[tuple[Kind, str, ValuePath], Origin] = {}
    for flow in flows:
        for origin in flow.origins:
            known = found.get(origin[:3])
            if known is None or origin.must > known.must:
                found[origin[:3]] = origin
    if len(found) <= MAX_ORIGINS:
        return tuple(found.values())
    ranked = sorted(found.values(), key=lambda origin: (not origin.changing, origin.kind is Kind.RESOURCE))
    kept, first_dropped = tuple(ranked[: MAX_ORIGINS - 1]), ranked[MAX_ORIGINS - 1]
    return kept + UNREAD.inner if first_dropped.changing else kept


def blend(flows: Sequence[Flow], value: Value | Undecided = UNDECIDED) -> Flow:
    """A value made from the whole of each of these, so that every part of it has their origins."""
    return Flow(value, inner=_union(flows), holds_set=any(flow.holds_set for flow in flows))


def maybe(flows: Iterable[Flow]) -> Flow:
    """A value that each of these may reach, or not."""
    flows = list(flows)
    nullable = [Flow(inner=(Origin(Kind.NULL),)) if flow.value is None else flow for flow in flows]
    origins = tuple(origin._replace(must=False) for origin in _union(nullable))
    return Flow(inner=origins, holds_set=any(flow.holds_set for flow in flows))


def also_from(flow: Flow, origins: tuple[Origin, ...]) -> Flow:
    """The same value. These may reach it too, and any part of it."""
    if not origins:
        return flow
    parts = flow.parts
    if isinstance(parts, dict):
        parts = {key: also_from(part, origins) for key, part in parts.items()}
    elif parts:
        parts = [also_from(part, origins) for part in parts]
    return replace(flow, parts=parts, inner=tuple(dict.fromkeys((*flow.inner, *origins))))


def cut_down(flow: Flow) -> Flow:
    """A part of the plan's time may hold still for a year. A part of an unknown value is still unknown."""
    origins = (each._replace(must=False) if each.called_while_planning else each for each in flow.origins)
    return Flow(inner=tuple(origins), holds_set=flow.holds_set) if _has_plan_time(flow) else flow


def _has_plan_time(flow: Flow) -> bool:
    return any(origin.called_while_planning for origin in flow.inner)


def loosened(flow: Flow) -> Flow:
    """Where types are unified, a string stays a string and a null a null."""
    return flow if flow.value is None or isinstance(flow.value, str) else replace(flow, loose=True)


def chosen(flow: Flow, deciders: Iterable[Flow]) -> Flow:
    """A result that these have picked. The apply may change what a data source says, and so the choice."""
    lookups = tuple(each for decider in deciders for each in decider.inner if each.kind is Kind.LOOKUP)
    if not lookups:
        return flow
    if any(origin.kind is Kind.FUNCTION for origin in flow.inner):
        return maybe([flow])
    if any(origin.kind is not Kind.INPUT for origin in flow.inner):
        return flow
    return replace(flow, inner=(*flow.inner, lookups[0]))


def collection(parts: dict[str, Flow] | list[Flow], rest: Flow | None = None) -> Flow:
    members = [*(parts.values() if isinstance(parts, dict) else parts), *([rest] if rest else [])]
    holds_set = any(member.holds_set for member in members)
    return Flow(parts=parts, rest=rest and maybe([rest]), inner=_union(members), holds_set=holds_set)


def jumble(flows: Sequence[Flow]) -> Flow:
    """A collection that holds all of these, at positions that are not known."""
    return collection({}, blend(flows))


def resource(origin: Origin, after: Value, unknown: Value) -> Flow:
    origin = origin._replace(unknown=marks(unknown))
    value = UNDECIDED if origin.unknown else after
    # A plan shows a set as a list.
    return Flow(value, inner=(origin,), planned=(after, unknown), holds_set=isinstance(after, list))


def worked_out(flow: Flow) -> bool:
    """Whether its value is known, or at least what members it has."""
    return flow.scalar or size(flow) is not None


def is_opaque(flow: Flow) -> bool:
    """Whether nothing is known of its parts, so that each of them has all its origins."""
    return flow.parts is None and not worked_out(flow)


def never_known(flow: Flow) -> bool:
    """Whether the whole of it is unknown in every plan."""
    volatile = (origin for origin in flow.inner if origin.kind is Kind.FUNCTION and origin.must)
    return flow.parts is None and any(origin.unknown for origin in volatile)


def is_volatile(flow: Flow) -> bool:
    return any(origin.kind is Kind.FUNCTION and origin.must for origin in flow.inner)


def never_null(flow: Flow) -> bool:
    return is_volatile(flow) or flow.parts is not None or flow.value not in (None, UNDECIDED)


def may_be_map(flow: Flow) -> bool:
    """As against an object, whose attributes each have a type of their own."""
    return flow.container is Container.MAP or flow.loose or flow.planned is not None


def as_key(flow: Flow) -> Step | None:
    return flow.value if isinstance(flow.value, str | int) and not isinstance(flow.value, bool) else None


def select(flow: Flow, key: Step) -> Flow:
    part = _part(flow, key)
    return loosened(part) if flow.loose else part


def _part(flow: Flow, key: Step) -> Flow:
    if isinstance(key, str) and is_list(flow) and re.fullmatch("[0-9]{1,9}", key):
        key = int(key)
    if isinstance(flow.parts, dict):
        return flow.parts.get(str(key), flow.rest or ABSENT).through(flow.trail)
    if flow.parts is not None:
        return flow.parts[int(key)].through(flow.trail) if key in range(len(flow.parts)) else ABSENT
    if flow.value is not UNDECIDED and not _holds(flow.value, key):
        return chosen(ABSENT, [flow])
    if flow.planned:
        origin = flow.inner[0]._replace(path=(*flow.inner[0].path, key))
        after, unknown = flow.planned
        return resource(origin, child(after, key), mask_at(unknown, (key,))).through(flow.trail)
    return flow if flow.value is UNDECIDED else replace(flow, value=child(flow.value, key), container=None)


def answers_for(flow: Flow, key: Step) -> bool:
    """Whether it is certain that the key is there, or that it is not."""
    if isinstance(flow.parts, dict):
        return flow.rest is None or str(key) in flow.parts
    if flow.planned and isinstance(shape := _shape(flow), dict):
        return str(key) in shape
    return worked_out(flow) or flow.planned is not None or never_known(flow)


def _holds(value: Value, key: Step) -> bool:
    if isinstance(value, dict):
        return str(key) in value
    return isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value)


def size(flow: Flow) -> int | None:
    """The number of members, if that is known."""
    shape = _shape(flow)
    return None if shape is None else len(shape)


def is_list(flow: Flow) -> bool:
    return isinstance(_shape(flow), list)


def members(flow: Flow) -> dict[Step, Flow] | None:
    """Every member by key, in the order in which Terraform visits them, if they are known."""
    shape = _shape(flow)
    if shape is None:
        return None
    keys: Iterable[Step] = range(len(shape)) if isinstance(shape, list) else sorted(shape)
    return {key: select(flow, key) for key in keys}


def certain_members(flow: Flow) -> dict[Step, Flow]:
    """Those that a map is known to have, though it may have more."""
    return {key: select(flow, key) for key in flow.parts} if isinstance(flow.parts, dict) else {}


def _shape(flow: Flow) -> dict[str, Flow] | list[Flow] | dict[str, Value] | list[Value] | None:
    if flow.parts is not None:
        return None if flow.rest else flow.parts
    if flow.planned and flow.value is UNDECIDED:
        after, unknown = flow.planned  # A plan leaves unknown keys out of `after`.
        if isinstance(after, dict) and isinstance(unknown, dict):
            return unknown | after
        return after if isinstance(after, list) else None
    return flow.value if isinstance(flow.value, dict | list) else None


def narrow(flow: Flow, path: ValuePath) -> Flow:
    """Follow a path from a plan, where a single nested block may or may not be a list of one."""
    for step in path:
        if isinstance(step, str) and is_list(flow) and size(flow) == 1:
            flow = select(flow, 0)
        if isinstance(step, str) or is_list(flow) or size(flow) is None:
            flow = select(flow, step)
    return flow
