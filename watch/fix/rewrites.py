"""The ways to write a value in the API's form, at a place that feeds it. Only a trial says which is right."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, combinations, islice, product
from typing import TypeAlias

from tree_sitter import Node

from tfwatch.diagnosis.blame import Blamed
from tfwatch.diagnosis.comparison import Likeness, encoded, likeness, same
from tfwatch.diagnosis.secrets import secret_name
from tfwatch.plans import literals
from tfwatch.plans.addresses import module_path
from tfwatch.plans.blocks import Block
from tfwatch.plans.feeds import BlockInstance
from tfwatch.plans.model import Change
from tfwatch.plans.nodes import SourceFile, Splice, enclosing_keys, narrowed
from tfwatch.plans.values import Value, ValuePath, is_empty
from tfwatch.watch.fix.scratch import ScratchCopy

MAX_TRIES = 6
MAX_MEMBERS = 200  # Pairing is quadratic.

# Zeros that a number can do without, and an id, a file mode or a version cannot: 012 and 1.10.
_TELLING_ZEROS = re.compile(r"0\d+|\d+\.\d*[1-9]0+")
_QUANTITY = re.compile(r"[\d.]+ ?[kmgtp]?i?(b|bps|b/s)?", re.IGNORECASE)  # 512M is not 512m.
_SEQUENCE = re.compile(r"(.*_)?(commands?|args|arguments|entry_?point)|ordered_.*", re.IGNORECASE)

Way: TypeAlias = tuple[Splice, ...]
Rewrite: TypeAlias = Callable[[SourceFile, Node], Splice | None]
Difference: TypeAlias = tuple[ValuePath, Value, Value]  # What the state holds there, and what is asked for.


def together(choices: Sequence[Sequence[Way]]) -> list[Way]:
    """One way from each."""
    return [tuple(chain(*ways)) for ways in islice(product(*choices), MAX_TRIES)] if choices else []


class Rewrites:
    def __init__(self, copy: ScratchCopy, change: Change, block: Block) -> None:
        self._copy = copy
        self._instance = BlockInstance(module_path(change.module_address), block, change.index)

    def copying(self, value: Blamed) -> list[Way]:
        """A plan does not tell a set from a list, so order is first left alone where members differ too."""
        ways = []
        for ordered in (False, True):
            found = list(_differences(value.path, value.before, value.after, ordered=ordered))
            if all(map(_is_safe_to_copy, found)):
                alike = {repr(difference): difference for difference in found}
                times = Counter(map(repr, found))
                ways += together([self._copying(each, times[name]) for name, each in alike.items()])
        return list(dict.fromkeys(ways))

    def referring(self, value: Blamed, attributes: Mapping[str, str]) -> list[Way]:
        return [
            (each,) for each in self._splices(value.path, partial(literals.redirected, attributes=attributes))
        ]

    def _copying(self, difference: Difference, times: int) -> list[Way]:
        """Several blocks may each spell it out, or share one literal."""
        path, held, asked = difference
        rewrite: Rewrite = partial(literals.respelt, old=asked, new=held)
        if isinstance(held, list) and isinstance(asked, list):
            if (positions := _positions(held, asked)) == sorted(positions):  # Nothing is there to move.
                return []
            order = list(zip(positions, held, strict=True))
            rewrite = partial(literals.reordered, old=asked, new=order)
        found = self._splices(path, rewrite)
        return list(islice(combinations(found, min(times, len(found))), MAX_TRIES)) if found else []

    def _splices(self, path: ValuePath, rewrite: Rewrite) -> list[Splice]:
        """First those that lie under the most of the value's own names."""
        instance = self._instance
        names = {*path, instance.key, *(key for _, key in instance.module)}
        ranks: dict[Splice, int] = {}
        for feed in self._copy.feeds.of(instance, path):
            if (file := self._copy.file(feed.file)) is None:
                continue
            for node in file.expressions(narrowed(file.at(feed.span), feed.keys)):
                if splice := rewrite(file, node):
                    keys = {feed.name, *enclosing_keys(node)}
                    if not any(map(secret_name, keys)):
                        ranks[splice] = -len(names & keys)
        return sorted(ranks, key=ranks.__getitem__)


def may_mean_otherwise(value: Blamed) -> bool:
    """Whether its two sides only look like one value in two forms."""
    return any(map(_only_looks_alike, _differences(value.path, value.before, value.after, ordered=True)))


def _is_safe_to_copy(difference: Difference) -> bool:
    """Any copy of the state plans clean, so no trial can tell that the two sides mean different things."""
    _, held, asked = difference
    return same(held, asked) if is_empty(held) else not _only_looks_alike(difference)


def _only_looks_alike(difference: Difference) -> bool:
    path, held, asked = difference
    if isinstance(held, list):
        return any(_SEQUENCE.fullmatch(str(step)) for step in path)
    if not isinstance(held, str) or not isinstance(asked, str):
        return False
    way = likeness(held, asked)
    if way is Likeness.NUMBER_FORMAT:
        return any(map(_TELLING_ZEROS.fullmatch, (held, asked)))
    return way is Likeness.LETTER_CASE and _QUANTITY.fullmatch(held) is not None


def _differences(path: ValuePath, held: Value, asked: Value, *, ordered: bool) -> Iterator[Difference]:
    """Down to single values, or to a list whose members must move."""
    if encoded(held) == encoded(asked):
        return
    parts: list[Difference] = []
    if isinstance(held, dict) and isinstance(asked, dict):
        parts = [((*path, key), held.get(key), asked.get(key)) for key in sorted(held | asked)]
    elif isinstance(held, list) and isinstance(asked, list):
        positions = _positions(held, asked)
        if not (ordered and positions != sorted(positions)):
            parts = [(path, member, asked[index]) for member, index in zip(held, positions, strict=False)]
    if not same(held, asked):  # Beside a real difference, null against empty is only noise.
        parts = [part for part in parts if not same(*part[1:])]
    for part in parts:
        yield from _differences(*part, ordered=ordered)
    if not parts:
        yield path, held, asked


def _positions(held: list[Value], asked: list[Value]) -> list[int]:
    """Where each member that is held is in what is asked for. Empty unless they all pair off."""
    if len(held) != len(asked) or len(held) > MAX_MEMBERS:
        return []
    free, found = dict(enumerate(asked)), {}
    for matches in (same, likeness):
        for index, member in enumerate(held):
            twins = (position for position, other in free.items() if matches(member, other))
            if index not in found and (position := next(twins, None)) is not None:
                found[index] = position
                del free[position]
    return [] if free else [found[index] for index in range(len(held))]
