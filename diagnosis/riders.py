"""The changes that ride on another, and that blame alone would not show.

A replacement is blamed only on what forces it, and a list is blamed whole, however little of it is volatile.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from tfwatch.diagnosis.blame import Blamed, blamed_at, blamed_on_its_twin, differences, is_explained
from tfwatch.diagnosis.comparison import encoded, likeness
from tfwatch.diagnosis.context import PlanContext
from tfwatch.diagnosis.memory import MAX_ATTRIBUTES, MAX_VALUES
from tfwatch.plans.model import Change
from tfwatch.plans.tracing.flows import Kind
from tfwatch.plans.values import Value, ValuePath, at, child, is_empty, marks, mask_at, overlap

_MAX_PAIRED = 200  # Pairing is quadratic.


def riders(
    context: PlanContext, change: Change, blamed: list[Blamed], others: Iterable[ValuePath]
) -> list[Blamed]:
    beside = (blamed_at(context, change, path) for path in others if not _left_open(context, change, path))
    within = (rider for value in blamed for rider in _steady_parts(context, change, value))
    asked_for = (value for value in beside if _is_asked_for(context, change, value))
    return list(islice(chain(within, asked_for), MAX_VALUES))


def side_effects(context: PlanContext, change: Change, others: Iterable[ValuePath]) -> tuple[str, ...] | None:
    """All else that a replacement changes, so that the next plan can tell what an edit has added."""
    if change.action != "replace":
        return None
    known = [path for path in others if not marks(change.unknown, path)]
    return (
        tuple(_fingerprint(context, change, path) for path in known) if len(known) <= MAX_ATTRIBUTES else None
    )


def _fingerprint(context: PlanContext, change: Change, path: ValuePath) -> str:
    return context.fingerprint((path, at(change.after, path)))


def not_forcing(change: Change, blamed: list[Blamed]) -> tuple[ValuePath, ...]:
    if change.action != "replace" or not (change.replace_paths or blamed[0].whole):
        return ()
    paths = differences(change.before, change.after, change.unknown, (), set())
    unblamed = (path for path in paths if not any(each.path and overlap(each.path, path) for each in blamed))
    return tuple(path for path in unblamed if path and not blamed_on_its_twin(change, path))


def _left_open(context: PlanContext, change: Change, path: ValuePath) -> bool:
    """Unknown, and from nowhere in the source. A replacement has dozens of these, such as its id."""
    return marks(change.unknown, path) and not context.tracer.trace(change, path).inner


def _is_asked_for(context: PlanContext, change: Change, value: Blamed) -> bool:
    if value.ignored or value.has(Kind.UNREAD):
        return False
    if value.unknown:
        return is_explained(context, change, value)
    # A new object also loses what the API filled in, and is given every value in the source's own form.
    may_be_the_api = likeness(value.before, value.after) or (value.computed and not value.drifted)
    return not may_be_the_api or _came_with_an_edit(context, change, value.path)


def _came_with_an_edit(context: PlanContext, change: Change, path: ValuePath) -> bool:
    memory = context.memory(change)
    if memory is None or memory.side_effects is None:
        return False
    edited = memory.stamp.revision != context.stamp(change).revision
    is_new = _fingerprint(context, change, path) not in memory.side_effects
    return (edited and is_new) or context.fingerprint_names(path) in memory.riders


def _steady_parts(context: PlanContext, change: Change, value: Blamed) -> Iterator[Blamed]:
    if value.unknown:
        yield from _known_parts(context, change, value)
    elif value.has(Kind.LOOKUP) or value.has(Kind.FUNCTION):
        yield from _constant_members(context, change, value)


def _constant_members(context: PlanContext, change: Change, value: Blamed) -> Iterator[Blamed]:
    """What the source spells out, in a list whose other members may be new in every plan."""
    if not (isinstance(value.before, list) and isinstance(value.after, list)):
        return
    for index, member in enumerate(value.after[:_MAX_PAIRED]):
        if member in value.before:
            continue
        for path in differences(child(value.before, index), member, None, (*value.path, index), set()):
            flow = context.tracer.trace(change, path)
            if not flow.origins and flow.value == at(change.after, path):
                yield blamed_at(context, change, path)


def _known_parts(context: PlanContext, change: Change, value: Blamed) -> Iterator[Blamed]:
    mask = mask_at(change.unknown, value.path)
    if isinstance(mask, dict):  # A map with too many changes to blame each.
        for path in differences(value.before, value.after, mask, value.path, set()):
            if not marks(change.unknown, path):
                yield blamed_at(context, change, path)
    elif isinstance(mask, list) and (odd := _odd_members(value.before, value.after, mask)):
        removed, added = odd
        stored = at(context.stored(change), value.path)
        changed_outside = not likeness(stored, value.before)
        yield Blamed(
            path=(*value.path, min(added or removed)),
            before=list(removed.values()),
            after=list(added.values()),
            drifted=changed_outside and not _odd_members(stored, value.after, mask),
            changed_outside=changed_outside,
        )


def _odd_members(held: Value, asked: Value, mask: Value) -> tuple[dict[int, Value], dict[int, Value]] | None:
    """The members that go and those that come, by position. A set's order depends on what is unknown."""
    if not isinstance(held, list) or not isinstance(asked, list) or len(held) > _MAX_PAIRED:
        return None
    removed, added = dict(enumerate(held)), {}
    # Those that are wholly unknown could be any member, so they take what the others leave.
    for index in sorted(
        range(len(asked)), key=lambda index: (child(mask, index) is True, marks(mask, (index,)))
    ):
        fitting = (n for n, member in removed.items() if _could_be(member, asked[index], child(mask, index)))
        if (match := next(fitting, None)) is None:
            added[index] = asked[index]
        else:
            del removed[match]
    return (removed, added) if removed or added else None


def _could_be(held: Value, asked: Value, mask: Value) -> bool:
    """Whether every known part that is set is as it was."""
    if mask is True or is_empty(asked):
        return True
    if isinstance(asked, dict):
        return all(_could_be(child(held, key), part, child(mask, key)) for key, part in asked.items())
    if isinstance(asked, list) and isinstance(held, list):
        return not _odd_members(held, asked, mask)
    return encoded(held) == encoded(asked) or likeness(held, asked) is not None
