"""The edits of one file as a unified diff, which quotes as few of the file's values as `git apply` allows."""

import io
import os
import re
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum, auto
from itertools import takewhile
from typing import NamedTuple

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


class _Edited(NamedTuple):
    """Lines of the old file, and what takes their place."""

    start: int
    end: int
    lines: Sequence[bytes]


def unified_diff(path: str, old: bytes, new: bytes, heading: str, is_secret: Callable[[str], bool]) -> bytes:
    """`is_secret` judges a line that has a literal or a comment."""
    before = io.BytesIO(old).readlines()
    has_value = _value_test(path, old)

    def risk(index: int) -> _Risk:
        if not 0 <= index < len(before) or len(before[index]) > MAX_CONTEXT_LINE_LENGTH:
            return _Risk.TOO_HIGH
        if not has_value(index):
            return _Risk.NONE
        return _Risk.TOO_HIGH if is_secret(before[index].decode(errors="replace")) else _Risk.SOME

    hunks: list[tuple[int, int, list[_Edited]]] = []
    for edit in _edits(before, new):
        first, last = _with_context(before, edit.start, edit.end, risk)
        edits = [edit]
        while hunks and hunks[-1][1] >= first:
            above, below, earlier = hunks.pop()
            first, last, edits = min(first, above), max(last, below), earlier + edits
        hunks.append((first, last, edits))

    old_name, new_name = _name(f"a/{path}"), _name(f"b/{path}")
    tab = b"\t" * (" " in path)
    text = [b"diff --git %s %s\n--- %s\n+++ %s\n" % (old_name, new_name, old_name + tab, new_name + tab)]
    shift = 0
    for first, last, edits in hunks:
        length, growth = last - first, sum(len(lines) - (end - start) for start, end, lines in edits)
        ranges = f"-{first + 1},{length} +{first + shift + 1},{length + growth}"
        text.append(f"@@ {ranges} @@ {heading}".rstrip().encode() + b"\n")
        for start, end, lines in edits:
            text += _marked(b" ", before[first:start]) + _marked(b"-", before[start:end])
            text += _marked(b"+", lines)
            first = end
        text += _marked(b" ", before[first:last])
        shift += growth
    return b"".join(text)


def always_quoted(path: str, old: bytes, new: bytes) -> list[str]:
    """The lines with a literal or a comment that no diff can leave out: those edited, and the next."""
    before, has_value = io.BytesIO(old).readlines(), _value_test(path, old)
    needed = (n for start, end, _ in _edits(before, new) for n in range(start, min(end + 1, len(before))))
    return [before[index].decode(errors="replace") for index in needed if has_value(index)]


def _value_test(path: str, source: bytes) -> Callable[[int], bool]:
    """A var file has the syntax of a module file, whatever its name."""
    file = QuotableFile(
        "any.tf.json" if path.endswith(".json") else "any.tf", source.decode(errors="replace")
    )
    return lambda index: any(kind is not Token.CODE for kind, _ in file.pieces(index + 1))


def _edits(before: Sequence[bytes], new: bytes) -> list[_Edited]:
    after = io.BytesIO(new).readlines()
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    gone, added = before[head : len(before) - tail], after[head : len(after) - tail]
    return [
        _Edited(head + start, head + end, added[first:last])
        for kind, start, end, first, last in SequenceMatcher(None, gone, added).get_opcodes()
        if kind != "equal"
    ]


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
