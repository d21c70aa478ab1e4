"""Add entries to a resource's `ignore_changes`, leaving every other byte of the file as it was."""

import json
import re
from collections.abc import Sequence

from tree_sitter import Node

from tfwatch.config.errors import UserError
from tfwatch.plans import hcl
from tfwatch.plans.blocks import encode, parse_file
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.syntax import syntax_tree

INDENT = b"  "


def file_to_edit(resource: ResourceBlock) -> str:
    """An override's list replaces the one before it, so the list that is in force is the one to extend."""
    owner = resource.lifecycle("ignore_changes") or resource.block.nested("lifecycle") or resource.block
    return owner.line.file


def add_ignores(path: str, source: bytes, labels: tuple[str, str], entries: Sequence[str]) -> bytes:
    """`labels` are the resource's type and name, and `entries` are references such as `tags["Built"]`."""
    text = source.decode(errors="surrogateescape")  # A stray byte in a comment must not shift the spans.
    blocks = [b for b in parse_file(path, text).blocks if (b.type, b.labels) == ("resource", labels)]
    if not blocks:
        raise UserError(f"Cannot find {'.'.join(labels)} in {path}. Check the file's syntax.")
    block, root = blocks[-1], syntax_tree(path, encode(text))
    lifecycle = block.nested("lifecycle")
    listed = lifecycle.attributes.get("ignore_changes") if lifecycle else None
    node = root.descendant_for_byte_range(*(listed or lifecycle or block).span) or root
    file = _File(source)
    if path.endswith(".json"):
        if listed:
            return file.extend(_list(node, path), [json.dumps(entry).encode() for entry in entries])
        member = {"ignore_changes": list(entries)}
        return file.lead(node, json.dumps(member if lifecycle else {"lifecycle": member})[1:-1].encode())
    if listed:
        return file.extend(_list(node, path), [entry.encode() for entry in entries])
    line = f"ignore_changes = [{', '.join(entries)}]".encode()
    return file.append(node, [line] if lifecycle else [b"", b"lifecycle {", INDENT + line, b"}"])


def _list(node: Node, path: str) -> Node:
    while node.type in ("attribute", "expression", "collection_value"):
        node = [child for child in node.named_children if child.type != "comment"][-1]
    if node.type not in ("tuple", "array"):
        line = node.start_point[0] + 1
        raise UserError(f"{path}:{line}: ignore_changes is not a plain list, so nothing can be added to it.")
    return node


class _File:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._newline = b"\r\n" if source.partition(b"\n")[0].endswith(b"\r") else b"\n"

    def extend(self, listing: Node, entries: Sequence[bytes]) -> bytes:
        """Add to the end of a list, on new lines if its closing bracket has a line of its own."""
        opening, *inner, closing = listing.children
        items = [node for node in inner if node.is_named and node.type != "comment"]
        end = (items[-1] if items else opening).end_byte
        if self._before(closing).strip():
            return self._splice(end, end, b", " * bool(items) + b", ".join(entries))
        own_line = items and not self._before(items[-1]).strip()
        indent = self._indent(items[-1]) if own_line else self._indent(opening) + INDENT
        lines = [entry + b"," for entry in entries]
        if listing.type == "array":  # JSON allows no comma after the last.
            lines[-1] = entries[-1]
        has_comma = any(node.type == "," and node.start_byte >= end for node in inner)
        start = self._line_start(closing)
        between = b"," * (bool(items) and not has_comma) + self._source[end:start]
        return self._splice(end, start, between + self._lines(lines, indent))

    def append(self, block: Node, lines: Sequence[bytes]) -> bytes:
        """Add to the end of a block. One that is written on a single line has to be opened up."""
        [opening], [closing] = hcl.children(block, "block_start"), hcl.children(block, "block_end")
        members = [m for body in hcl.children(block, "body") for m in body.children if m.type != "comment"]
        outer = self._indent(block)
        row = opening.start_point[0]
        if (members[0] if members else closing).start_point[0] == row:
            inside = self._source[opening.end_byte : closing.start_byte].strip()
            body = self._lines([inside, *lines] if inside else [*filter(None, lines)], outer + INDENT)
            return self._splice(opening.end_byte, closing.start_byte, self._newline + body + outer)
        start = self._line_start(closing)
        spaced = not members or not self._source[:start].splitlines()[-1].strip()
        indent = self._indent(members[-1]) if members else outer + INDENT
        body = self._lines([*filter(None, lines)] if spaced else lines, indent)
        if self._before(closing).strip():  # A comment ends there.
            return self._splice(closing.start_byte, closing.start_byte, self._newline + body + outer)
        return self._splice(start, start, body)

    def lead(self, body: Node, member: bytes) -> bytes:
        """Add to the start of a JSON object, where no other line needs a comma."""
        opening, first = body.children[:2]
        if first.type != "}":
            member = self._source[opening.end_byte : first.start_byte] + member + b","
        return self._splice(opening.end_byte, opening.end_byte, member)

    def _lines(self, lines: Sequence[bytes], indent: bytes) -> bytes:
        return b"".join((line and indent + line) + self._newline for line in lines)

    def _line_start(self, node: Node) -> int:
        return self._source.rfind(b"\n", 0, node.start_byte) + 1

    def _before(self, node: Node) -> bytes:
        return self._source[self._line_start(node) : node.start_byte]

    def _indent(self, node: Node) -> bytes:
        return re.split(rb"[^ \t]", self._before(node), maxsplit=1)[0]

    def _splice(self, start: int, end: int, new: bytes) -> bytes:
        return self._source[:start] + new + self._source[end:]
