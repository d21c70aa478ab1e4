"""A Terragrunt unit as one commit has it: its inputs, and the root module that is made for it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from tfwatch.plans.addresses import ModulePath
from tfwatch.plans.revisions.asked import OUTSIDE, Asked, Opaque
from tfwatch.plans.revisions.declarations import Parser
from tfwatch.plans.revisions.naming import NamingResolver, named
from tfwatch.plans.revisions.revision import FILE, Fetched, Files, Layout, Part, Revision
from tfwatch.plans.snapshot import join
from tfwatch.plans.terragrunt.reader import Reading, UnitReader
from tfwatch.plans.terragrunt.unit import UNIT_FILE, InStack, Unit
from tfwatch.plans.tracing.budget import ValueBudget
from tfwatch.plans.tracing.flows import Flow, Trail


@dataclass(frozen=True)
class WorkingCopy:
    """Today's, with those of the root module's files that the repository does not hold."""

    unit: Unit
    downloaded: Mapping[str, str]
    generated: Mapping[str, str]


@dataclass
class RevisionFiles:
    """Paths start at the unit's folder, which is `root`."""

    files: Files
    root: str
    today: Unit
    reads: set[Part] = field(default_factory=set)  # All that was looked for, found or not.

    @property
    def top(self) -> str | None:
        return self.today.top

    @property
    def stack(self) -> InStack | None:
        return self.today.stack

    @property
    def directory(self) -> str:
        return join(self.top or "/", self.root)

    def text(self, file: str) -> str | None:
        return self.files.text(self._read(file))

    def version(self, file: str) -> str | None:
        return self.files.version(self._read(file))

    def exists(self, path: str) -> bool:
        """Git holds no folders, so those are taken to have been there always."""
        return f"{path}/" in self.today.found or self.version(path) is not None

    def _read(self, file: str) -> str:
        path = join(self.root, self.today.as_written(file))
        self.reads |= {(FILE, path), (FILE, self.files.real(path) or path)}
        return path


class UnitRevision(Revision):
    """The layout's root is the unit's folder."""

    def __init__(
        self, files: Files, layout: Layout, fetched: Mapping[str, Fetched], parser: Parser, copy: WorkingCopy
    ) -> None:
        self._copy = copy
        self.unit_files = RevisionFiles(files, layout.root, copy.unit)
        self.reader = UnitReader(self.unit_files)
        is_declared = copy.unit.stack is None or self.reader.stack_block is not None
        self.is_a_unit = is_declared and self.unit_files.text(UNIT_FILE) is not None
        self.is_downloaded = self.is_a_unit and (bool(copy.downloaded) or self.reader.module is None)
        module = (None if self.is_downloaded else self.reader.module) or "."
        self._own, self._module = (
            join(layout.root, copy.unit.as_written(folder) if self.is_a_unit else ".")
            for folder in (".", module)
        )
        super().__init__(files, layout, fetched, parser)

    def at(self, files: Files, layout: Layout) -> "UnitRevision":
        """What it would generate is not known."""
        return UnitRevision(files, layout, self.fetched, self._parser, replace(self._copy, generated={}))

    def path(self, file: str) -> str:
        """The unit's own files are copied over its module's."""
        own = join(self._own, file)
        is_inside = file != "." and not file.startswith("../")
        return own if is_inside and self.files.version(own) else join(self._module, file)

    def versions(self, is_fixed: Callable[[str, str], bool]) -> Iterator[Asked]:
        """A stack's choice of template, and the source of a module from outside the repository."""
        stack, block = self._copy.unit.stack, self.reader.stack_block
        if stack and block and "source" in block.attributes:
            template = self.reader.value(Reading(stack.file), block.attributes["source"].expression).value
            yield template if isinstance(template, str) else Opaque(reads=OUTSIDE)
        if self.is_downloaded:
            source = self.reader.module_source.value
            fixed = isinstance(source, str) and self.reader.module is None and is_fixed(source, "")
            yield Opaque(source if isinstance(source, str) else None, reads=None if fixed else OUTSIDE)

    @property
    def unparsed_files(self) -> set[tuple[str, str]]:
        return super().unparsed_files | {("", file) for file in self.reader.unparsed}

    def _texts(self, directory: str) -> dict[str, str]:
        if directory != self.path("."):
            return super()._texts(directory)
        module = self._copy.downloaded if self.is_downloaded else super()._texts(directory)
        return {**module, **super()._texts(self._own), **self._copy.generated}


class NamingUnitReader(UnitReader, NamingResolver):
    """Gives a name to whatever does not fold in one revision's inputs."""

    def __init__(self, files: RevisionFiles, budget: ValueBudget) -> None:
        super().__init__(files, budget)
        self._revision_files = files

    def _outside(self, name: str, arguments: list[Flow], trail: Trail = ()) -> Flow:
        return named(name, *map(self.asked, arguments), reads=OUTSIDE)

    def _file(self, path: Flow, module: ModulePath) -> Asked:
        """Unlike an include's path, it starts at the file that it is written in."""
        ((written_in, _),) = module
        file = (
            self._relative(join(self._folder(written_in), path.value))
            if isinstance(path.value, str)
            else None
        )
        return (file and self._revision_files.version(file)) or Opaque(self.asked(path), reads=OUTSIDE)
