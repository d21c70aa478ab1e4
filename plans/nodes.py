"""A file as syntax nodes that read alike in the native syntax and in JSON, and edits of its bytes."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from tfwatch.plans import expressions as ast
from tfwatch.plans import hcl
from tfwatch.plans.blocks import encode
from tfwatch.plans.syntax import syntax_tree
from tfwatch.plans.values import Value, ValuePath

_ENTRIES = ("attribute", "object_elem", "pair")
_WRAPPERS = ("config_file", "document", "expression", "collection_value")


class Splice(NamedTuple):
    file: str
    start: int
    end: int
    new: bytes


def spliced(source: bytes, splices: Iterable[Splice]) -> bytes:
    for _, start, end, new in sorted(set(splices), reverse=True):
        source = source[:start] + new + source[end:]
    return source


def as_text(source: bytes) -> str:
    """A stray byte in a comment must not shift the spans."""
    return source.decode(errors="surrogateescape")


class SourceFile:
    """A module file or a var file."""

    def __init__(self, path: str, source: bytes) -> None:
        self.path, self.source = path, source
        self.is_json = path.endswith(".json")
        self._parsed = encode(as_text(source))
        self.root = syntax_tree(path, self._parsed)

    def at(self, span: tuple[int, int]) -> Node:
        return self.root.descendant_for_byte_range(*span) or self.root

    def written(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def replace(self, node: Node, new: bytes) -> Splice:
        return Splice(self.path, node.start_byte, node.end_byte, new)

    def line_start(self, node: Node) -> int:
        return self.source.rfind(b"\n", 0, node.start_byte) + 1

    def line_end(self, node: Node) -> int:
        """Past the line break."""
        return self.source.find(b"\n", node.end_byte) + 1 or len(self.source)

    def before(self, node: Node) -> bytes:
        """What its line starts with."""
        return self.source[self.line_start(node) : node.start_byte]

    def expressions(self, node: Node) -> Iterator[Node]:
        """The node and every value within it, in the file's order. Keys are left out."""
        stack = [node]
        while stack:
            node = stack.pop()
            if node.type in _ENTRIES:
                stack.append(value_of(node))
                continue
            if self.is_json or node.type == "expression":
                yield node
            stack += node.named_children[::-1] if node.type != "string" else ()

    def read(self, node: Node) -> ast.Expression:
        if not self.is_json:
            return hcl.Reader(self._parsed, self.path).read(node)
        if node.type in ("array", "object"):
            empty = ast.Tuple(()) if node.type == "array" else ast.Object(())
            return ast.Unparsed() if node.named_children else empty
        value = json.loads(hcl.text(node))
        if isinstance(value, str):
            return hcl.parse_template(value, ast.Line(self.path, 1), one_line=True)
        return ast.Literal(value)

    def spell(self, value: Value) -> bytes:
        if isinstance(value, dict) and value and not self.is_json:
            pairs = (b"%s = %s" % (key.encode(), self.spell(part)) for key, part in value.items())
            return b"{ %s }" % b", ".join(pairs)
        return json.dumps(value, ensure_ascii=False).replace("${", "$${").replace("%{", "%%{").encode()


def parts_of(node: Node) -> list[Node]:
    return [child for child in node.named_children if not child.type.endswith(("comment", "_start", "_end"))]


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and len(parts := parts_of(node)) == 1:
        node = parts[0]
    return node


def value_of(entry: Node) -> Node:
    return parts_of(entry)[-1]


def name_of(entry: Node) -> str:
    return hcl.text(entry.children[0]).strip('"')


def members(node: Node, name: str | None = None) -> list[Node]:
    """The arguments and nested blocks of a file or a block, or the entries of an object."""
    node = unwrapped(node)
    holders = hcl.children(node, "body") or [node]
    found = (member for holder in holders for member in hcl.children(holder, *_ENTRIES, "block"))
    return [member for member in found if name in (None, name_of(member))]


def narrowed(node: Node, keys: ValuePath) -> Node:
    """As far as the keys lead through objects that are written out."""
    node = value_of(node) if node.type in _ENTRIES else node
    found = members(node, str(keys[0])) if keys else []
    return narrowed(found[-1], keys[1:]) if found else node


def enclosing_keys(node: Node | None) -> Iterator[str]:
    while node:
        if node.type in _ENTRIES:
            yield name_of(node)
        node = node.parent
