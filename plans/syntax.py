"""Syntax trees of module files. A tree takes a hundred times its text, so a large file gets several."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_json
from tree_sitter import Language, Node, Parser

from tfwatch.plans import hcl
from tfwatch.plans.expressions import Line

_JSON = Language(tree_sitter_json.language())
_PART_BYTES = 64 << 10
_END_OF_A_BLOCK = re.compile(rb"\n}\r?\n")


class Part(NamedTuple):
    """The tree of some whole blocks, and where in their file they start."""

    root: Node
    start: Line
    offset: int = 0

    def line(self, node: Node) -> Line:
        return Line(self.start.file, self.start.number + node.start_point[0])

    def span(self, node: Node) -> tuple[int, int]:
        return self.offset + node.start_byte, self.offset + node.end_byte


def syntax_tree(path: str, source: bytes) -> Node:
    return Parser(_JSON).parse(source).root_node if path.endswith(".json") else hcl.parse(source)


def parts(path: str, source: bytes) -> Iterator[Part]:
    """At least one. Only the last can have a syntax error."""
    start, line, size = 0, 1, _PART_BYTES
    while not path.endswith(".json") and (brace := _END_OF_A_BLOCK.search(source, start + size)):
        text = source[start : brace.end()]
        root = hcl.parse(text)
        if root.has_error:  # The brace may be within a heredoc, a comment or another block.
            size = 2 * len(text)
        else:
            yield Part(root, Line(path, line), start)
            start, line, size = brace.end(), line + text.count(b"\n"), _PART_BYTES
    yield Part(syntax_tree(path, source[start:]), Line(path, line), start)
