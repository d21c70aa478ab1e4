"""What else reads a value in Terragrunt's files, besides the inputs that a plan shows."""

import re
from collections.abc import Iterable, Iterator, Mapping

from tree_sitter import Node

from tfwatch.plans.nodes import SourceFile, Splice, enclosing_keys, members, name_of, value_of
from tfwatch.plans.terragrunt.unit import UNIT_FILE


def rewritten_names(splices: Iterable[Splice], sources: Mapping[str, bytes]) -> set[str]:
    """The locals, stack's values and `inputs` that they lie in."""
    names = set()
    for path, start, end, _ in splices:
        if path.endswith(".hcl"):
            keys = list(enclosing_keys(SourceFile(path, sources[path]).at((start, end))))[::-1]
            names.update(keys[1:2] if keys[:1] == ["values"] else keys[:1])
    return names


def setting_that_reads(names: Iterable[str], texts: Iterable[str]) -> str | None:
    """A block such as `remote_state`, which no plan shows. It goes by names alone, so it may see too much."""
    parts = [part for text in texts for part in _parts(SourceFile(UNIT_FILE, text.encode()))]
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
        name = name_of(member)
        if name == "locals":
            yield from ((name_of(local), True, text(local)) for local in members(member))
        elif name in ("unit", "stack"):
            yield from ((name, False, text(each)) for each in members(member) if name_of(each) != "values")
            for values in map(value_of, members(member, "values")):
                yield from ((name_of(entry), True, text(entry)) for entry in members(values))
        else:
            yield name, name == "inputs", text(member)
