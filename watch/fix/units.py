"""What is particular to a patch of Terragrunt's files."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from tree_sitter import Node

from tfwatch.engine.terragrunt.stacks import GENERATED, StackUnit
from tfwatch.plans.feeds import Assignment
from tfwatch.plans.nodes import SourceFile, Splice, enclosing_keys, members, name_of
from tfwatch.plans.terragrunt.unit import VALUES_FILE


def as_written(file: Path, unit: StackUnit | None) -> Path | None:
    """A stack's copy of a file is made anew for each plan, so a patch goes to the template."""
    if unit and file.is_relative_to(unit.directory):
        return unit.template and unit.template / file.relative_to(unit.directory)
    return None if GENERATED in file.parts else file


def in_stack_file(feed: Assignment, unit: StackUnit | None) -> Assignment:
    """The file of values is generated from an argument of the unit's block."""
    if feed.file != VALUES_FILE or not (unit and unit.values):
        return feed
    file = os.path.relpath(unit.declared_in, unit.directory)
    return Assignment(file, unit.values.span, "values", (feed.name, *feed.keys))


def rewritten_names(splices: Iterable[Splice], sources: Mapping[str, bytes]) -> set[str]:
    """The locals, stack's values and `inputs` that they lie in."""
    names = set()
    for path, start, end, _ in splices:
        if path.endswith(".hcl"):
            keys = list(enclosing_keys(SourceFile(path, sources[path]).at((start, end))))[::-1]
            names.update(keys[1:2] if keys[:1] == ["values"] else keys[:1])
    return names


def setting_that_reads(names: Iterable[str], files: Mapping[str, str]) -> str | None:
    """A block such as `remote_state`, which no plan shows. It goes by names alone, so it may see too much."""
    parts = [part for name, text in files.items() for part in _parts(SourceFile(name, text.encode()))]
    queue, seen = list(names), set()
    while queue:
        if (name := queue.pop()) in seen:
            continue
        seen.add(name)
        mention = re.compile(rf'(\.|\[\s*"|,\s*"){re.escape(name)}(?![\w-])')
        for part, is_a_value, text in parts:
            if mention.search(text):
                if not is_a_value:
                    return part
                queue.append(part)
    return None


def _parts(file: SourceFile) -> Iterator[tuple[str, bool, str]]:
    """The name of each, whether it only holds a value, and its text."""

    def text(node: Node) -> str:
        return file.written(node).decode()

    for member in members(file.root):
        if name_of(member) == "locals":
            yield from ((name_of(local), True, text(local)) for local in members(member))
        else:
            yield name_of(member), name_of(member) == "inputs" or file.path == VALUES_FILE, text(member)
