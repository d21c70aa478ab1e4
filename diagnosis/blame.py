"""Which values a change is blamed on, and where each comes from."""

from collections.abc import Callable
from enum import StrEnum
from types import NoneType

from msgspec import Struct

from tfwatch.diagnosis.comparison import likeness, same
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import MAX_VALUES
from tfwatch.plans.model import Change
from tfwatch.plans.tracing import flows
from tfwatch.plans.tracing.flows import MAX_ORIGINS, UNREAD, Flow, Kind, Origin, Trail
from tfwatch.plans.values import MERGED, Step, Value, ValuePath, at, child, is_empty, marks, overlap


class Whole(StrEnum):
    """Changes that no one attribute is behind."""

    CREATE = "create"
    GONE = "gone"  # A create, because the refresh did not find the object.
    REMOVE = "remove"  # A delete, a forget, or an action that a later engine adds.
    TAINTED = "tainted"
    REQUESTED = "requested"
    TRIGGERED = "triggered"


_MAP_OR_NULL = (dict, NoneType)
_REASONS = {
    "replace_because_tainted": Whole.TAINTED,
    "replace_by_request": Whole.REQUESTED,
    "replace_by_triggers": Whole.TRIGGERED,
}


class Blamed(Struct, frozen=True, eq=False):
    path: ValuePath = ()
    whole: Whole | None = None
    before: Value = None
    after: Value = None
    unknown: bool = False
    drifted: bool = False  # The state held the target, and the refresh moved it or found the object gone.
    changed_outside: bool = False  # The refresh moved it, whether or not the state held the target.
    ignored: bool = False
    computed: bool = False  # The source leaves it to the provider.
    origins: tuple[Origin, ...] = ()
    trail: Trail = ()

    def __repr__(self) -> str:
        return "<Blamed>"  # Its values may be secret, and so may its path.

    def has(self, kind: Kind) -> bool:
        return any(origin.kind is kind for origin in self.origins)


def blame(context: PlanContext, change: Change) -> list[Blamed]:
    if whole := _whole(context, change):
        origins = (
            _origins(context, change, context.tracer.triggers(change)) if whole is Whole.TRIGGERED else ()
        )
        gone = whole is Whole.GONE
        return [Blamed(whole=whole, drifted=gone, changed_outside=gone, origins=origins)]
    values = [blamed_at(context, change, path) for path in _paths(change)]
    if len(values) == 1:
        return values
    keep: tuple[Callable[[Blamed], bool], ...] = (
        lambda value: not value.ignored,
        lambda value: not value.unknown or is_explained(context, change, value),
        lambda value: not _noise(change, value),
    )
    for wanted in keep:  # Unless nothing would be left.
        values = list(filter(wanted, values)) or values
    if len(values) > MAX_VALUES:
        values = [
            blamed_at(context, change, path) for path in dict.fromkeys(value.path[:1] for value in values)
        ]
    return values[:MAX_VALUES] or [Blamed()]


def waiting(context: PlanContext, read: Change) -> Blamed:
    """A data source that is read during the apply, as one value."""
    return Blamed(whole=Whole.TRIGGERED, origins=_origins(context, read, context.tracer.waits_for(read)))


def _whole(context: PlanContext, change: Change) -> Whole | None:
    if change.action == "create":
        return Whole.GONE if context.gone(change) or _went_missing(context, change) else Whole.CREATE
    if change.action not in ("update", "replace"):
        return Whole.REMOVE
    stored = context.plan.state.get(change.address)
    if change.action == "replace" and stored and stored.tainted:  # Old engines give no reason.
        return Whole.TAINTED
    return _REASONS.get(change.action_reason or "")


def _went_missing(context: PlanContext, change: Change) -> bool:
    """Old engines report no drift. But if the same source had no need to create it, it was there."""
    last = context.last_stamp(change)
    if change.has_masks or last is None or context.was(change) or "[" in change.address:
        return False
    return last.revision == context.stamp(change).revision


def _paths(change: Change) -> list[ValuePath]:
    forcing = set(change.replace_paths)
    around = {path[:length] for path in forcing for length in range(len(path))}
    paths = [path for path in differences(change.before, change.after, change.unknown, (), around) if path]
    if forcing:
        paths = [path for path in paths if path in around or _lies_within(path, forcing)]
        return paths or [path for path in change.replace_paths if path]
    if not paths:  # Only a mask has changed.
        before, after = change.masks
        paths = [(name,) for name in _keys(before, after) if marks(before, (name,)) != marks(after, (name,))]
    return [path for path in paths if not blamed_on_its_twin(change, path)] or paths


def _lies_within(path: ValuePath, others: set[ValuePath]) -> bool:
    return any(path[:length] in others for length in range(len(path) + 1))


def differences(
    before: Value, after: Value, unknown: Value, path: ValuePath, around: set[ValuePath]
) -> list[ValuePath]:
    """Down to map keys and single nested blocks, and into a list where a replace path leads there."""
    if before == after and type(before) is type(after) and not marks(unknown):
        return []
    steps: list[Step] = []
    if unknown is not True and isinstance(before, _MAP_OR_NULL) and isinstance(after, _MAP_OR_NULL):
        steps += _keys(before, after, unknown)
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        is_single_block = len(after) == 1 and isinstance(after[0], dict)
        if is_single_block or path in around:
            steps += range(len(after))
    deeper: list[ValuePath] = []
    for step in steps:
        mask = unknown is True or child(unknown, step)
        deeper += differences(child(before, step), child(after, step), mask, (*path, step), around)
    return deeper or [path]


def _keys(*values: Value) -> list[str]:
    return sorted({key for value in values if isinstance(value, dict) for key in value})


def blamed_on_its_twin(change: Change, path: ValuePath) -> bool:
    """A tag shows in `tags` and in `tags_all`. The one that carries its expression is blamed."""

    def sets(attribute: str) -> bool:
        where = (attribute, *path[1:])
        return at(change.after, where) is not None or marks(change.unknown, where)

    if len(path) < 2:
        return False
    attribute = str(path[0])
    if attribute in MERGED:
        own, _ = MERGED[attribute]
        was_own = at(change.before, (own, *path[1:])) is not None
        return sets(own) or (was_own and not sets(attribute))
    merged_into = [merged for merged, (own, _) in MERGED.items() if own == attribute]
    return not sets(attribute) and any(map(sets, merged_into))


def blamed_at(context: PlanContext, change: Change, path: ValuePath) -> Blamed:
    resource = context.tracer.source.resource(change)
    ignores = [ignore for ignore in (resource.ignore_changes if resource else ()) if overlap(ignore, path)]
    flow, ignored = context.tracer.trace(change, path), False
    if ignores:  # What is ignored cannot be why the change is planned.
        ignored = any(len(ignore) <= len(path) for ignore in ignores)
        flow = flows.ABSENT if ignored else _partly_ignored(flow)
    before, after, stored = at(change.before, path), at(change.after, path), at(context.stored(change), path)
    unknown = marks(change.unknown, path)
    refreshed = not unknown and stored != before and not same(stored, before)
    drifted = refreshed and same(stored, after)
    return Blamed(
        path=path,
        before=before,
        after=after,
        unknown=unknown,
        drifted=drifted,
        changed_outside=drifted or (refreshed and not likeness(stored, before)),
        ignored=ignored,
        computed=flow.absent or flow.value is None,
        origins=_origins(context, change, flow),
        trail=flow.trail,
    )


def _partly_ignored(flow: Flow) -> Flow:
    """A new object is given the ignored parts too, so showing the plan's time proves nothing."""
    return Flow(inner=tuple(each for each in flows.maybe([flow]).inner if not each.called_while_planning))


def _origins(context: PlanContext, change: Change, flow: Flow) -> tuple[Origin, ...]:
    """Where the source could not be read, the dependencies in the state may reach the value."""
    stored = context.plan.state.get(change.address)
    if stored is None or not any(origin.kind is Kind.UNREAD for origin in flow.inner):
        return flow.origins
    found = (
        each for block in stored.depends_on for each in context.changing_by_block.get(block, [])[:MAX_ORIGINS]
    )
    guesses = [Flow(inner=(Origin(Kind.RESOURCE, each.address, must=False),)) for each in found]
    return flows.blend([flow, UNREAD, *guesses]).origins


def is_explained(context: PlanContext, change: Change, value: Blamed) -> bool:
    """Whether an expression accounts for a value being unknown."""
    if value.has(Kind.UNREAD):
        return context.tracer.source.resource(change) is not None
    return any(origin.kind is Kind.FUNCTION or unknown_at(context, origin) for origin in value.origins)


def unknown_at(context: PlanContext, origin: Origin) -> bool:
    upstream = context.changing(origin.name) if origin.kind is Kind.RESOURCE else None
    return upstream is not None and marks(upstream.unknown, origin.path)


def changes_at(change: Change, path: ValuePath) -> bool:
    return marks(change.unknown, path) or not same(at(change.before, path), at(change.after, path))


def _noise(change: Change, value: Blamed) -> bool:
    if value.unknown:
        return False
    reset = (
        change.action == "replace" and not change.replace_paths and value.computed and is_empty(value.after)
    )
    return reset or same(value.before, value.after)
