"""How large a plan may be. Its bytes do not bound the memory that it takes: `{},` decodes to a hundred."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate, count

from msgspec import Struct

from tfwatch.config.errors import UserError

MAX_CHANGES = 50_000
MAX_ENTRIES = 300_000  # A resource is listed up to three times: as planned, in the state, and as drift.
MAX_VALUES = 20_000_000

_CHUNK_BYTES = 32 << 10
_ALL_BUT_MARKS = bytes(set(range(256)) - set(b",[{"))
_entries: ContextVar[Iterator[int] | None] = ContextVar("entries", default=None)


class PlanTooLargeError(UserError):
    advice = "Split the root module into smaller ones, or plan a part of it with -target"

    def __init__(self, most: int, things: str) -> None:
        self.problem = f"The plan has more than {most:,} {things}, which is the most that tfwatch reads"
        super().__init__(f"{self.problem}. {self.advice}.")


class Counted(Struct, frozen=True, gc=False):
    """A member of one of a plan's lists. It is counted as it is decoded, so that a long list is given up."""

    def __post_init__(self) -> None:
        if (entries := _entries.get()) and next(entries) > MAX_ENTRIES:
            raise PlanTooLargeError(MAX_ENTRIES, "entries for resources, outputs, variables and checks")


@contextmanager
def counting_entries() -> Iterator[None]:
    token = _entries.set(count(1))
    try:
        yield
    finally:
        _entries.reset(token)


def exceeds(json: bytes, values: int) -> bool:
    """Whether it may hold more values than that. Each follows a comma or an opening bracket."""
    if len(json) <= values:
        return False
    chunks = (json[start : start + _CHUNK_BYTES] for start in range(0, len(json), _CHUNK_BYTES))
    marks = (len(chunk.translate(None, _ALL_BUT_MARKS)) for chunk in chunks)
    return any(so_far > values for so_far in accumulate(marks))
