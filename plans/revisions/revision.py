"""A root module, the modules that it calls and its variable files, as one commit has them."""

import posixpath
from collections import ChainMap
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple, Protocol, TypeAlias

from tfwatch.plans.blocks import Attribute
from tfwatch.plans.expressions import Expression, Line, Unparsed
from tfwatch.plans.hcl import parse_template
from tfwatch.plans.revisions.declarations import Declarations, Parser, Written
from tfwatch.plans.snapshot import LOCK_FILE, MAX_MODULES, Snapshot, is_local, is_module_file, join, plain
from tfwatch.plans.source import Module, Source
from tfwatch.plans.var_files import automatic

# A thing that an answer may rest on: a module's key and the names of a block or local in it, or one of these.
Part: TypeAlias = tuple[str, ...]
DIRECTORY, FILE, VARIABLE = "/directory", "/file", "/variable"
LAYOUT: Part = ("/layout",)

_NOTHING = Declarations(Module("."))


class Files(Protocol):
    """Paths start at the top of the repository."""

    def names(self, directory: str) -> list[str]: ...

    def text(self, path: str) -> str | None: ...

    def real(self, path: str) -> str | None:
        """Where a path leads through links, if that is in the repository."""

    def version(self, path: str) -> str | None:
        """Changes with the content. None if the repository does not hold the file."""


class Layout(NamedTuple):
    """Paths from the top of the repository."""

    root: str
    var_files: tuple[str, ...]


class Fetched(NamedTuple):
    """A module that is not in the repository. Only today's is known."""

    directory: str
    declared: Declarations


class Revision(Source):
    def __init__(self, files: Files, layout: Layout, fetched: Mapping[str, Fetched], parser: Parser) -> None:
        self.files, self.layout, self.fetched = files, layout, fetched
        self._parser = parser
        self.declared: dict[str, Declarations] = {}
        super().__init__(Snapshot({}, dict(self._read_modules())))
        self._lock = files.text(self.path(LOCK_FILE)) or ""
        self._var_files = list(self._read_var_files())
        self.variables: Mapping[str, Attribute] = ChainMap(
            *(dict(written.block.attributes) for written in reversed(self._var_files))
        )

    def at(self, files: Files, layout: Layout) -> "Revision":
        """Another revision of the same root module."""
        return Revision(files, layout, self.fetched, self._parser)

    def module(self, key: str) -> Module | None:
        return self.declared[key].module if key in self.declared else None

    def path(self, file: str) -> str:
        return join(self.layout.root, file)

    def template(self, path: str) -> Expression:
        text = self.files.text(self.path(path))
        return Unparsed() if text is None else parse_template(plain(text), Line(path, 1))

    @cached_property
    def providers(self) -> Mapping[str, str]:
        return Snapshot({LOCK_FILE: self._lock}, {}).providers

    @property
    def unparsed_files(self) -> set[tuple[str, str]]:
        return {(key, name) for key, declared in self.declared.items() for name in declared.unparsed}

    def differences(self, other: "Revision") -> set[Part]:
        """What an answer of this revision may rest on, and is written differently there."""
        if self.layout != other.layout:
            return {LAYOUT}
        found: set[Part] = {(VARIABLE, name) for name, _ in self._variable_texts ^ other._variable_texts}
        for key in self.declared.keys() | other.declared.keys():
            if self.snapshot.modules.get(key) != other.snapshot.modules.get(key):
                found.add((DIRECTORY, key))
            mine, theirs = self.declared.get(key, _NOTHING), other.declared.get(key, _NOTHING)
            if mine is not theirs:
                found |= {(key, *names) for names in mine.differences(theirs)}
        return found

    @cached_property
    def _variable_texts(self) -> set[tuple[str, bytes]]:
        texts = {name: each.text(a) for each in self._var_files for name, a in each.block.attributes.items()}
        return set(texts.items())

    def _read_modules(self) -> Iterator[tuple[str, str]]:
        """Fills `declared`, and yields each module's key and directory."""
        read_directory = cache(self._read_directory)
        queue: list[tuple[str, str | None, tuple[str, ...]]] = [("", ".", ())]
        while queue and len(self.declared) < MAX_MODULES:
            key, local, callers = queue.pop()  # `local` is a directory in the repository.
            if key in self.fetched and local in (None, self.fetched[key].directory):
                local, (directory, declared) = None, self.fetched[key]
            elif local is not None and local not in callers:
                directory, declared = local, read_directory(self.path(local))
            else:
                continue
            self.declared[key] = declared
            yield key, directory
            for name, source in declared.calls.items():
                called = join(local, source) if local and is_local(source) else None
                queue.append((f"{key}.{name}" if key else name, called, (*callers, directory)))

    def _read_directory(self, directory: str) -> Declarations:
        return self._parser.directory(self._texts(directory))

    def _texts(self, directory: str) -> dict[str, str]:
        names = filter(is_module_file, self.files.names(directory))
        texts = {name: self.files.text(join(directory, name)) for name in names}
        return {name: text for name, text in texts.items() if text is not None}

    def _read_var_files(self) -> Iterator[Written]:
        """A later one wins."""
        unasked = automatic(self.files.names(self.layout.root))
        for path in (*map(self.path, unasked), *self.layout.var_files):
            text = self.files.text(path) if self.files.version(path) else None
            if text and (written := self._parser.variables(posixpath.basename(path), text)):
                yield written
