"""One edit of one file as a unified diff, which quotes as few of the file's values as `git apply` allows."""

import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum, auto
from itertools import takewhile

from tfwatch.plans.quoting import QuotableFile, Token

CONTEXT = 3
MAX_ADDED = 30
MAX_CONTEXT_LINE_LENGTH = 200
_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


class _Risk(IntEnum):
    """Of quoting a line."""

    NONE = auto()
    SOME = auto()
    TOO_HIGH = auto()


def unified_diff(path: str, old: bytes, new: bytes, heading: str, is_secret: Callable[[str], bool]) -> bytes:
    """`is_secret` judges a line that has a literal or a comment."""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    start = _shared(before, after)
    end = len(before) - _shared(before[start:][::-1], after[start:][::-1])
    file = QuotableFile(path, old.decode(errors="replace"))

    def risk(index: int) -> _Risk:
        if not 0 <= index < len(before) or len(before[index]) > MAX_CONTEXT_LINE_LENGTH:
            return _Risk.TOO_HIGH
        if all(kind is Token.CODE for kind, _ in file.pieces(index + 1)):
            return _Risk.NONE
        return _Risk.TOO_HIGH if is_secret(before[index].decode(errors="replace")) else _Risk.SOME

    first, last = _with_context(before, start, end, risk)
    length, growth = last - first, len(after) - len(before)
    old_name, new_name = _name(f"a/{path}"), _name(f"b/{path}")
    tab = b"\t" * (" " in path)
    return b"".join(
        [
            b"diff --git %s %s\n--- %s\n+++ %s\n" % (old_name, new_name, old_name + tab, new_name + tab),
            f"@@ -{first + 1},{length} +{first + 1},{length + growth} @@ {heading}\n".encode(),
            *_marked(b" ", before[first:start]),
            *_marked(b"-", before[start:end]),
            *_marked(b"+", after[start : end + growth]),
            *_marked(b" ", before[end:last]),
        ]
    )


def _with_context(
    lines: Sequence[bytes], start: int, end: int, risk: Callable[[int], _Risk]
) -> tuple[int, int]:
    """Lines with no value in them, and then others only until the place is unique.

    In a file that has moved on, git takes the nearest match, and a lone `}` could close another resource.
    """

    def harmless(indexes: range) -> int:
        return len([*takewhile(lambda index: risk(index) is _Risk.NONE, indexes[:CONTEXT])])

    first = start - harmless(range(start - 1, -1, -1))
    # Git takes a hunk that ends without context to be at the end of the file.
    last = min(end + (harmless(range(end, len(lines))) or 1), len(lines))
    text = b"".join([b"\n", *lines])
    for _ in range(MAX_ADDED):
        quoted, above, below = b"".join([b"\n", *lines[first:last]]), risk(first - 1), risk(last)
        if text.find(quoted) == text.rfind(quoted) or min(above, below) is _Risk.TOO_HIGH:
            break
        first, last = (first - 1, last) if above <= below else (first, last + 1)
    return first, last


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _marked(mark: bytes, lines: Iterable[bytes]) -> list[bytes]:
    return [mark + line + (b"" if line.endswith(b"\n") else _NO_NEWLINE) for line in lines]


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = _UNUSUAL.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name if escaped == name else b'"%s"' % escaped
