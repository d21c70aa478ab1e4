"""The units that a terragrunt.stack.hcl generates, as far as its text shows. No program is needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tfwatch.engine.git.local import repository_root
from tfwatch.plans import expressions as ast
from tfwatch.plans.snapshot import read_files

if TYPE_CHECKING:
    from tfwatch.plans.blocks import Attribute, Block, ParsedFile

STACK_FILE = "terragrunt.stack.hcl"
GENERATED = ".terragrunt-stack"
MAX_BLOCKS = 10_000
MAX_NESTING = 20
MAX_PATH_LENGTH = 4096


@dataclass(frozen=True)
class StackUnit:
    directory: Path  # Where it is generated. It need not exist.
    template: Path | None  # The folder that is copied there. None if it is fetched, or computed.
    stack_files: tuple[Path, ...]  # As written, and not as generated. The outermost comes first.
    block: Block

    @property
    def declared_in(self) -> Path:
        return self.stack_files[-1]

    @property
    def line(self) -> int:
        return self.block.line.number

    @property
    def values(self) -> Attribute | None:
        return self.block.attributes.get("values")


@dataclass
class StackContents:
    units: dict[Path, StackUnit] = field(default_factory=dict)
    templates: set[Path] = field(default_factory=set)  # Of units, and of nested stacks.
    unreadable: list[Path] = field(default_factory=list)  # Stack files.
    unknown: list[str] = field(default_factory=list)  # Blocks whose units only Terragrunt could name.
    blocks: int = 0


def read_stack(folder: Path) -> StackContents:
    contents = StackContents()
    _read(contents, folder, (folder / STACK_FILE,), {})
    return contents


def stack_of(directory: Path) -> Path | None:
    """The folder of the outermost stack that generates this one."""
    for folder in reversed(directory.parents):
        if os.path.isfile(folder / STACK_FILE):  # noqa: PTH113 - Path raises where it may not look
            is_named_so = directory.is_relative_to(folder / GENERATED)
            if is_named_so or directory in read_stack(folder).units:
                return folder
    return None


def unit_at(directory: Path) -> StackUnit | None:
    stack = stack_of(directory)
    return read_stack(stack).units.get(directory) if stack else None


def _read(
    contents: StackContents, folder: Path, files: tuple[Path, ...], values: Mapping[str, str | None]
) -> None:
    """`folder` is where the last of `files` is, once it has been generated."""
    text = read_files({STACK_FILE: files[-1]}).get(STACK_FILE)
    parsed = _parse(text or "")
    contents.blocks += len(parsed.blocks)
    if text is None or not parsed.intact or len(files) > MAX_NESTING or contents.blocks > MAX_BLOCKS:
        contents.unreadable.append(files[-1])
        return
    scope = _Scope(folder, parsed.blocks, values)
    for block in (each for each in parsed.blocks if each.type in ("unit", "stack")):
        name = f'{block.type} "{"".join(block.labels)}"'
        directory = scope.place(block)
        template = _template(scope.argument(block, "source"), folder, files[-1].parent)
        contents.templates.update(filter(None, [template]))
        if directory is None:
            contents.unknown.append(f"{name} has a computed path")
        elif block.type == "unit":
            contents.units[directory] = StackUnit(directory, template, files, block)
        elif template or (directory / STACK_FILE).is_file():
            _read(contents, directory, (*files, (template or directory) / STACK_FILE), scope.values_of(block))
        else:
            contents.unknown.append(f"{name} has a remote or computed source")


@lru_cache(maxsize=256)  # Each of a stack's units asks.
def _parse(text: str) -> ParsedFile:
    from tfwatch.plans.blocks import parse_file  # Most folders are in no stack.

    return parse_file(STACK_FILE, text)


def _template(source: str | None, generated: Path, written: Path) -> Path | None:
    """A nested stack's relative source starts where it is generated, among the copies of its own files."""
    if source is None or ":" in source:
        return None
    folder = Path(os.path.normpath(generated / source))
    folder = written / folder.relative_to(generated) if folder.is_relative_to(generated) else folder
    return folder.resolve() if os.path.isdir(folder) else None  # noqa: PTH112 - Path raises on a long name


class _Scope:
    """Works out the strings that paths are commonly made of. Anything else is None."""

    def __init__(self, folder: Path, blocks: tuple[Block, ...], values: Mapping[str, str | None]) -> None:
        self._folder, self._values = folder, values
        self._locals = {
            k: v for block in blocks if block.type == "locals" for k, v in block.attributes.items()
        }
        self._local: Callable[[str], str | None] = cache(self._read_local)

    def place(self, block: Block) -> Path | None:
        path, switch = self.argument(block, "path"), block.attributes.get("no_dot_terragrunt_stack")
        if not path or path.startswith("/") or (switch and not isinstance(switch.literal, bool)):
            return None
        start = self._folder if switch and switch.literal else self._folder / GENERATED
        place = Path(os.path.normpath(start / path))
        return place if self._folder in place.parents else None

    def argument(self, block: Block, name: str) -> str | None:
        text = self._text(block.attributes[name].expression) if name in block.attributes else None
        return None if text is None or "\0" in text else text

    def values_of(self, block: Block) -> dict[str, str | None]:
        given = ast.bare(block.attributes["values"].expression) if "values" in block.attributes else None
        entries = given.entries if isinstance(given, ast.Object) else ()
        return {name: self._text(value) for key, value in entries if (name := self._text(key))}

    def _read_local(self, name: str) -> str | None:
        attribute = self._locals.pop(name, None)  # One that refers to itself then finds nothing.
        return self._text(attribute.expression) if attribute else None

    def _text(self, expression: ast.Expression) -> str | None:
        match ast.bare(expression):
            case ast.Literal(str(text)):
                return text
            case ast.Template(parts):
                texts = list(map(self._text, parts))
                whole = "".join(filter(None, texts))
                return None if None in texts or len(whole) > MAX_PATH_LENGTH else whole
            case ast.Traversal(ast.Name("local"), ast.Literal(str(name))):
                return self._local(name)
            case ast.Traversal(ast.Name("values"), ast.Literal(str(name))):
                return self._values.get(name)
            case ast.Call(name, arguments):
                path = self._path(name, list(map(self._text, arguments)))
                return str(path) if path else None
        return None

    def _path(self, function: str, arguments: list[str | None]) -> Path | None:
        match function, arguments:
            case "get_terragrunt_dir", []:
                return self._folder
            case "get_repo_root" | "get_path_to_repo_root", []:
                return repository_root(self._folder)
            case "dirname", [str(path)]:
                return Path(path).parent
            case "find_in_parent_folders", [str(name)]:
                return next(filter(os.path.exists, (each / name for each in self._folder.parents)), None)
        return None
