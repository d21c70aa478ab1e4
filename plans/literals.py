"""Rewrite a value where the source spells it out. Each function gives None for a node that is not it."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from tree_sitter import Node

from tfwatch.plans import expressions as ast
from tfwatch.plans import hcl
from tfwatch.plans.nodes import SourceFile, Splice, parts_of, unwrapped
from tfwatch.plans.values import Value

_NO_RESOURCES = ("var", "local", "each", "count", "module", "path")


def respelt(file: SourceFile, node: Node, old: Value, new: Value) -> Splice | None:
    return file.replace(node, file.spell(new)) if _spells(file.read(node), old) else None


def redirected(file: SourceFile, node: Node, attributes: Mapping[str, str]) -> Splice | None:
    """A reference to one attribute of a resource, turned into one to another."""
    base, keys = ast.unwind(file.read(node))
    if not isinstance(base, ast.Name) or base.name in _NO_RESOURCES or len(keys) < 2:
        return None
    for old, new in attributes.items():
        if keys[-1] == ast.Literal(old):
            ending = rb"(?<=\.)%s(?=\W*$)" % re.escape(old).encode()
            return file.replace(node, re.sub(ending, new.encode(), file.written(node)))
    return None


def reordered(
    file: SourceFile, node: Node, old: Sequence[Value], new: Sequence[tuple[int, Value]]
) -> Splice | None:
    """`new` has each member's old position and its new form. A member that is computed only moves."""
    listing = unwrapped(node)
    items = parts_of(listing)
    if listing.type not in ("tuple", "array") or len(items) != len(old):
        return None
    texts = {}
    for index, value in new:
        read = file.read(items[index])
        moves_only = value == old[index]
        if not (_spells(read, old[index]) or (moves_only and not isinstance(read, ast.Literal))):
            return None
        texts[index] = file.written(items[index]) if moves_only else file.spell(value)
    if hcl.children(listing, "comment") and not any(file.before(item).strip() for item in items):
        return _with_comments(file, listing, texts)
    gaps = [file.source[one.end_byte : other.start_byte] for one, other in pairwise(items)]
    joined = b"".join(text + gap for text, gap in zip(texts.values(), [*gaps, b""], strict=True))
    return Splice(file.path, items[0].start_byte, items[-1].end_byte, joined)


def _with_comments(file: SourceFile, listing: Node, texts: Mapping[int, bytes]) -> Splice:
    """Each member has lines of its own, and takes the comments above it and beside it along."""
    items = parts_of(listing)
    starts = [file.line_end(listing.children[0]), *map(file.line_end, items)]
    lines = []
    for index, text in texts.items():
        above = file.source[starts[index] : items[index].start_byte]
        beside = file.source[items[index].end_byte : starts[index + 1]]
        lines.append(above + text + b"," * (not beside.lstrip().startswith(b",")) + beside)
    return Splice(file.path, starts[0], starts[-1], b"".join(lines))


def _spells(read: ast.Expression, value: Value) -> bool:
    if isinstance(value, dict | list):
        return not value and read in (ast.Tuple(()), ast.Object(()))
    return isinstance(read, ast.Literal) and _as_string(read.value) == _as_string(value)


def _as_string(value: Value) -> str | None:
    """The engine converts freely between strings, numbers and booleans."""
    return value if value is None or isinstance(value, str) else str(value).lower()
