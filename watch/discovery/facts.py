"""The little that discovery needs to know of a file. A file is parsed again only when it has changed."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import lru_cache, reduce
from operator import or_
from pathlib import Path
from typing import Any

from tfwatch.plans.blocks import Block, encode, parse_file
from tfwatch.plans.snapshot import read_files

Body = dict[str, Any]  # Either syntax, in the shape of the JSON one.

PLANNED = {"resource", "data", "module", "output", "generate"}
WORKSPACE_NAME = re.compile(r"^(?![ \t]*(?:#|//)).*\b(?:terraform|tofu)\.workspace\b", re.MULTILINE)
COMPUTED = re.compile(r"\b(?:var|local)\.\w")
# For files with a syntax error, which must not change what their neighbours are taken for.
SOURCE = re.compile(r'^[ \t]*source\s*=\s*"([^"\n]+)"', re.MULTILINE)
BACKEND = re.compile(r'^[ \t]*backend\s+"(\w+)"', re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Facts:
    broken: bool = False
    declares: bool = False  # Something to plan.
    uses_workspaces: bool = False
    computes_backend: bool = False  # From variables, as OpenTofu allows.
    sources: frozenset[str] = frozenset()  # Of module calls, and Terragrunt's.
    includes: frozenset[str] = frozenset()  # Terragrunt's, as written.
    backends: frozenset[str] = frozenset()
    backend_settings: frozenset[str] = frozenset()  # Only their names, here and below.
    variables: frozenset[str] = frozenset()
    with_default: frozenset[str] = frozenset()
    assigned: frozenset[str] = frozenset()  # In a tfvars file.

    @classmethod
    def of(cls, files: Iterable["Facts"]) -> "Facts":
        files = [cls(), *files]
        return cls(*(reduce(or_, (getattr(file, fact.name) for file in files)) for fact in fields(cls)))

    @property
    def remote(self) -> bool:
        return bool(self.backends - {"local"})

    @property
    def selects_by_tags(self) -> bool:
        """On HCP Terraform, whose workspaces the engine then cannot list for tfwatch."""
        return "cloud" in self.backends and self.uses_workspaces


def read_facts(file: Path) -> Facts:
    try:
        status = file.stat()
    except OSError:
        return Facts(broken=True)
    return _read(str(file), (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=50_000)
def _read(path: str, _version: tuple[int, ...]) -> Facts:
    text = read_files({path: Path(path)}).get(path)
    if text is None:
        return Facts(broken=True)
    is_values = path.endswith((".tfvars", ".tfvars.json"))
    body, intact = _parse(path, text.removeprefix("\ufeff"), is_values)
    if is_values:
        return Facts(broken=not intact, assigned=frozenset(body))
    own = _code(body)
    by_text = Facts(
        broken=not intact,
        uses_workspaces=".workspace" in text and bool(WORKSPACE_NAME.search(text)),
        sources=frozenset(() if intact else SOURCE.findall(text)),
        backends=frozenset(() if intact else BACKEND.findall(text)),
    )
    return Facts.of([own, by_text])


def _code(body: Body) -> Facts:
    backends = [*_labelled(_at(body, "terraform", "backend"))]
    backends += [("cloud", settings) for settings in _at(body, "terraform", "cloud")]
    names = frozenset(name for _, settings in backends for name in settings)
    selectors = {name for _, settings in backends for block in _at(settings, "workspaces") for name in block}
    variables = [*_labelled(_at(body, "variable"))]
    callers = [*_at(body, "terraform"), *(call for _, call in _labelled(_at(body, "module")))]
    includes = [*_at(body, "include"), *(include for _, include in _labelled(_at(body, "include")))]
    return Facts(
        declares=not PLANNED.isdisjoint(body),
        uses_workspaces="workspace_key_prefix" in names or bool(selectors & {"prefix", "tags"}),
        computes_backend=bool(COMPUTED.search(str(backends))),
        sources=_texts(callers, "source"),
        includes=_texts(includes, "path"),
        backends=frozenset(kind for kind, _ in backends),
        backend_settings=names,
        variables=frozenset(name for name, _ in variables),
        with_default=frozenset(name for name, variable in variables if "default" in variable),
    )


def _parse(path: str, text: str, is_values: bool) -> tuple[Body, bool]:
    if path.endswith(".json"):
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        return (body, True) if isinstance(body, dict) else ({}, False)
    if is_values:  # The parser keeps only blocks.
        parsed = parse_file(path, f"values {{\n{text}\n}}\n")
        return {name: None for block in parsed.blocks for name in block.attributes}, parsed.intact
    parsed = parse_file(path, text)
    return _as_json(parsed.blocks, encode(text)), parsed.intact


def _as_json(blocks: Iterable[Block], source: bytes) -> Body:
    """Each attribute becomes the text of its expression, less the quotes around a string."""
    body: Body = {}
    for block in blocks:
        inner = _as_json(block.blocks, source)
        for name, attribute in block.attributes.items():
            written = source[slice(*attribute.span)].decode(errors="replace")
            inner[name] = written.partition("=")[2].strip().strip('"')
        for label in reversed(block.labels):
            inner = {label: inner}
        body.setdefault(block.type, []).append(inner)
    return body


def _at(body: Body, *keys: str) -> list[Body]:
    """The blocks at a path. At any level, a list repeats a block."""
    bodies = [body]
    for key in keys:
        values = [body.get(key) for body in bodies]
        items = [item for value in values for item in (value if isinstance(value, list) else [value])]
        bodies = [item for item in items if isinstance(item, dict)]
    return bodies


def _labelled(bodies: list[Body]) -> Iterator[tuple[str, Body]]:
    return ((label, inner) for body in bodies for label in body for inner in _at(body, label))


def _texts(bodies: list[Body], key: str) -> frozenset[str]:
    return frozenset(text for body in bodies if isinstance(text := body.get(key), str))
