"""Edit a block's arguments, leaving every other byte of the file as it was."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from tree_sitter import Node

from tfwatch.config.errors import UserError
from tfwatch.plans import hcl
from tfwatch.plans.blocks import parse_file
from tfwatch.plans.nodes import SourceFile, Splice, as_text, members, parts_of, spliced, unwrapped, value_of
from tfwatch.plans.source import ResourceBlock
from tfwatch.plans.values import Value

INDENT = b"  "


def file_to_edit(resource: ResourceBlock) -> str:
    """An override's list replaces the one before it, so the list that is in force is the one to extend."""
    owner = resource.lifecycle("ignore_changes") or resource.block.nested("lifecycle") or resource.block
    return owner.line.file


def add_ignores(path: str, source: bytes, labels: tuple[str, str], entries: Sequence[str]) -> bytes:
    """`labels` are the resource's type and name, and `entries` are references such as `tags["Built"]`."""
    declared = parse_file(path, as_text(source)).blocks
    blocks = [block for block in declared if (block.type, block.labels) == ("resource", labels)]
    if not blocks:
        raise UserError(f"Cannot find {'.'.join(labels)} in {path}. Check the file's syntax.")
    lifecycle = blocks[-1].nested("lifecycle")
    listed = lifecycle.attributes.get("ignore_changes") if lifecycle else None
    file = Editor(path, source)
    node = file.at((listed or lifecycle or blocks[-1]).span)
    if listed:
        spelt = [(json.dumps(entry) if file.is_json else entry).encode() for entry in entries]
        splice = file.extend(_list(node, path), spelt)
    elif file.is_json:
        member = {"ignore_changes": list(entries)}
        splice = file.lead(node, json.dumps(member if lifecycle else {"lifecycle": member})[1:-1].encode())
    else:
        line = f"ignore_changes = [{', '.join(entries)}]".encode()
        splice = file.append(node, [line] if lifecycle else _nested("lifecycle", [line]))
    return spliced(source, [splice])


def _nested(name: str, lines: Sequence[bytes]) -> list[bytes]:
    return [b"", f"{name} {{".encode(), *(INDENT + line for line in lines), b"}"]


def _list(node: Node, path: str) -> Node:
    node = unwrapped(value_of(node) if node.type == "attribute" else node)
    if node.type not in ("tuple", "array"):
        line = node.start_point[0] + 1
        raise UserError(f"{path}:{line}: ignore_changes is not a plain list, so nothing can be added to it.")
    return node


class Editor(SourceFile):
    """A name with dots leads into nested blocks."""

    def arguments(self, block: Node, name: str) -> list[Node]:
        outer, _, own = name.rpartition(".")
        found = (member for each in self._blocks(block, outer) for member in members(each, own))
        return [member for member in found if member.type != "block"]

    def rename(self, argument: Node, name: str) -> Splice:
        return self.replace(argument.children[0], (json.dumps(name) if self.is_json else name).encode())

    def remove(self, argument: Node) -> Splice:
        """A comment beside it stays."""
        start, end = argument.byte_range
        if self.is_json:
            earlier, later = argument.prev_named_sibling, argument.next_named_sibling
            if later:
                return self._splice(start, later.start_byte, b"")
            return self._splice(earlier.end_byte if earlier else start, end, b"")
        rest = self.source[end : self.line_end(argument)]
        if rest.strip() or self.before(argument).strip():
            return self._splice(start, end + len(rest) - len(rest.lstrip(b" \t")), b"")
        return self._splice(self.line_start(argument), end + len(rest), b"")

    def assign(self, block: Node, values: Mapping[str, Value]) -> Iterator[Splice]:
        for name, value in values.items():
            outer, _, own = name.rpartition(".")
            if found := self.arguments(block, name):
                yield from (self.replace(value_of(each), self.spell(value)) for each in found)
            elif holders := self._blocks(block, outer):
                yield from (self._add(holder, own, value) for holder in holders)
            else:
                yield self._add(block, own, value, within=outer)

    def assign_keys(self, name: str, values: Mapping[str, Value]) -> Iterator[Splice]:
        """In the object that an argument of the file itself holds, as Terragrunt's `inputs` does."""
        found = self.arguments(self.root, name)
        held = unwrapped(value_of(found[-1])) if found else None
        lines = []
        for key, value in values.items():
            entries = members(held, key) if held and held.type == "object" else []
            yield from (self.replace(value_of(entry), self.spell(value)) for entry in entries)
            lines += [] if entries else [b"%s = %s" % (key.encode(), self.spell(value))]
        if lines and held:
            yield self._add_entries(held, lines)
        elif lines:
            end, opening = len(self.source), [b""] * (1 if self.source.endswith(b"\n") else 2)
            whole = [*opening, f"{name} = {{".encode(), *(INDENT + line for line in lines), b"}"]
            yield self._splice(end, end, self._lines(whole, b""))

    def _add_entries(self, held: Node, lines: Sequence[bytes]) -> Splice:
        if held.type != "object":
            return self.replace(held, b"merge(%s, { %s })" % (self.written(held), b", ".join(lines)))
        opening, closing, entries = held.children[0], held.children[-1], members(held)
        if self.before(closing).strip():
            end = (entries[-1] if entries else opening).end_byte
            return self._splice(end, end, (b", %s" if entries else b" %s ") % b", ".join(lines))
        start = self.line_start(closing)
        return self._splice(start, start, self._lines(lines, self._indent(closing) + INDENT))

    def _add(self, block: Node, name: str, value: Value, within: str = "") -> Splice:
        if self.is_json:
            return self.lead(block, self.spell({within: {name: value}} if within else {name: value})[1:-1])
        line = b"%s = %s" % (name.encode(), self.spell(value))
        return self.append(block, _nested(within, [line]) if within else [b"", line])

    def _blocks(self, block: Node, name: str) -> list[Node]:
        if not name:
            return [block]
        outer, _, own = name.rpartition(".")
        found = [member for each in self._blocks(block, outer) for member in members(each, own)]
        if not self.is_json:
            return [member for member in found if member.type == "block"]
        values = map(value_of, found)
        return [body for value in values for body in (parts_of(value) if value.type == "array" else [value])]

    def extend(self, listing: Node, entries: Sequence[bytes]) -> Splice:
        """Add to the end of a list, on new lines if its closing bracket has a line of its own."""
        opening, *inner, closing = listing.children
        items = [node for node in inner if node.is_named and node.type != "comment"]
        end = (items[-1] if items else opening).end_byte
        if self.before(closing).strip():
            return self._splice(end, end, b", " * bool(items) + b", ".join(entries))
        own_line = items and not self.before(items[-1]).strip()
        indent = self._indent(items[-1]) if own_line else self._indent(opening) + INDENT
        lines = [entry + b"," for entry in entries]
        if listing.type == "array":  # JSON allows no comma after the last.
            lines[-1] = entries[-1]
        has_comma = any(node.type == "," and node.start_byte >= end for node in inner)
        start = self.line_start(closing)
        between = b"," * (bool(items) and not has_comma) + self.source[end:start]
        return self._splice(end, start, between + self._lines(lines, indent))

    def append(self, block: Node, lines: Sequence[bytes]) -> Splice:
        """Add to the end of a block. One that is written on a single line has to be opened up."""
        [opening], [closing] = hcl.children(block, "block_start"), hcl.children(block, "block_end")
        held = members(block)
        outer = self._indent(block)
        row = opening.start_point[0]
        if (held[0] if held else closing).start_point[0] == row:
            inside = self.source[opening.end_byte : closing.start_byte].strip()
            body = self._lines([inside, *lines] if inside else [*filter(None, lines)], outer + INDENT)
            return self._splice(opening.end_byte, closing.start_byte, self._newline + body + outer)
        start = self.line_start(closing)
        spaced = not held or not self.source[:start].splitlines()[-1].strip()
        indent = self._indent(held[-1]) if held else outer + INDENT
        body = self._lines([*filter(None, lines)] if spaced else lines, indent)
        if self.before(closing).strip():  # A comment ends there.
            return self._splice(closing.start_byte, closing.start_byte, self._newline + body + outer)
        return self._splice(start, start, body)

    def lead(self, body: Node, member: bytes) -> Splice:
        """Add to the start of a JSON object, where no other line needs a comma."""
        opening, first = body.children[:2]
        if first.type != "}":
            member = self.source[opening.end_byte : first.start_byte] + member + b","
        return self._splice(opening.end_byte, opening.end_byte, member)

    def _lines(self, lines: Sequence[bytes], indent: bytes) -> bytes:
        return b"".join((line and indent + line) + self._newline for line in lines)

    @property
    def _newline(self) -> bytes:
        return b"\r\n" if self.source.partition(b"\n")[0].endswith(b"\r") else b"\n"

    def _indent(self, node: Node) -> bytes:
        return re.split(rb"[^ \t]", self.before(node), maxsplit=1)[0]

    def _splice(self, start: int, end: int, new: bytes) -> Splice:
        return Splice(self.path, start, end, new)
