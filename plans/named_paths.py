"""The paths that a file of code or values may name, as far as its text shows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import astuple

from tfwatch.plans import expressions as ast
from tfwatch.plans import hcl
from tfwatch.plans.blocks import Block, parse_file
from tfwatch.plans.expressions import Expression, Line
from tfwatch.plans.snapshot import is_module_file

# What stands in a path for the parts that are not written out. No real path has these characters.
COMPUTED, MODULE, ROOT, PARENT = "\0", "\1", "\2", "\3"
_FOLDERS = {("path", "module"): MODULE, ("path", "root"): ROOT, ("path", "cwd"): ROOT}
_TERRAGRUNT_FOLDERS = {
    "get_terragrunt_dir": ROOT,
    "get_original_terragrunt_dir": ROOT,
    "get_parent_terragrunt_dir": PARENT,
    "get_repo_root": PARENT,
    "get_path_to_repo_root": PARENT,
    "path_relative_from_include": PARENT,
}
_READS = re.compile(r"file\w*|templatefile|read_terragrunt_config|\w+_file|mark_as_read")
_LEAVES_ITS_FOLDER = re.compile(rf"(?:[{MODULE}{ROOT}{PARENT}]/|\.\./|\./)[^\s\"']*")


@dataclass(frozen=True)
class NamedPaths:
    sources: frozenset[str]  # Of module calls, and Terragrunt's.
    read: frozenset[str]  # Given to a function that reads a file, or included.
    mentioned: frozenset[str]  # Any other text that looks like a path: a provider may read it.


def named_paths(name: str, text: str) -> NamedPaths | None:
    """None if the file cannot be parsed."""
    if name.endswith(".hcl.json"):
        return None
    if not is_module_file(name):  # The parser keeps only blocks.
        text = text.removeprefix("\ufeff")
        text = f'{{"locals": {text}}}' if name.endswith(".json") else f"locals {{\n{text}\n}}\n"
    parsed = parse_file(name, text)
    if not parsed.intact:
        return None
    sources, includes, others = set(), set(), []
    for kind, attribute, expression in _attributes(parsed.blocks):
        if attribute == "source" and kind in ("module", "terraform"):
            sources.add(_written(expression))
        elif attribute == "path" and kind == "include":
            includes.add(_written(expression))
        else:
            others.append(expression)
    read, mentioned = _paths(others)
    return NamedPaths(frozenset(sources), read | includes, mentioned)


def named_by_template(text: str) -> NamedPaths:
    """Only what it reads: the rest of its text is for another machine."""
    read, _ = _paths([hcl.parse_template(text, Line("", 1))] if "file" in text else [])
    return NamedPaths(frozenset(), read, frozenset())


def mentioned_in(text: str) -> list[str]:
    return _LEAVES_ITS_FOLDER.findall(text)


def _attributes(blocks: Iterable[Block]) -> Iterator[tuple[str, str, Expression]]:
    for block in blocks:
        yield from ((block.type, name, each.expression) for name, each in block.attributes.items())
        yield from _attributes(block.blocks)


def _paths(expressions: list[Expression]) -> tuple[frozenset[str], frozenset[str]]:
    read, mentioned = set(), set()
    stack: list[object] = [*expressions]
    while stack:
        match node := stack.pop():
            case ast.Call("fileset", (folder, *_)):
                read.add(f"{_written(folder)}/{COMPUTED}")
                stack += _computed_parts(folder)
            case ast.Call("find_in_parent_folders"):
                read.add(_written(node))
            case ast.Call(name, (path, *rest)) if _READS.fullmatch(name):
                read.add(_written(path))
                stack += [*_computed_parts(path), *rest]
            case ast.Template() | ast.Literal(str()):
                mentioned.update(mentioned_in(_written(node)))
                stack += _computed_parts(node)
            case ast.Unparsed():
                read.add(COMPUTED)
            case tuple():
                stack += node
            case Struct():
                stack += astuple(node)
    return frozenset(read), frozenset(mentioned)


def _computed_parts(expression: Expression) -> list[Expression]:
    parts = expression.parts if isinstance(expression, ast.Template) else (expression,)
    return [part for part in parts if COMPUTED in _written(part)]


def _written(expression: Expression) -> str:
    match expression := ast.bare(expression):
        case ast.Literal(str(text)):
            return text.replace(COMPUTED, "")
        case ast.Template(parts):
            return "".join(map(_written, parts))
        case ast.Traversal(ast.Name(name), ast.Literal(str(key))):
            return _FOLDERS.get((name, key), COMPUTED)
        case ast.Call("abspath" | "pathexpand", (path,)):
            return _written(path)
        case ast.Call("dirname", (path,)) if COMPUTED not in (inner := _written(path)):
            return f"{inner}/.."
        case ast.Call("find_in_parent_folders", names):
            return f"{PARENT}/{_written(names[0]) if names else 'terragrunt.hcl'}"
        case ast.Call(name):
            return _TERRAGRUNT_FOLDERS.get(name, COMPUTED)
    return COMPUTED
