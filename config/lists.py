"""Lists for people to read, with like items together, and cut short where they are long."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def and_more(count: int) -> str:
    return f"and {count:,} more"


def abridged(items: Sequence[str], limit: int) -> list[str]:
    """The first `limit` of them, and then a count of the rest."""
    left_out = len(items) - limit
    return [*items[:limit], and_more(left_out)] if left_out > 0 else list(items)


def in_a_line(items: Sequence[str], limit: int) -> str:
    """As in "a, b, c", or "a, b and 7 more"."""
    return " ".join([", ".join(items[:limit]), *abridged(items, limit)[limit:]])


def gathered(items: Iterable[T], key: Callable[[T], str | None]) -> list[list[T]]:
    """Those that share a key, at the place of the first. One that has no key stays alone."""
    found: dict[str | int, list[T]] = {}
    for place, item in enumerate(items):
        found.setdefault(key(item) or place, []).append(item)
    return list(found.values())
