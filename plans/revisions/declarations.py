"""Parse many revisions of the same files. A block that several of them share is parsed once."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfwatch.plans import expressions as ast
from tfwatch.plans.addresses import without_keys
from tfwatch.plans.blocks import Attribute, Block, encode, parse_file
from tfwatch.plans.expressions import Expression
from tfwatch.plans.snapshot import Snapshot, plain
from tfwatch.plans.source import Module, Source

_AFTER_BLOCK = re.compile(r"(?<=\n}\n)")
_SPACE = re.compile(r'("(?:[^"\\]|\\.)*")|\s+')


class Written(NamedTuple):
    """A block, and the text that its spans point into."""

    block: Block
    source: bytes

    def text(self, part: Block | Attribute) -> bytes:
        return self.source[slice(*part.span)]

    def address(self, name: str) -> str:
        """The address in an attribute, as a plan would write it."""
        if not (attribute := self.block.attributes.get(name)):
            return ""
        if isinstance(attribute.literal, str):  # In the JSON syntax.
            return attribute.literal
        return _SPACE.sub(r"\1", self.text(attribute).decode(errors="replace").partition("=")[2])


@dataclass(eq=False)
class Declarations:
    """One directory's."""

    module: Module
    texts: dict[tuple[str, ...], bytes] = field(default_factory=dict)  # Of each block and each local.
    moves: list[tuple[str, str]] = field(default_factory=list)
    imports: set[str] = field(default_factory=set)  # Addresses of blocks.
    unparsed: set[str] = field(default_factory=set)  # Names of files.
    _entries: dict[str, Mapping[str, Expression]] = field(default_factory=dict)

    @cached_property
    def calls(self) -> Mapping[str, str]:
        """The source of each module that is called."""
        return {
            names[1]: str(block.attributes["source"].literal)
            for names, block in self.module.blocks.items()
            if names[0] == "module" and len(names) == 2 and "source" in block.attributes
        }

    def entries(self, local: str) -> Mapping[str, Expression]:
        """Those of a local that is written as a map with plain keys."""
        if local not in self._entries:
            attribute = self.module.locals.get(local)
            written = ast.bare(attribute.expression) if attribute else None
            entries = written.entries if isinstance(written, ast.Object) else ()
            plain_keys = {str(key.value): value for key, value in entries if isinstance(key, ast.Literal)}
            self._entries[local] = plain_keys if len(plain_keys) == len(entries) else {}
        return self._entries[local]

    def differences(self, other: "Declarations") -> Iterator[tuple[str, ...]]:
        """The names of the blocks, locals and entries of locals that are written differently there."""
        for names in {names for names, _ in self.texts.items() ^ other.texts.items()}:
            yield names
            if names[0] == "local":
                mine, theirs = self.entries(names[-1]), other.entries(names[-1])
                # As text, since Python takes 1 and true to be equal.
                yield from ((*names, key) for key in mine if repr(mine[key]) != repr(theirs.get(key)))

    def add(self, written: Written) -> None:
        block = written.block
        if block.type == "moved":
            self.moves.append((written.address("from"), written.address("to")))
        elif block.type == "import":
            self.imports.add(without_keys(written.address("to")).partition("[")[0])
        elif block.type == "locals":
            self.module.add(block)
            self.texts |= {("local", name): written.text(each) for name, each in block.attributes.items()}
        else:
            self.module.add(block)
            names = (block.type, *block.labels)  # Overrides and providers' aliases share theirs.
            self.texts[names] = self.texts.get(names, b"") + written.text(block)


class _Piece(NamedTuple):
    blocks: list[Written]
    intact: bool


class _Directory(Source):
    def loaded(self) -> list[str]:
        """The files that the engine reads, in its order."""
        return self._directories.get(".", [])


class Parser:
    def __init__(self, *, tofu_files: bool) -> None:
        self._tofu_files = tofu_files
        self._parsed: dict[tuple[str, bool], _Piece] = {}
        self._directories: dict[tuple[tuple[str, str], ...], Declarations] = {}

    def directory(self, files: Mapping[str, str]) -> Declarations:
        """`files` holds the text of each module file, by name. Equal files give the same object."""
        key = tuple(sorted(files.items()))
        if key not in self._directories:
            found = self._directories[key] = Declarations(Module("."))
            for name in _Directory(Snapshot(dict(files), {}), tofu_files=self._tofu_files).loaded():
                for piece in self._pieces(plain(files[name]), is_json=name.endswith(".json")):
                    if not piece.intact:
                        found.unparsed.add(name)
                    for written in piece.blocks:
                        found.add(written)
        return self._directories[key]

    def variables(self, name: str, text: str) -> Written | None:
        """A variable file, read as if it were the body of a `locals` block."""
        is_json = name.endswith(".json")
        wrapped = f'{{"locals": {plain(text)}}}' if is_json else f"locals {{\n{plain(text)}\n}}\n"
        return next(iter(self._parse(wrapped, is_json=is_json).blocks), None)

    def _pieces(self, text: str, *, is_json: bool) -> list[_Piece]:
        """A brace at the start of a line ends a block, unless it is in a heredoc or a comment."""
        pieces = []
        for piece in [] if is_json else _AFTER_BLOCK.split(text):
            pieces.append(self._parse(piece, is_json=False))
            if not pieces[-1].intact:
                break
        return pieces if pieces and pieces[-1].intact else [self._parse(text, is_json=is_json)]

    def _parse(self, text: str, *, is_json: bool) -> _Piece:
        if (text, is_json) not in self._parsed:
            parsed, source = parse_file("main.tf.json" if is_json else "main.tf", text), encode(text)
            blocks = [Written(block, source) for block in parsed.blocks]
            self._parsed[text, is_json] = _Piece(blocks, parsed.intact)
        return self._parsed[text, is_json]
