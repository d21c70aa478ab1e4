"""Module files, in the native syntax or JSON, as blocks. An expression is read when it is first used."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from sys import intern

from msgspec import Struct
from tree_sitter import Node

from tfwatch.plans import expressions as ast
from tfwatch.plans import hcl
from tfwatch.plans.expressions import Expression, Line
from tfwatch.plans.syntax import Part, parts

# JSON does not show what is a block. These are the ones that tfwatch reads, with their number of labels.
_JSON_TOP = {
    "resource": 2,
    "data": 2,
    "module": 1,
    "variable": 1,
    "output": 1,
    "provider": 1,
    "locals": 0,
    "moved": 0,
    "import": 0,
}
_JSON_NESTED = {"lifecycle": 0, "dynamic": 1, "content": 0}
_JSON_REFERENCES = ("depends_on", "replace_triggered_by", "type")  # Expressions written without `${}`.


class Attribute(Struct):
    line: Line
    span: tuple[int, int]  # In bytes of the file as it was saved.
    _value: Callable[[], Expression] | ast.Located  # Once it has been read, the reader is let go.

    @property
    def expression(self) -> Expression:
        if not isinstance(self._value, ast.Located):
            self._value = ast.Located(self._value(), self.line)
        return self._value

    @property
    def literal(self) -> bool | int | float | str | None:
        expression = ast.bare(self.expression)
        return expression.value if isinstance(expression, ast.Literal) else None


class Block(Struct, frozen=True):
    type: str
    labels: tuple[str, ...]
    line: Line
    span: tuple[int, int]
    attributes: Mapping[str, Attribute]
    blocks: tuple["Block", ...]

    def nested(self, kind: str) -> "Block | None":
        return next((block for block in self.blocks if block.type == kind), None)

    @property
    def makes(self) -> str:
        """The type of block that this one is, or that it generates."""
        return self.labels[0] if self.type == "dynamic" and self.labels else self.type


@dataclass(frozen=True)
class ParsedFile:
    blocks: tuple[Block, ...]
    intact: bool  # If not, `blocks` lacks those with a syntax error.


def encode(text: str) -> bytes:
    """A byte-order mark becomes spaces, so that byte ranges still fit the file."""
    return (("   " + text[1:]) if text.startswith("\ufeff") else text).encode(errors="replace")


def parse_file(path: str, text: str) -> ParsedFile:
    blocks: list[Block] = []
    intact = True
    try:
        for part in parts(path, encode(text)):
            blocks += _json_blocks(path, part.root) if path.endswith(".json") else _native_blocks(part)
            intact &= not part.root.has_error
    except (RecursionError, ValueError):
        return ParsedFile((), intact=False)
    return ParsedFile(tuple(blocks), intact)


def parse_body(path: str, text: str) -> Block | None:
    """A file that may have arguments outside any block, as Terragrunt's do. None if it has a syntax error."""
    try:
        part = Part(hcl.parse(encode(text)), Line(path, 1))
        return None if part.root.has_error else _with_body(part, part.root, "", ())
    except (RecursionError, ValueError):
        return None


def module_calls(files: Mapping[str, str]) -> dict[str, str]:
    """The name and source of each module that these files call."""
    ordered = sorted(files, key=lambda path: (is_override(path), path))
    blocks = [
        block for path in ordered if "module" in files[path] for block in parse_file(path, files[path]).blocks
    ]
    return {
        block.labels[0]: str(block.attributes["source"].literal)
        for block in blocks
        if block.type == "module" and block.labels and "source" in block.attributes
    }


def is_override(path: str) -> bool:
    stem = path.rpartition("/")[2].removesuffix(".json").rpartition(".")[0]
    return stem == "override" or stem.endswith("_override")


def _native_blocks(part: Part) -> list[Block]:
    nodes = (node for body in hcl.children(part.root, "body") for node in hcl.children(body, "block"))
    return [_block(part, node) for node in nodes if not node.has_error]


def _block(part: Part, node: Node) -> Block:
    kind, *labels = (
        intern(hcl.text(name).strip('"')) for name in hcl.children(node, "identifier", "string_lit")
    )
    return _with_body(part, node, kind, tuple(labels))


def _with_body(part: Part, node: Node, kind: str, labels: tuple[str, ...]) -> Block:
    members = [member for body in hcl.children(node, "body") for member in body.children]
    attributes = {
        intern(hcl.text(member.children[0])): _attribute(part, member)
        for member in members
        if member.type == "attribute"
    }
    blocks = tuple(_block(part, member) for member in members if member.type == "block")
    return Block(kind, labels, part.line(node), part.span(node), attributes, blocks)


def _attribute(part: Part, node: Node) -> Attribute:
    """It is parsed again if it is used, since a node would keep the whole tree."""
    line = part.line(node)
    return Attribute(line, part.span(node), partial(hcl.parse_attribute, node.text or b"", line))


def _json_blocks(path: str, root: Node) -> list[Block]:
    bodies = [] if root.has_error else hcl.children(root, "object")
    return [block for body in bodies for block in _json_block(path, "", (), body, _JSON_TOP).blocks]


def _json_block(
    path: str, kind: str, labels: tuple[str, ...], body: Node, nested: Mapping[str, int]
) -> Block:
    attributes = {}
    blocks: list[Block] = []
    for name, value in _pairs(body):
        if name in nested and (name != "content" or kind == "dynamic") and kind != "locals":
            blocks += (
                _json_block(path, name, *found, _JSON_NESTED) for found in _bodies(value, nested[name], ())
            )
        elif kind != "locals" and _holds_dynamic(value):
            blocks += (_json_block(path, name, *found, _JSON_NESTED) for found in _bodies(value, 0, ()))
        elif name != "//":
            unquoted = (
                name in _JSON_REFERENCES and kind != "locals" and (name != "type" or kind == "variable")
            )
            read = partial(_json_expression, path, value, unquoted)
            attributes[name] = Attribute(_json_line(path, value), value.byte_range, read)
    return Block(kind, labels, _json_line(path, body), body.byte_range, attributes, tuple(blocks))


def _holds_dynamic(node: Node) -> bool:
    """A nested block reads like any other object, unless there is a `dynamic` block somewhere in it."""
    if b'"dynamic"' not in (node.text or b""):
        return False
    for name, value in (pair for _, body in _bodies(node, 0, ()) for pair in _pairs(body)):
        generators = _bodies(value, 1, ()) if name == "dynamic" else ()
        if any("for_each" in dict(_pairs(body)) for _, body in generators) or _holds_dynamic(value):
            return True
    return False


def _bodies(node: Node, wanted: int, labels: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Each label is one more level of object, and at any level an array repeats the block."""
    if node.type == "array":
        for item in node.named_children:
            yield from _bodies(item, wanted, labels)
    elif len(labels) < wanted:
        for label, value in _pairs(node):
            yield from _bodies(value, wanted, (*labels, label))
    elif node.type == "object":
        yield labels, node


def _pairs(node: Node) -> Iterator[tuple[str, Node]]:
    for pair in hcl.children(node, "pair"):
        yield str(json.loads(hcl.text(pair.children[0]))), pair.children[-1]


def _json_line(path: str, node: Node) -> Line:
    return Line(path, node.start_point[0] + 1)


def _json_expression(path: str, node: Node, unquoted: bool = False, depth: int = 0) -> Expression:
    line = _json_line(path, node)
    if depth > 50:
        return ast.Unparsed()
    if node.type == "array":
        return ast.Tuple(
            tuple(_json_expression(path, item, unquoted, depth + 1) for item in node.named_children)
        )
    try:
        if node.type == "object":
            entries = [
                (key, _json_line(path, v), _json_expression(path, v, False, depth + 1))
                for key, v in _pairs(node)
            ]
            return ast.Object(
                tuple(
                    (hcl.parse_template(key, at, one_line=True), ast.Located(value, at))
                    for key, at, value in entries
                )
            )
        value = json.loads(hcl.text(node))
    except ValueError:
        return ast.Unparsed()
    if not isinstance(value, str):
        return ast.Literal(value)
    return hcl.parse_template(f"${{{value}}}" if unquoted else value, line, one_line=True)
