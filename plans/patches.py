"""One edit of one file as a unified diff, which quotes as few of the file's values as `git apply` allows."""

import io
import os
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile

from tfwatch.plans.quoting import Piece, QuotableFile

CONTEXT = 3
LONGEST_CONTEXT_LINE = 200
_NO_NEWLINE = b"\n\\ No newline at end of file\n"
_UNUSUAL = re.compile(rb'[^ -~]|["\\]')


def unified_diff(path: str, old: bytes, new: bytes, heading: str) -> bytes:
    """The context stops short of any line with a literal or a comment, since that may be a secret."""
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    start = _shared(before, after)
    tail = _shared(before[start:][::-1], after[start:][::-1])
    end = len(before) - tail
    file = QuotableFile(path, old.decode(errors="replace"))

    def is_bare(index: int) -> bool:
        short = len(before[index]) <= LONGEST_CONTEXT_LINE
        return short and all(kind is Piece.CODE for kind, _ in file.pieces(index + 1))

    def context(indexes: range) -> int:
        return len([*takewhile(is_bare, indexes[:CONTEXT])])

    first = start - context(range(start - 1, -1, -1))
    # Git takes a hunk that ends without context to be at the end of the file.
    last = end + (context(range(end, len(before))) or min(tail, 1))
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


def _shared(one: Sequence[bytes], other: Sequence[bytes]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))


def _marked(mark: bytes, lines: Iterable[bytes]) -> list[bytes]:
    return [mark + line + (b"" if line.endswith(b"\n") else _NO_NEWLINE) for line in lines]


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = _UNUSUAL.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name if escaped == name else b'"%s"' % escaped
