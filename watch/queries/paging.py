"""One page of a long list."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Generic, NamedTuple, TypeVar

PAGE_ROWS = 50

T = TypeVar("T")
U = TypeVar("U")


class Paged(NamedTuple, Generic[T]):
    rows: Sequence[T]
    page: int
    pages: int
    total: int

    def map(self, show: Callable[[T], U]) -> "Paged[U]":
        """For rows that cost too much to make for the whole list."""
        return Paged([show(row) for row in self.rows], self.page, self.pages, self.total)


def paged(items: Sequence[T], page: int, size: int = PAGE_ROWS) -> Paged[T]:
    """Pages count from 1. One past the end gives the last, since the list may have shrunk under a link."""
    pages = max(1, ceil(len(items) / size))
    page = min(page, pages)
    return Paged(items[(page - 1) * size : page * size], page, pages, len(items))
