"""Put the units that Terragrunt's stacks generate in the place of their templates."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from tfwatch.engine.inputs import text_of
from tfwatch.engine.terragrunt.stacks import GENERATED, STACK_FILE, read_stack
from tfwatch.plans.terragrunt.unit import VALUES_FILE
from tfwatch.watch.discovery.facts import Facts
from tfwatch.watch.discovery.folders import Folder

_READS_VALUES = re.compile(r"^[^#\n]*[=(,\[{?:]\s*values[.\[]", re.MULTILINE)


@dataclass
class GeneratedFolder(Folder):
    """It need not exist. Its `path`, which names it, leaves out .terragrunt-stack."""

    generated_at: PurePosixPath = field(kw_only=True)

    @property
    def place(self) -> PurePosixPath:
        return self.generated_at

    @cached_property
    def unit(self) -> Facts:
        return Facts(declares=True)


class Stacks:
    def __init__(self, folders: list[Folder]) -> None:
        """`folders` are all that a search has met, parents first."""
        self._folders = folders
        read = [(each, read_stack(each.directory)) for each in folders if STACK_FILE in each.files]
        self._has_any = bool(read)
        self._templates = {template for _, contents in read for template in contents.templates}
        self._live = [(folder, contents) for folder, contents in read if not self.is_template(folder)]

    def is_template(self, folder: Folder) -> bool:
        """One that no stack here uses by a local path still shows it, by reading `values`."""
        if not self._has_any or isinstance(folder, GeneratedFolder):
            return False
        if folder.directory.resolve() in self._templates:
            return True
        own = (folder.directory / name for name in ("terragrunt.hcl", STACK_FILE) if name in folder.files)
        return VALUES_FILE not in folder.files and any(_READS_VALUES.search(text_of(file)) for file in own)

    def with_units(self) -> list[Folder]:
        """The folders, and the units. One that the user has generated in plain sight is there once."""
        found = {each.directory: each for each in self._folders}
        taken = {each.path for each in self._folders if each.unit or each.module_files}
        for stack, contents in self._live:
            for directory in contents.units:
                place = stack.path / directory.relative_to(stack.directory).as_posix()
                short = PurePosixPath(*(name for name in place.parts if name != GENERATED))
                path = place if short in taken else short
                taken.add(path)
                found[directory] = GeneratedFolder(directory, path, generated_at=place)
        return sorted(found.values(), key=lambda folder: folder.path.parts)

    def unreadable(self) -> list[tuple[Folder, str]]:
        return [
            (folder, f"{_named(file)} cannot be read, has a syntax error or nests without end")
            for folder, contents in self._live
            for file in dict.fromkeys(contents.unreadable)
        ]

    def unknown(self) -> list[tuple[Folder, str]]:
        return [(folder, block) for folder, contents in self._live for block in contents.unknown]


def _named(file: Path) -> str:
    return f"{file.parent.name}/{file.name}"
