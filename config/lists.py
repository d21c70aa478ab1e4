"""Lists for people to read, cut short where they are long."""

from collections.abc import Sequence


def and_more(count: int) -> str:
    return f"and {count:,} more"


def abridged(items: Sequence[str], limit: int) -> list[str]:
    """The first `limit` of them, and then a count of the rest."""
    left_out = len(items) - limit
    return [*items[:limit], and_more(left_out)] if left_out > 0 else list(items)


def in_a_line(items: Sequence[str], limit: int) -> str:
    """As in "a, b, c", or "a, b and 7 more"."""
    return " ".join([", ".join(items[:limit]), *abridged(items, limit)[limit:]])
