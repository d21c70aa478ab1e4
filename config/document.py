"""YAML into plain data, with ${NAME} references filled in and every problem kept beside its key path."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

KeyPath = tuple[str | int, ...]

MAX_BYTES = 8 << 20
MAX_LEVELS = 40
MAX_VALUES = 500_000  # Counted with aliases expanded.
REFERENCE = re.compile(r"\$(?P<escape>\$)?\{(?P<name>[A-Za-z_]\w*)(?::-(?P<default>[^}]*))?\}", re.ASCII)
NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,99})(\.[0-9]{0,9}[1-9])?")
TAG = "tag:yaml.org,2002:"
Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass(frozen=True)
class Problem:
    path: KeyPath
    message: str

    def __str__(self) -> str:
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return f"{where.removeprefix('.')}: {self.message}" if where else self.message


class UnreadableError(Exception):
    """The file is not YAML, or is past a limit, so nothing more can be said of it."""


@dataclass
class Document:
    """Scalars stay text, so that `ref: 1.10` and `name: no` mean what they say. The model converts them."""

    environ: Mapping[str, str]
    data: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    references: list[tuple[KeyPath, str]] = field(default_factory=list)
    duplicates: list[Problem] = field(default_factory=list)
    unset: list[Problem] = field(default_factory=list)
    _values: int = 0

    def line_of(self, path: KeyPath) -> int:
        return next((self.lines[path[:n]] for n in range(len(path), 0, -1) if path[:n] in self.lines), 1)

    def leave_out_unset(self, but: Collection[str]) -> None:
        """Drop the top-level keys under which a reference is unset."""
        if isinstance(self.data, dict):
            dropped = {problem.path[0] for problem in self.unset}.difference(but)
            if "database" in dropped:  # They cannot do without it.
                dropped.add("workers")
            self.data = {key: value for key, value in self.data.items() if key not in dropped}
            self.unset = [problem for problem in self.unset if problem.path[0] not in dropped]

    def build(self, node: yaml.Node, path: KeyPath = (), depth: int = 0) -> Any:
        self._values += 1
        if depth > MAX_LEVELS or self._values > MAX_VALUES:
            raise UnreadableError(f"its aliases expand past {MAX_LEVELS} levels or {MAX_VALUES} values")
        self.lines.setdefault(path, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*path, index), depth + 1) for index, item in enumerate(node.value)]
        if node.tag == f"{TAG}null":
            return None
        if "vars" in path and node.tag != f"{TAG}str":
            return _typed(node.value)
        return REFERENCE.sub(lambda match: self._fill(match, path), node.value)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if not isinstance(key, yaml.ScalarNode):
                raise UnreadableError(f"line {line}: a key must be plain text; quote this value")
            if key.tag == f"{TAG}merge":
                for source in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(source, yaml.MappingNode):
                        raise UnreadableError(f"line {line}: << takes a mapping or a list of them")
                    merged = self.build(source, path, depth) | merged
                continue
            here = (*path, key.value)
            if key.value in own:
                self.duplicates.append(Problem(here, f"already given on line {self.lines[here]}; keep one"))
            self.lines[here] = line
            own[key.value] = self.build(value, here, depth)
        # A key with nothing after it is as good as absent, except that a variable can be null.
        return {key: value for key, value in (merged | own).items() if value is not None or "vars" in path}

    def _fill(self, match: re.Match[str], path: KeyPath) -> str:
        name, default = match["name"], match["default"]
        if match["escape"]:
            return match[0][1:]
        self.references.append((path, name))
        if default is not None:
            return self.environ.get(name) or default
        if name not in self.environ:
            self.unset.append(Problem(path, f"the environment variable {name} is not set"))
        return self.environ.get(name, match[0])


def _typed(text: str) -> bool | int | float | str:
    """A Terraform variable keeps its type wherever that loses nothing: 3 is a number, 007 is not."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if NUMBER.fullmatch(text):
        return float(text) if "." in text else int(text)
    return text


def read_document(raw: bytes, environ: Mapping[str, str]) -> Document:
    if len(raw) > MAX_BYTES:
        raise UnreadableError(f"it is larger than {MAX_BYTES >> 20} MB; use `discover` for long lists")
    try:
        _check_depth(raw)
        root = yaml.compose(raw, Loader)
    except yaml.MarkedYAMLError as error:
        # Not str(error), which quotes the line, and a secret with it.
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Look for a tab or a no-break space, and quote values that hold *, @, { or a colon"
        raise UnreadableError(
            f"line {line}: {error.problem} {error.context or ''}".strip() + f". {hint}"
        ) from None
    except yaml.YAMLError:
        raise UnreadableError("it is not UTF-8 text; save it as UTF-8") from None
    document = Document(environ)
    document.data = document.build(root) if root else None
    return document


def _check_depth(raw: bytes) -> None:
    """libyaml composes by recursion in C, where too deep a file is a crash and not an exception."""
    depth = 0
    for event in yaml.parse(raw, Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_LEVELS:
            raise UnreadableError(f"it is nested more than {MAX_LEVELS} levels deep")
