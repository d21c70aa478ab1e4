"""Which member of one list is which member of another. A plan does not say, nor whether a list is a set."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from tfwatch.diagnosis.comparison import encoded, unordered, without_noise
from tfwatch.plans.values import Value, child, marks

# Attributes that tell a block from its siblings. The first that a block has is its name.
NAMES = ("Sid", "name", "Name", "key", "Key", "device_name", "rule_no", "rule_number")

Block = dict[str, Value]


class Pair(NamedTuple):
    """A member's index on each side. A removed one has no `after`, and an added one no `before`."""

    before: int | None
    after: int | None


def pair_members(before: list[Value], after: list[Value], unknown: Value = None) -> list[Pair]:
    """Every member once, in the order of `after`. The two of a pair may differ, if they are blocks.

    Equal members pair first, wherever they stand. Then blocks do that have the same name, that differ in one
    attribute, or that are the last two and mostly agree. `unknown` is the mask of `after`.
    """
    old = dict(enumerate(before))
    new = {index: member for index, member in enumerate(after) if child(unknown, index) is not True}
    partners = _take_equal(old, new)
    if old and new:
        old, new = _plain(old), _plain(new)
        partners |= _take_equal(old, new)
        open_names = {name for index in new for name in _unknown_attributes(child(unknown, index))}
        old_blocks, new_blocks = _blocks(old, open_names), _blocks(new, open_names)
        partners |= _take_equal(old_blocks, new_blocks)
        for signatures in (_name, _all_but_one):
            partners |= _take_unique(old_blocks, new_blocks, signatures)
        partners |= _last_two(old_blocks, new_blocks)
    return _in_order(partners, len(before), len(after))


def name_of(block: Value) -> str | None:
    """The attribute that tells a block from its siblings, if it has one."""
    return next((name for name in NAMES if child(block, name) not in (None, "")), None)


def _plain(members: dict[int, Value]) -> dict[int, Value]:
    return {index: unordered(without_noise(member)) for index, member in members.items()}


def _unknown_attributes(mask: Value) -> list[str]:
    return [name for name, part in mask.items() if marks(part)] if isinstance(mask, dict) else []


def _blocks(members: dict[int, Value], left_out: set[str]) -> dict[int, Block]:
    return {
        index: {name: part for name, part in member.items() if name not in left_out}
        for index, member in members.items()
        if isinstance(member, dict)
    }


def _take_equal(
    old: dict[int, Value] | dict[int, Block], new: dict[int, Value] | dict[int, Block]
) -> dict[int, int]:
    """The index in `new` for each in `old` that has an equal there. Both lose those members."""
    waiting = defaultdict[bytes, deque[int]](deque)
    for index, member in old.items():
        waiting[encoded(member)].append(index)
    partners = {}
    for index, member in new.items():
        if equals := waiting.get(encoded(member)):
            partners[equals.popleft()] = index
    for one, other in partners.items():
        del old[one], new[other]
    return partners


def _take_unique(
    old: dict[int, Block], new: dict[int, Block], signatures: Callable[[Block], Iterable[Hashable]]
) -> dict[int, int]:
    """Likewise for blocks that share a signature which no other block has."""
    holders = defaultdict[Hashable, tuple[list[int], list[int]]](lambda: ([], []))
    for side, blocks in enumerate((old, new)):
        for index, block in blocks.items():
            for signature in signatures(block):
                holders[signature][side].append(index)
    partners = {}
    for ones, others in holders.values():
        if len(ones) == len(others) == 1 and ones[0] in old and others[0] in new:
            partners[ones[0]] = others[0]
            del old[ones[0]], new[others[0]]
    return partners


def _name(block: Block) -> list[Hashable]:
    name = name_of(block)
    return [(name, encoded(block[name]))] if name else []


def _all_but_one(block: Block) -> list[Hashable]:
    """Hashes of the block, and of the block less each attribute but its name. Sums keep that linear."""
    hashes = {name: hash((name, encoded(part))) for name, part in block.items()}
    whole, own_name = sum(hashes.values()), name_of(block)
    return [whole, *(whole - part for name, part in hashes.items() if name != own_name and len(block) > 1)]


def _last_two(old: dict[int, Block], new: dict[int, Block]) -> dict[int, int]:
    if len(old) != 1 or len(new) != 1:
        return {}
    (before, one), (after, other) = *old.items(), *new.items()
    agreeing = sum(part == other.get(name) for name, part in one.items())
    return {before: after} if _name(one) == _name(other) and 2 * agreeing >= len(one | other) else {}


def _in_order(partners: dict[int, int], count_before: int, count_after: int) -> list[Pair]:
    """A member that is removed follows the one that it followed before."""
    removed_after = defaultdict[int | None, list[Pair]](list)
    previous = None
    for index in range(count_before):
        if index in partners:
            previous = partners[index]
        else:
            removed_after[previous].append(Pair(index, None))
    origins = {after: before for before, after in partners.items()}
    pairs = removed_after[None]
    for index in range(count_after):
        pairs += [Pair(origins.get(index), index), *removed_after.get(index, ())]
    return pairs
