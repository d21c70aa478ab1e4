"""Add a unit's own configuration to a capture. It sets the inputs, but is no part of the planned source."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
from msgspec import structs

from tfwatch.engine.git.local import repository_root
from tfwatch.engine.programs import UNIT_FILES
from tfwatch.plans.capture import Capture
from tfwatch.plans.credentials import without_credentials
from tfwatch.plans.snapshot import LOCK_FILE, Snapshot, plain, read_directory, read_files
from tfwatch.plans.terragrunt.unit import VALUES_FILE, InStack, Unit

MAX_FILES = 1000

_INTERPOLATION = re.compile(r'\$\{[^{}"\n]*\}')
# The end of a string, back to its quote or to an interpolation that has quotes of its own.
_NAMED = re.compile(r'["}]([^"{}\n\0]{0,500}\.hcl(?:\.json)?)\\?"')
_PARENT_UNIT = re.compile(r"find_in_parent_folders\(\s*\)")


@dataclass(frozen=True)
class Invocation:
    """How Terragrunt was run."""

    working_dir: Path  # Where it ran the engine.
    env: Mapping[str, str] = field(repr=False)
    var_files: Sequence[Path] = ()


def with_unit(capture: Capture, unit: Path, invocation: Invocation | None = None) -> Capture:
    """The capture, with the unit in its snapshot if the folder is one.

    Without the `invocation`, anything may have beaten an input. Its working copy must still be there.
    """
    if not (capture.snapshot and any((unit / name).is_file() for name in UNIT_FILES)):
        return capture
    return replace(capture, snapshot=_with_unit(capture.snapshot, unit.resolve(), invocation))


def _with_unit(snapshot: Snapshot, folder: Path, invocation: Invocation | None) -> Snapshot:
    from tfwatch.engine.terragrunt.copies import copies  # Most plans need no parser.
    from tfwatch.engine.terragrunt.overrides import overridden
    from tfwatch.plans.terragrunt.reader import UnitReader

    disk = _Disk(folder, _in_stack(folder))
    reader = UnitReader(disk)
    copied = copies(reader, folder, snapshot.files)
    lacks_the_module = snapshot.files.keys() <= {*copied.own, LOCK_FILE}
    if invocation is None and lacks_the_module and reader.module not in (None, "."):
        module = read_directory(folder / str(reader.module))  # A plan's JSON came with only the unit's files.
        files, modules = module.files | snapshot.files, module.modules | snapshot.modules
        snapshot = structs.replace(snapshot, files=files, modules=modules)
    beaten = None
    if invocation:
        beaten = overridden(reader, invocation.working_dir, invocation.env, invocation.var_files)
    source = reader.module_source.value
    unit = Unit(
        directory=disk.directory,
        top=disk.top,
        overridden=beaten,
        source=without_credentials(source) if isinstance(source, str) else None,
        download=None if copied.module else snapshot.root,
        stack=disk.stack,
        files=disk.files,
        found=sorted(disk.found),
        **copied._asdict(),
    )
    # A stack writes its values afresh for each run, from a file that is among the others.
    texts = read_all(
        folder, [*UNIT_FILES, *(file for file in unit.files if not (unit.stack and file == VALUES_FILE))]
    )
    digest = hashlib.sha256(msgspec.json.encode(sorted(texts))).hexdigest()
    return structs.replace(snapshot, terragrunt=digest, unit=unit, root=None)


def _in_stack(folder: Path) -> InStack | None:
    from tfwatch.engine.terragrunt.stacks import unit_at

    if (found := unit_at(folder)) is None:
        return None
    file, template = (
        os.path.relpath(found.declared_in, folder),
        os.path.relpath(found.template, folder) if found.template else None,
    )
    return InStack(file, "".join(found.block.labels), template, is_nested=len(found.stack_files) > 1)


class _Disk:
    """Keeps what is asked of it, so that the unit can be evaluated again with no disk."""

    def __init__(self, folder: Path, stack: InStack | None) -> None:
        self.stack = stack
        self._folder, top = folder, repository_root(folder)
        self.directory, self.top = _as_text(folder), _as_text(top) if top else None
        self.files: dict[str, str] = {}
        self.found: set[str] = set()

    def text(self, file: str) -> str | None:
        if file not in self.files and file.endswith(".hcl"):
            self.files |= read_files({file: self._folder / file})
        return self.files.get(file)

    def exists(self, path: str) -> bool:
        place = self._folder / path
        if not os.path.exists(place):  # noqa: PTH110 - Path.exists raises on odd paths
            return False
        self.found.add(f"{path}/" if place.is_dir() else path)
        return True


def _as_text(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def read_all(unit: Path, names: Sequence[str] = UNIT_FILES) -> list[str]:
    """The texts of these files, and of all that they may name."""
    texts: dict[Path, str] = {}
    queue = [unit / name if name in UNIT_FILES else (unit / name).resolve() for name in names]
    while queue and len(texts) < MAX_FILES:
        file = queue.pop()
        if file not in texts and file.name != LOCK_FILE:
            for text in read_files({file.name: file}).values():
                texts[file] = plain(text)
                queue += _named_by(text, (file.parent, unit, *unit.parents))
    return list(texts.values())


def _named_by(text: str, folders: tuple[Path, ...]) -> Iterator[Path]:
    """Every file that the text could mean, since only Terragrunt can work out which one it does."""
    names = _NAMED.findall(_INTERPOLATION.sub("*", text))
    if _PARENT_UNIT.search(text):
        names += UNIT_FILES
    for name in dict.fromkeys(names):
        pattern = re.sub(r"\*+", "*", name).removeprefix("*/").lstrip("/")
        for folder in folders:
            found = glob.glob(pattern, root_dir=folder)  # noqa: PTH207 - Path.glob raises on odd patterns
            yield from (Path(os.path.realpath(folder / each)) for each in sorted(found))
